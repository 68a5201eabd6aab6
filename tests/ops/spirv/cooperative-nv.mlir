// NVIDIA's cooperative matrices, which MLIR 22 lacks.
// UNSUPPORTED: mlir-bytecode, mlir-custom, mlir-reads-generic, mlir-prints-generic, mlir-translate

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage, CooperativeMatrixNV, VariablePointers], [SPV_NV_cooperative_matrix]> {
  spirv.func @product(%arg0: !spirv.ptr<f32, StorageBuffer>, %arg1: i32) "None" {
    %0 = spirv.NV.CooperativeMatrixLength : !spirv.NV.coopmatrix<8x8xf32, Subgroup>
    %false = spirv.Constant false
    %1 = spirv.NV.CooperativeMatrixLoad %arg0, %arg1, %false : !spirv.ptr<f32, StorageBuffer> as !spirv.NV.coopmatrix<8x8xf32, Subgroup>
    %2 = spirv.NV.CooperativeMatrixLoad %arg0, %arg1, %false["Volatile"] : !spirv.ptr<f32, StorageBuffer> as !spirv.NV.coopmatrix<8x8xf32, Subgroup>
    %3 = spirv.NV.CooperativeMatrixMulAdd %1, %2, %1 : !spirv.NV.coopmatrix<8x8xf32, Subgroup>, !spirv.NV.coopmatrix<8x8xf32, Subgroup> -> !spirv.NV.coopmatrix<8x8xf32, Subgroup>
    spirv.NV.CooperativeMatrixStore %arg0, %3, %arg1, %false : !spirv.ptr<f32, StorageBuffer>, !spirv.NV.coopmatrix<8x8xf32, Subgroup>
    spirv.NV.CooperativeMatrixStore %arg0, %3, %arg1, %false["Volatile"] : !spirv.ptr<f32, StorageBuffer>, !spirv.NV.coopmatrix<8x8xf32, Subgroup>
    spirv.Return
  }
}
