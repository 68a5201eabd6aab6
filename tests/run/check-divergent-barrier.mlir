// RUN: not spirel run %s --groups 1 --arg zeros --check 2>&1 | FileCheck %s
// CHECK: barrier.mlir:10:{{[0-9]+}}: error: divergent barrier: thread (0, 0, 0) of workgroup (0, 0, 0) waits here, but thread (2, 0, 0) of workgroup (0, 0, 0) has finished
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %two = arith.constant 2 : index
    %low = arith.cmpi ult, %i, %two : index
    scf.if %low {
      gpu.barrier
    }
    gpu.return
  }
}
