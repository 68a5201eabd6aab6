// Any loop that counts between constants and carries values can be unrolled.
// RUN: spirel opt %s --spirel-unroll-loops | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: @affine_nest
  // CHECK-NOT: affine.for
  // CHECK-COUNT-4: memref.store
  // CHECK-NOT: memref.store
  // CHECK: gpu.return
  gpu.func @affine_nest(%out: memref<4x4xf32>, %x: f32) kernel {
    affine.for %i = 0 to 4 step 2 {
      affine.for %j = 1 to 3 {
        memref.store %x, %out[%i, %j] : memref<4x4xf32>
      }
    }
    gpu.return
  }

  // CHECK-LABEL: @carried
  // CHECK: %[[ONCE:.*]] = arith.mulf %arg1, %arg1
  // CHECK: %[[TWICE:.*]] = arith.mulf %[[ONCE]], %[[ONCE]]
  // CHECK-NEXT: memref.store %[[TWICE]]
  gpu.func @carried(%out: memref<f32>, %x: f32) kernel {
    %power = affine.for %i = 0 to 2 iter_args(%base = %x) -> f32 {
      %square = arith.mulf %base, %base : f32
      affine.yield %square : f32
    }
    memref.store %power, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: @open_bound
  // CHECK-NEXT: affine.for
  gpu.func @open_bound(%out: memref<4xf32>, %x: f32, %n: index) kernel {
    affine.for %i = 0 to %n {
      memref.store %x, %out[%i] : memref<4xf32>
    }
    gpu.return
  }
}
