// Bounds and indices become arithmetic.
// RUN: spirel opt %s --lower-affine | FileCheck %s

// CHECK: scf.for %[[I:.*]] = %{{.*}} to %{{.*}} step
// CHECK: %[[NEXT:.*]] = arith.addi %[[I]],
// CHECK: memref.store %arg1, %arg0[%[[NEXT]]]
gpu.module @m {
  gpu.func @k(%data: memref<64xf32>, %x: f32) kernel {
    affine.for %i = 0 to 63 {
      affine.store %x, %data[%i + 1] : memref<64xf32>
    }
    gpu.return
  }
}
