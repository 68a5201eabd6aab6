// REQUIRES: vulkan
// RUN: not spirel run %s --groups 1 --arg zeros --check 2>&1 | FileCheck %s
// CHECK: error: results differ: argument 0 of @kernel holds {{-?[0-9]+}} at [{{[0-3]}}] on the device, but 0 in the interpreter
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    // Poison, which is 0 in the interpreter. Drivers shift by the low 5 bits of the amount.
    %zero = memref.load %data[%i] : memref<4xi32>
    %c33 = arith.constant 33 : i32
    %amount = arith.addi %zero, %c33 : i32
    %x = arith.shli %amount, %amount : i32
    memref.store %x, %data[%i] : memref<4xi32>
    gpu.return
  }
}
