// Cooperative matrices.

spirv.module Logical Vulkan requires #spirv.vce<v1.6, [Shader, Linkage, CooperativeMatrixKHR, VulkanMemoryModel, VariablePointers], [SPV_KHR_cooperative_matrix]> {
  spirv.func @floats(%arg0: !spirv.ptr<f32, StorageBuffer>, %arg1: i32) "None" {
    %0 = spirv.KHR.CooperativeMatrixLength : !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>
    %1 = spirv.KHR.CooperativeMatrixLoad %arg0, %arg1, <RowMajor> : !spirv.ptr<f32, StorageBuffer>, i32 -> !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>
    %2 = spirv.KHR.CooperativeMatrixLoad %arg0, %arg1, <ColumnMajor>, <Volatile> : !spirv.ptr<f32, StorageBuffer>, i32 -> !spirv.coopmatrix<8x8xf32, Subgroup, MatrixB>
    %3 = spirv.KHR.CooperativeMatrixLoad %arg0, %arg1, <RowMajor>, <Aligned>, 16 : !spirv.ptr<f32, StorageBuffer>, i32 -> !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
    %4 = spirv.KHR.CooperativeMatrixMulAdd %1, %2, %3 : !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>, !spirv.coopmatrix<8x8xf32, Subgroup, MatrixB> -> !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
    spirv.KHR.CooperativeMatrixStore %arg0, %4, %arg1, <RowMajor> : !spirv.ptr<f32, StorageBuffer>, !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, i32
    spirv.KHR.CooperativeMatrixStore %arg0, %4, %arg1, <ColumnMajor>, <Aligned>, 16 : !spirv.ptr<f32, StorageBuffer>, !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, i32
    spirv.Return
  }

  spirv.func @integers(%arg0: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>, %arg1: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixB>, %arg2: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>) "None" {
    %0 = spirv.KHR.CooperativeMatrixMulAdd %arg0, %arg1, %arg2, <ASigned|AccSat> : !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>, !spirv.coopmatrix<8x8xi32, Subgroup, MatrixB> -> !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>
    spirv.Return
  }

  spirv.func @zero() -> !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc> "None" {
    %cst = spirv.Constant dense<0.000000e+00> : !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
    spirv.ReturnValue %cst : !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
  }
}
