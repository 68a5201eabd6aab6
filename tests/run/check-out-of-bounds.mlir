// RUN: not spirel run %s --groups 1 --arg zeros --check 2>&1 | FileCheck %s
// CHECK: out-of-bounds.mlir:9:{{[0-9]+}}: error: out-of-bounds access: the index [4] is outside the shape [4], in thread (3, 0, 0) of workgroup (0, 0, 0)
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %one = arith.constant 1 : index
    %next = arith.addi %i, %one : index
    %x = memref.load %data[%next] : memref<4xi32>
    gpu.return
  }
}
