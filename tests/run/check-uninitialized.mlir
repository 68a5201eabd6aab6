// RUN: not spirel run %s --groups 1 --arg zeros --check 2>&1 | FileCheck %s
// CHECK: uninitialized.mlir:7:{{[0-9]+}}: error: read of uninitialized workgroup memory, in thread (0, 0, 0)
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32>) workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %tile[%i] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %x, %data[%i] : memref<4xi32>
    gpu.return
  }
}
