// A binary runs as it is, and argument K is binding K.
// REQUIRES: vulkan
// RUN: spirel compile %s -o %t.spv
// RUN: spirel run %t.spv --groups 1 --arg 7 --arg zeros --out-dir %t
// RUN: spirel run %s --arg %t/arg1.npy | FileCheck %s
// RUN: not spirel run %t.spv --groups 1 --arg 2.5 --arg zeros 2>&1 | FileCheck %s --check-prefix=TYPE

// CHECK: 7
// TYPE: error: argument 0 of put takes a buffer of i32 with at least 4 bytes, but was given `2.5`
gpu.module @kernels {
  gpu.func @put(%x: i32, %out: memref<2xi32>) kernel {
    affine.store %x, %out[1] : memref<2xi32>
    gpu.return
  }
}
func.func @main(%out: memref<2xi32>) {
  %x = affine.load %out[1] : memref<2xi32>
  vector.print %x : i32
  return
}
