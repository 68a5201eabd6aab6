// The ops that `--convert-math-to-spirv` gives (PASS), and those of an OpenCL kernel.
// RUN: spirel opt %s --convert-math-to-spirv | FileCheck %s --check-prefixes=CHECK,PASS
// RUN: spirel compile %s --target opencl2.2 --workgroup-size 4,1,1 --emit mlir -o - | FileCheck %s --check-prefixes=CHECK,OPENCL
// RUN: spirel compile %s --target opencl2.2 --workgroup-size 4,1,1 -o - | spirv-val --target-env opencl2.2 -

gpu.module @kernels {
  // CHECK-LABEL: func @absf(
  // PASS: spirv.GL.FAbs %arg0 : f32
  // OPENCL: spirv.CL.fabs {{.*}} : f32
  gpu.func @absf(%a: f32, %out: memref<f32>) kernel {
    %r = math.absf %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @ceil(
  // PASS: spirv.GL.Ceil %arg0 : f32
  // OPENCL: spirv.CL.ceil {{.*}} : f32
  gpu.func @ceil(%a: f32, %out: memref<f32>) kernel {
    %r = math.ceil %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @floor(
  // PASS: spirv.GL.Floor %arg0 : f32
  // OPENCL: spirv.CL.floor {{.*}} : f32
  gpu.func @floor(%a: f32, %out: memref<f32>) kernel {
    %r = math.floor %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @round(
  // PASS-DAG: spirv.GL.Floor {{.*}} : f32
  // PASS-DAG: spirv.FSub {{.*}} : f32
  // PASS-DAG: spirv.FAdd {{.*}} : f32
  // OPENCL: spirv.CL.round {{.*}} : f32
  gpu.func @round(%a: f32, %out: memref<f32>) kernel {
    %r = math.round %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @roundeven(
  // PASS: spirv.GL.RoundEven %arg0 : f32
  // OPENCL: spirv.CL.rint {{.*}} : f32
  gpu.func @roundeven(%a: f32, %out: memref<f32>) kernel {
    %r = math.roundeven %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @trunc(
  // OPENCL: "OpenCL.std" trunc(
  gpu.func @trunc(%a: f32, %out: memref<f32>) kernel {
    %r = math.trunc %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @copysign(
  // PASS-DAG: spirv.Bitcast {{.*}} : f32 to i32
  // PASS-DAG: spirv.BitwiseAnd {{.*}} : i32
  // PASS-DAG: spirv.BitwiseOr {{.*}} : i32
  // OPENCL-DAG: spirv.Bitcast {{.*}} : f32 to i32
  // OPENCL-DAG: spirv.BitwiseAnd {{.*}} : i32
  // OPENCL-DAG: spirv.BitwiseOr {{.*}} : i32
  gpu.func @copysign(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = math.copysign %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @fma(
  // PASS: spirv.GL.Fma %arg0, %arg1, %arg2 : f32
  // OPENCL: spirv.CL.fma {{.*}} : f32
  gpu.func @fma(%a: f32, %b: f32, %c: f32, %out: memref<f32>) kernel {
    %r = math.fma %a, %b, %c : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @clampf(
  // OPENCL-DAG: spirv.CL.fmin {{.*}} : f32
  // OPENCL-DAG: spirv.IsNan {{.*}} : f32
  // OPENCL-DAG: spirv.CL.fmax {{.*}} : f32
  gpu.func @clampf(%a: f32, %b: f32, %c: f32, %out: memref<f32>) kernel {
    %r = math.clampf %a to [%b, %c] : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @isnan(
  // PASS: spirv.IsNan %arg0 : f32
  // OPENCL: spirv.IsNan {{.*}} : f32
  gpu.func @isnan(%a: f32, %out: memref<i1>) kernel {
    %r = math.isnan %a : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @isinf(
  // PASS: spirv.IsInf %arg0 : f32
  // OPENCL: spirv.IsInf {{.*}} : f32
  gpu.func @isinf(%a: f32, %out: memref<i1>) kernel {
    %r = math.isinf %a : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @isfinite(
  // PASS-DAG: spirv.GL.FAbs %arg0 : f32
  // PASS-DAG: spirv.FOrdLessThan {{.*}} : f32
  // OPENCL: spirv.IsFinite {{.*}} : f32
  gpu.func @isfinite(%a: f32, %out: memref<i1>) kernel {
    %r = math.isfinite %a : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @isnormal(
  // OPENCL: spirv.CL.fabs {{.*}} : f32
  gpu.func @isnormal(%a: f32, %out: memref<i1>) kernel {
    %r = math.isnormal %a : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @absi(
  // PASS: spirv.GL.SAbs %arg0 : i32
  // OPENCL: spirv.CL.s_abs {{.*}} : i32
  gpu.func @absi(%a: i32, %out: memref<i32>) kernel {
    %r = math.absi %a : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @ctlz(
  // PASS-DAG: spirv.GL.FindUMsb {{.*}} : i32
  // PASS-DAG: spirv.ISub {{.*}} : i32
  // OPENCL-DAG: spirv.BitCount {{.*}} : i32
  // OPENCL-DAG: spirv.ISub {{.*}} : i32
  gpu.func @ctlz(%a: i32, %out: memref<i32>) kernel {
    %r = math.ctlz %a : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @cttz(
  // OPENCL-DAG: spirv.ISub {{.*}} : i32
  // OPENCL-DAG: spirv.BitCount {{.*}} : i32
  gpu.func @cttz(%a: i32, %out: memref<i32>) kernel {
    %r = math.cttz %a : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @ctpop(
  // OPENCL: spirv.BitCount {{.*}} : i32
  gpu.func @ctpop(%a: i32, %out: memref<i32>) kernel {
    %r = math.ctpop %a : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }
}
