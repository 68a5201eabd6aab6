// RUN: not spirel run %s --groups 1 --arg zeros --check 2>&1 | FileCheck %s
// CHECK: barrier.mlir:11:{{[0-9]+}}: error: data race: nothing orders the write by thread (0, 0, 0) of workgroup (0, 0, 0) and this read, in thread (1, 0, 0)
// CHECK: the other write is here
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32>) workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %first = arith.constant 0 : index
    %id = arith.index_cast %i : index to i32
    memref.store %id, %tile[%i] : memref<4xi32, #gpu.address_space<workgroup>>
    %x = memref.load %tile[%first] : memref<4xi32, #gpu.address_space<workgroup>>
    gpu.return
  }
}
