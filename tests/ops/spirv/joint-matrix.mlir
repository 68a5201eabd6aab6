// Intel's joint matrices, which MLIR 22 lacks and `spirv-val` does not know.
// UNSUPPORTED: mlir-bytecode, mlir-custom, mlir-reads-generic, mlir-prints-generic, mlir-translate, spirv-val

spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, Addresses, Linkage, JointMatrixINTEL], [SPV_INTEL_joint_matrix]> {
  spirv.func @product(%arg0: !spirv.ptr<f32, CrossWorkgroup>, %arg1: i32) "None" {
    %0 = spirv.INTEL.JointMatrixWorkItemLength : !spirv.jointmatrix<8x8xf32, RowMajor, Subgroup>
    %1 = spirv.INTEL.JointMatrixLoad <Subgroup> <RowMajor> %arg0, %arg1 : (!spirv.ptr<f32, CrossWorkgroup>, i32) -> !spirv.jointmatrix<8x8xf32, RowMajor, Subgroup>
    %2 = spirv.INTEL.JointMatrixLoad <Workgroup> <ColumnMajor> %arg0, %arg1 {alignment = 16 : i32, memory_access = #spirv.memory_access<Aligned>} : (!spirv.ptr<f32, CrossWorkgroup>, i32) -> !spirv.jointmatrix<8x8xf32, RowMajor, Subgroup>
    %3 = spirv.INTEL.JointMatrixMad <Subgroup> %1, %2, %1 : !spirv.jointmatrix<8x8xf32, RowMajor, Subgroup>, !spirv.jointmatrix<8x8xf32, RowMajor, Subgroup> -> !spirv.jointmatrix<8x8xf32, RowMajor, Subgroup>
    spirv.INTEL.JointMatrixStore <Subgroup> <RowMajor> %arg0, %3, %arg1 : (!spirv.ptr<f32, CrossWorkgroup>, !spirv.jointmatrix<8x8xf32, RowMajor, Subgroup>, i32)
    spirv.Return
  }
}
