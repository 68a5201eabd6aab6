// Threads accumulate through exchanges, and use a compare-and-swap where they read the old value.
// REQUIRES: vulkan
// RUN: spirel run %s --target webgpu | FileCheck %s
// RUN: spirel compile %s --emit wgsl | FileCheck %s --check-prefix=WGSL

// CHECK: -2048
// CHECK: 2047
// CHECK: 4096
// CHECK: -2048
// WGSL: atomicExchange
// WGSL: atomicCompareExchangeWeak
func.func @main() {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %low = memref.alloc() : memref<i32>
  %high = memref.alloc() : memref<i32>
  %count = memref.alloc() : memref<f32>
  %seen = memref.alloc() : memref<i32>
  %zero = arith.constant 0 : i32
  %nothing = arith.constant 0.0 : f32
  memref.store %zero, %low[] : memref<i32>
  memref.store %zero, %high[] : memref<i32>
  memref.store %zero, %seen[] : memref<i32>
  memref.store %nothing, %count[] : memref<f32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %id = gpu.global_id x
    %number = arith.index_cast %id : index to i32
    %middle = arith.constant 2048 : i32
    %one = arith.constant 1.0 : f32
    %x = arith.subi %number, %middle : i32
    %0 = memref.atomic_rmw mins %x, %low[] : (i32, memref<i32>) -> i32
    %1 = memref.atomic_rmw maxs %x, %high[] : (i32, memref<i32>) -> i32
    %2 = memref.atomic_rmw addf %one, %count[] : (f32, memref<f32>) -> f32
    %3 = memref.atomic_rmw mins %x, %seen[] : (i32, memref<i32>) -> i32
    %4 = memref.atomic_rmw mins %3, %low[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %least = memref.load %low[] : memref<i32>
  %most = memref.load %high[] : memref<i32>
  %total = memref.load %count[] : memref<f32>
  %again = memref.load %seen[] : memref<i32>
  vector.print %least : i32
  vector.print %most : i32
  vector.print %total : f32
  vector.print %again : i32
  return
}
