// Only for a driver that folds a float 0 wrongly is that constant hidden from it.
// RUN: spirel opt %s --spirel-hide-zeros | FileCheck %s

// CHECK: %[[ZERO:.*]] = arith.select
// CHECK: %[[PRODUCT:.*]] = arith.mulf %{{.*}}, %[[ZERO]]
// CHECK-NOT: arith.select
// CHECK: arith.addf %[[PRODUCT]]
module attributes {spirel.target = {version = 1, name = "old", api = "vulkan", spirv_version = "1.3", folds_float_zeros = true}} {
  gpu.module @m {
    gpu.func @k(%data: memref<f32>) kernel {
      %zero = arith.constant 0.0 : f32
      %two = arith.constant 2.0 : f32
      %x = memref.load %data[] : memref<f32>
      %product = arith.mulf %x, %zero : f32
      %sum = arith.addf %product, %two : f32
      memref.store %sum, %data[] : memref<f32>
      gpu.return
    }
  }
}
