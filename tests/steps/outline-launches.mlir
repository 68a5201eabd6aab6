// A constant goes into the kernel, and any other value becomes an argument.
// RUN: spirel opt %s --spirel-outline-launches | FileCheck %s

// CHECK: gpu.launch_func {{.*}}@fill_kernel::@fill_kernel {{.*}} args(%arg0 : memref<4xf32>)
// CHECK: gpu.func @fill_kernel(%arg0: memref<4xf32>) kernel
// CHECK: arith.constant 2.5
func.func @fill(%data: memref<4xf32>) {
  %one = arith.constant 1 : index
  %x = arith.constant 2.5 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    memref.store %x, %data[%tx] : memref<4xf32>
    gpu.terminator
  }
  return
}
