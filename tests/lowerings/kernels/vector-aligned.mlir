// An aligned vector of a buffer is one access. A table and workgroup memory keep their scalars.
// RUN: spirel compile %s --emit mlir | FileCheck %s

// CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK: spirv.Store "StorageBuffer" {{.*}} : vector<4xf32>
!rows = memref<2x4xf32>
!shared = memref<2x4xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  memref.global "private" constant @table : !rows = dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]>

  gpu.func @kernel(%out: !rows) workgroup(%shared: !shared) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %other = arith.subi %c1, %i : index
    %table = memref.get_global @table : !rows
    %own = vector.load %table[%i, %c0] : !rows, vector<4xf32>
    vector.store %own, %shared[%i, %c0] : !shared, vector<4xf32>
    gpu.barrier
    %swapped = vector.load %shared[%other, %c0] : !shared, vector<4xf32>
    %zeros = vector.load %out[%i, %c0] : !rows, vector<4xf32>
    %sum = arith.addf %swapped, %zeros : vector<4xf32>
    // GIVES: 5, 6, 7, 8, 1, 2, 3, 4
    vector.store %sum, %out[%i, %c0] : !rows, vector<4xf32>
    gpu.return
  }
}
