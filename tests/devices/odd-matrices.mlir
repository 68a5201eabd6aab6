// No device has matrices of 2 by 3. The product replaces its sum, and its second factor is transposed.
// REQUIRES: vulkan
// RUN: spirel run %s --device 0 | FileCheck %s

// CHECK: ( 114, 132, 132, 177 )

memref.global "private" @a : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>
memref.global "private" @c : memref<4xf32> = dense<100.0>

!a = !gpu.mma_matrix<2x3xf32, "AOp">
!b = !gpu.mma_matrix<3x2xf32, "BOp">
!c = !gpu.mma_matrix<2x2xf32, "COp">

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %factor = memref.get_global @a : memref<2x3xf32>
  %sum = memref.get_global @c : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %a = gpu.subgroup_mma_load_matrix %factor[%c0, %c0] {leadDimension = 3 : index} : memref<2x3xf32> -> !a
    %b = gpu.subgroup_mma_load_matrix %factor[%c0, %c0] {leadDimension = 3 : index, transpose} : memref<2x3xf32> -> !b
    %c = gpu.subgroup_mma_load_matrix %sum[%c0] {leadDimension = 2 : index} : memref<4xf32> -> !c
    %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
    gpu.subgroup_mma_store_matrix %d, %sum[%c0] {leadDimension = 2 : index} : !c, memref<4xf32>
    gpu.terminator
  }
  %all = vector.load %sum[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %all : vector<4xf32>
  return
}
