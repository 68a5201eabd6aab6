// WGSL has no atomics on floats. An update whose result is unused becomes two exchanges.
// RUN: spirel opt %s --spirel-set-target=target=webgpu --spirel-emulate-atomics | FileCheck %s
// RUN: spirel opt %s --spirel-emulate-atomics | FileCheck %s --check-prefix=VULKAN

// CHECK: scf.while
// CHECK: memref.atomic_rmw assign
// CHECK: arith.addf
// CHECK: memref.atomic_rmw assign
// CHECK: memref.atomic_rmw addi
// VULKAN: memref.atomic_rmw addf
gpu.module @m {
  gpu.func @k(%x: f32, %total: memref<f32>, %n: i32, %count: memref<i32>) kernel {
    %0 = memref.atomic_rmw addf %x, %total[] : (f32, memref<f32>) -> f32
    %1 = memref.atomic_rmw addi %n, %count[] : (i32, memref<i32>) -> i32
    gpu.return
  }
}
