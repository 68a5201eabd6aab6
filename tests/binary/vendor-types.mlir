// RUN: spirel translate --test-spirv-roundtrip --split-input-file %s | FileCheck %s

// CHECK: spirv.INTEL.JointMatrixLoad <Workgroup> <PackedA> {{.*}} -> !spirv.jointmatrix<4x8xf16, PackedA, Workgroup>
// CHECK: spirv.NV.CooperativeMatrixLength : !spirv.NV.coopmatrix<8x16xi32, Subgroup>
// CHECK: spirv.Constant dense<0> : !spirv.coopmatrix<4x4xi32, Subgroup, MatrixAcc>
spirv.module Physical64 OpenCL requires #spirv.vce<v1.3, [Kernel, Linkage, JointMatrixINTEL], [SPV_INTEL_joint_matrix]> {
  spirv.func @f(%p: !spirv.ptr<f16, Workgroup>, %n: i32) "None" {
    %0 = spirv.INTEL.JointMatrixLoad <Workgroup> <PackedA> %p, %n : (!spirv.ptr<f16, Workgroup>, i32) -> !spirv.jointmatrix<4x8xf16, PackedA, Workgroup>
    %1 = spirv.NV.CooperativeMatrixLength : !spirv.NV.coopmatrix<8x16xi32, Subgroup>
    %2 = spirv.Constant dense<0> : !spirv.coopmatrix<4x4xi32, Subgroup, MatrixAcc>
    %3 = spirv.IAdd %2, %2 : !spirv.coopmatrix<4x4xi32, Subgroup, MatrixAcc>
    spirv.Return
  }
}

// -----

// CHECK: spirv.ARM.GraphEntryPoint @swap, @any
// CHECK: spirv.ARM.Graph @swap(%arg0: !spirv.arm.tensor<?x?xi8>)
// CHECK: %[[TABLE:.*]] = spirv.Constant dense<{{\[\[}}1, 2], [3, 4]]> : !spirv.arm.tensor<2x2xi8>
// CHECK: spirv.ARM.GraphOutputs %[[TABLE]], %arg0
spirv.module Logical Vulkan requires #spirv.vce<v1.3, [Shader, Int8, TensorsARM, GraphARM], [SPV_ARM_tensors, SPV_ARM_graph]> {
  spirv.GlobalVariable @any bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<*xi8>, UniformConstant>
  spirv.ARM.GraphEntryPoint @swap, @any
  spirv.ARM.Graph @swap(%in: !spirv.arm.tensor<?x?xi8>) -> (!spirv.arm.tensor<2x2xi8>, !spirv.arm.tensor<?x?xi8>) {
    %table = spirv.Constant dense<[[1, 2], [3, 4]]> : !spirv.arm.tensor<2x2xi8>
    spirv.ARM.GraphOutputs %table, %in : !spirv.arm.tensor<2x2xi8>, !spirv.arm.tensor<?x?xi8>
  }
}
