// A size that is arithmetic on constants becomes a constant.
// RUN: spirel opt %s --spirel-fold-allocation-sizes | FileCheck %s

// CHECK: %[[SIZE:.*]] = arith.constant 6 : index
// CHECK: memref.alloca(%[[SIZE]])
gpu.module @m {
  gpu.func @k(%x: f32) kernel {
    %c3 = arith.constant 3 : index
    %size = arith.addi %c3, %c3 : index
    %scratch = memref.alloca(%size) : memref<?xf32>
    memref.store %x, %scratch[%c3] : memref<?xf32>
    gpu.return
  }
}
