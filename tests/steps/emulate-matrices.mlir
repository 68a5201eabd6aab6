// On a target without cooperative matrices, each thread computes with all of each matrix.
// RUN: spirel opt %s --spirel-set-target=target=vulkan1.0 --spirel-lower-interface --spirel-flatten-memrefs --spirel-emulate-matrices | FileCheck %s

!buffer = memref<4xf32, #spirv.storage_class<StorageBuffer>>

// CHECK-NOT: mma
// CHECK: memref.load
// CHECK: arith.mulf
// CHECK: gpu.barrier
// CHECK: memref.store
// CHECK-NOT: mma
gpu.module @m {
  gpu.func @k(%data: !buffer) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
    %c0 = arith.constant 0 : index
    %a = gpu.subgroup_mma_load_matrix %data[%c0] {leadDimension = 2 : index} : !buffer -> !gpu.mma_matrix<2x2xf32, "AOp">
    %b = gpu.subgroup_mma_load_matrix %data[%c0] {leadDimension = 2 : index} : !buffer -> !gpu.mma_matrix<2x2xf32, "BOp">
    %c = gpu.subgroup_mma_load_matrix %data[%c0] {leadDimension = 2 : index} : !buffer -> !gpu.mma_matrix<2x2xf32, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<2x2xf32, "AOp">, !gpu.mma_matrix<2x2xf32, "BOp"> -> !gpu.mma_matrix<2x2xf32, "COp">
    gpu.subgroup_mma_store_matrix %d, %data[%c0] {leadDimension = 2 : index} : !gpu.mma_matrix<2x2xf32, "COp">, !buffer
    gpu.return
  }
}
