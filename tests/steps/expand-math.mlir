// Vulkan has no `erf`, and OpenCL has.
// RUN: spirel opt %s --spirel-expand-math | FileCheck %s
// RUN: spirel opt %s --spirel-set-target=target=opencl2.2 --spirel-expand-math | FileCheck %s --check-prefix=OPENCL

// CHECK-NOT: math.erf
// CHECK: arith.mulf
// CHECK-NOT: math.erf
// OPENCL: math.erf
gpu.module @m {
  gpu.func @k(%x: f32, %out: memref<f32>) kernel {
    %y = math.erf %x : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}
