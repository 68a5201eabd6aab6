// RUN: spirel run %s --groups 1 --arg zeros --check
// RUN: not spirel run %s --groups 2 --arg zeros --check 2>&1 | FileCheck %s
// CHECK: error: data race: nothing orders the write by thread (0, 0, 0) of workgroup (0, 0, 0) and this read, in thread (0, 0, 0) of workgroup (1, 0, 0)
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<4xi32>
    gpu.barrier
    memref.store %x, %data[%i] : memref<4xi32>
    gpu.return
  }
}
