// The ops that `--convert-math-to-spirv` gives (PASS), and those of an OpenCL kernel.
// RUN: spirel opt %s --convert-math-to-spirv | FileCheck %s --check-prefixes=CHECK,PASS
// RUN: spirel compile %s --target opencl2.2 --workgroup-size 4,1,1 --emit mlir -o - | FileCheck %s --check-prefixes=CHECK,OPENCL
// RUN: spirel compile %s --target opencl2.2 --workgroup-size 4,1,1 -o - | spirv-val --target-env opencl2.2 -

gpu.module @kernels {
  // CHECK-LABEL: func @sin(
  // PASS: spirv.GL.Sin %arg0 : f32
  // OPENCL: spirv.CL.sin {{.*}} : f32
  gpu.func @sin(%a: f32, %out: memref<f32>) kernel {
    %r = math.sin %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @cos(
  // PASS: spirv.GL.Cos %arg0 : f32
  // OPENCL: spirv.CL.cos {{.*}} : f32
  gpu.func @cos(%a: f32, %out: memref<f32>) kernel {
    %r = math.cos %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @tan(
  // PASS: spirv.GL.Tan %arg0 : f32
  // OPENCL: spirv.CL.tan {{.*}} : f32
  gpu.func @tan(%a: f32, %out: memref<f32>) kernel {
    %r = math.tan %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @asin(
  // PASS: spirv.GL.Asin %arg0 : f32
  // OPENCL: spirv.CL.asin {{.*}} : f32
  gpu.func @asin(%a: f32, %out: memref<f32>) kernel {
    %r = math.asin %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @acos(
  // PASS: spirv.GL.Acos %arg0 : f32
  // OPENCL: spirv.CL.acos {{.*}} : f32
  gpu.func @acos(%a: f32, %out: memref<f32>) kernel {
    %r = math.acos %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @atan(
  // PASS: spirv.GL.Atan %arg0 : f32
  // OPENCL: spirv.CL.atan {{.*}} : f32
  gpu.func @atan(%a: f32, %out: memref<f32>) kernel {
    %r = math.atan %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @sinh(
  // PASS: spirv.GL.Sinh %arg0 : f32
  // OPENCL: spirv.CL.sinh {{.*}} : f32
  gpu.func @sinh(%a: f32, %out: memref<f32>) kernel {
    %r = math.sinh %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @cosh(
  // PASS: spirv.GL.Cosh %arg0 : f32
  // OPENCL: spirv.CL.cosh {{.*}} : f32
  gpu.func @cosh(%a: f32, %out: memref<f32>) kernel {
    %r = math.cosh %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @tanh(
  // PASS: spirv.GL.Tanh %arg0 : f32
  // OPENCL: spirv.CL.tanh {{.*}} : f32
  gpu.func @tanh(%a: f32, %out: memref<f32>) kernel {
    %r = math.tanh %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @asinh(
  // PASS: spirv.GL.Asinh %arg0 : f32
  // OPENCL: spirv.CL.asinh {{.*}} : f32
  gpu.func @asinh(%a: f32, %out: memref<f32>) kernel {
    %r = math.asinh %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @acosh(
  // PASS: spirv.GL.Acosh %arg0 : f32
  // OPENCL: spirv.CL.acosh {{.*}} : f32
  gpu.func @acosh(%a: f32, %out: memref<f32>) kernel {
    %r = math.acosh %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @atanh(
  // PASS: spirv.GL.Atanh %arg0 : f32
  // OPENCL: spirv.CL.atanh {{.*}} : f32
  gpu.func @atanh(%a: f32, %out: memref<f32>) kernel {
    %r = math.atanh %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @atan2(
  // OPENCL: spirv.CL.atan2 {{.*}} : f32
  gpu.func @atan2(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = math.atan2 %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @sincos(
  // OPENCL-DAG: spirv.CL.sin {{.*}} : f32
  // OPENCL-DAG: spirv.CL.cos {{.*}} : f32
  // OPENCL-DAG: spirv.FSub {{.*}} : f32
  gpu.func @sincos(%a: f32, %out: memref<f32>) kernel {
    %sin, %cos = math.sincos %a : f32
    %r = arith.subf %sin, %cos : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }
}
