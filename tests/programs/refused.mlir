// What no program can hold.
// RUN: not spirel compile %s --emit program -o %t 2>&1 | FileCheck %s

func.func @main(%threads: index, %data: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  // CHECK: refused.mlir:7:{{.*}} has a workgroup size that only a run will tell
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %data[%tx] : memref<?xf32>
    gpu.terminator
  }
  return
}
