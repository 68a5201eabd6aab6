// The matrices of a subgroup become cooperative matrices.
// RUN: spirel compile %s --emit mlir -o - | FileCheck %s
// RUN: spirel compile %s -o - | spirv-val --target-env vulkan1.3 -

#target = #spirv.target_env<
  #spirv.vce<v1.6, [Shader, Float16, StorageBuffer16BitAccess, CooperativeMatrixKHR, VulkanMemoryModel],
    [SPV_KHR_cooperative_matrix, SPV_KHR_vulkan_memory_model]>, #spirv.resource_limits<>>
!tile = memref<16x16xf16>
!left = !gpu.mma_matrix<16x16xf16, "AOp">
!right = !gpu.mma_matrix<16x16xf16, "BOp">
!sum = !gpu.mma_matrix<16x16xf16, "COp">
module attributes {spirv.target_env = #target} {
  gpu.module @kernels {
    gpu.func @product(%a: !tile, %b: !tile, %start: f16, %out: !tile)
        kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      // CHECK: %[[A:.*]] = spirv.KHR.CooperativeMatrixLoad {{.*}}, <RowMajor>{{.*}} MatrixA>
      %left = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 16 : index} : !tile -> !left
      // CHECK: %[[B:.*]] = spirv.KHR.CooperativeMatrixLoad {{.*}}, <ColumnMajor>{{.*}} MatrixB>
      %right = gpu.subgroup_mma_load_matrix %b[%c0, %c0] {leadDimension = 16 : index, transpose} : !tile -> !right
      // CHECK: %[[C:.*]] = spirv.CompositeConstruct {{.*}} MatrixAcc>
      %filled = gpu.subgroup_mma_constant_matrix %start : !sum
      // CHECK: %[[PRODUCT:.*]] = spirv.KHR.CooperativeMatrixMulAdd %[[A]], %[[B]], %[[C]]
      %product = gpu.subgroup_mma_compute %left, %right, %filled : !left, !right -> !sum
      // CHECK: %[[LESS:.*]] = spirv.FSub %[[PRODUCT]], %[[C]]
      %less = gpu.subgroup_mma_elementwise subf %product, %filled : (!sum, !sum) -> !sum
      // CHECK: %[[OWN:.*]] = spirv.CompositeExtract %[[LESS]][1 : i32]
      %own = gpu.subgroup_mma_extract_thread_local %less[%c1] : !sum -> f16
      // CHECK: %[[LAST:.*]] = spirv.CompositeInsert %[[OWN]], %[[LESS]][0 : i32]
      %last = gpu.subgroup_mma_insert_thread_local %own, %less[%c0] : f16, !sum -> !sum
      // CHECK: spirv.KHR.CooperativeMatrixStore %{{.*}}, %[[LAST]], %{{.*}}, <RowMajor>
      gpu.subgroup_mma_store_matrix %last, %out[%c0, %c0] {leadDimension = 16 : index} : !sum, !tile
      gpu.return
    }
  }
}
