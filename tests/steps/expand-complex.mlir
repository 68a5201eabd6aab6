// A complex number is a vector of two, in memory too.
// RUN: spirel opt %s --spirel-expand-complex | FileCheck %s

// CHECK: gpu.func @k(%arg0: memref<vector<2xf32>>)
// CHECK-NOT: complex
// CHECK: arith.addf
// CHECK-NOT: complex
gpu.module @m {
  gpu.func @k(%data: memref<complex<f32>>) kernel {
    %z = memref.load %data[] : memref<complex<f32>>
    %sum = complex.add %z, %z : complex<f32>
    memref.store %sum, %data[] : memref<complex<f32>>
    gpu.return
  }
}
