// The exchange within a quad.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage, GroupNonUniformQuad], []> {
  spirv.func @swap(%arg0: f32) "None" {
    %cst2_i32 = spirv.Constant 2 : i32
    %0 = spirv.GroupNonUniformQuadSwap <Subgroup> %arg0 %cst2_i32 : f32, i32
    spirv.Return
  }
}
