// A fetch from one level of an image, which SPIR-V allows and MLIR 22 refuses.
// UNSUPPORTED: mlir-bytecode, mlir-custom, mlir-reads-generic, mlir-prints-generic, mlir-translate

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  spirv.func @fetch(%arg0: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, %arg1: vector<2xi32>, %arg2: i32) "None" {
    %0 = spirv.ImageFetch %arg0, %arg1 ["Lod"], %arg2 : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, vector<2xi32>, i32 -> vector<4xf32>
    spirv.Return
  }
}
