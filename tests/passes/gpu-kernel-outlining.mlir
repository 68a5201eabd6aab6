// RUN: spirel opt %s --gpu-kernel-outlining | FileCheck %s
// RUN: spirel opt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining | FileCheck %s --check-prefix=SUNK

// CHECK: module attributes {gpu.container_module}
memref.global "private" constant @bias : memref<f32> = dense<0.5>

func.func private @biased() -> f32 {
  %bias = memref.get_global @bias : memref<f32>
  %x = memref.load %bias[] : memref<f32>
  return %x : f32
}

// CHECK-LABEL: func.func @fill
// CHECK: gpu.launch_func @fill_kernel::@fill_kernel blocks in (%arg1, %c1, %c1) threads in (%c1, %c1, %c1)
// CHECK-SAME: args(%arg0 : memref<?x?xf32>, %c1 : index)
// CHECK: gpu.launch_func async @fill_kernel_0::@fill_kernel
// SUNK: args(%arg0 : memref<?x?xf32>)
func.func @fill(%out: memref<?x?xf32>, %n: index) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %one, %gz = %one)
      threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %x = func.call @biased() : () -> f32
    memref.store %x, %out[%bx, %one] : memref<?x?xf32>
    gpu.terminator
  }
  %done = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %one, %sz = %one) workgroup(%tile: memref<4xf32, 3>) {
    cf.br ^end
  ^end:
    gpu.terminator
  }
  return
}

// CHECK-LABEL: gpu.module @fill_kernel {
// CHECK-NEXT: kernel attributes {known_block_size = array<i32: 1, 1, 1>}
// CHECK: memref.store %{{.*}}, %arg0[%block_id_x, %arg1]
// CHECK-NEXT: gpu.return
// CHECK: func.func private @biased
// CHECK: memref.global "private" constant @bias

// CHECK-LABEL: gpu.module @fill_kernel_0 {
// CHECK-NEXT: @fill_kernel() workgroup(%arg0 : memref<4xf32, 3>) kernel attributes {known_grid_size
// CHECK: ^bb1:
// CHECK-NEXT: gpu.return
