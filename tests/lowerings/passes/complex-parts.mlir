// The ops that `--convert-complex-to-spirv` gives.
// RUN: spirel opt %s --convert-complex-to-spirv | FileCheck %s

!number = memref<complex<f32>>
gpu.module @kernels {
  // CHECK-LABEL: func @create(
  // CHECK: spirv.CompositeConstruct %arg0, %arg1 : (f32, f32) -> vector<2xf32>
  gpu.func @create(%real: f32, %imaginary: f32, %out: !number) kernel {
    %r = complex.create %real, %imaginary : complex<f32>
    memref.store %r, %out[] : !number
    gpu.return
  }

  // CHECK-LABEL: func @constant(
  // CHECK: spirv.Constant dense<[1.500000e+00, -2.000000e+00]> : vector<2xf32>
  gpu.func @constant(%out: !number) kernel {
    %r = complex.constant [1.5 : f32, -2.0 : f32] : complex<f32>
    memref.store %r, %out[] : !number
    gpu.return
  }

  // CHECK-LABEL: func @re(
  // CHECK: spirv.CompositeExtract %{{.*}}[0 : i32] : vector<2xf32>
  gpu.func @re(%in: !number, %out: memref<f32>) kernel {
    %a = memref.load %in[] : !number
    %r = complex.re %a : complex<f32>
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @im(
  // CHECK: spirv.CompositeExtract %{{.*}}[1 : i32] : vector<2xf32>
  gpu.func @im(%in: !number, %out: memref<f32>) kernel {
    %a = memref.load %in[] : !number
    %r = complex.im %a : complex<f32>
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }
}
