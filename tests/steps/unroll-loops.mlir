// Only the short loop is unrolled.
// RUN: spirel opt %s --spirel-unroll-loops | FileCheck %s

// CHECK: memref.store
// CHECK-NOT: scf.for
// CHECK: memref.store
// CHECK: scf.for %{{.*}} to %c1000
gpu.module @m {
  gpu.func @k(%data: memref<1000xf32>, %x: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c1000 = arith.constant 1000 : index
    scf.for %i = %c0 to %c2 step %c1 {
      memref.store %x, %data[%i] : memref<1000xf32>
    }
    scf.for %i = %c0 to %c1000 step %c1 {
      memref.store %x, %data[%i] : memref<1000xf32>
    }
    gpu.return
  }
}
