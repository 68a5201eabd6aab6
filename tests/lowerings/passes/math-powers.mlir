// The ops that `--convert-math-to-spirv` gives (PASS), and those of an OpenCL kernel.
// RUN: spirel opt %s --convert-math-to-spirv | FileCheck %s --check-prefixes=CHECK,PASS
// RUN: spirel compile %s --target opencl2.2 --workgroup-size 4,1,1 --emit mlir -o - | FileCheck %s --check-prefixes=CHECK,OPENCL
// RUN: spirel compile %s --target opencl2.2 --workgroup-size 4,1,1 -o - | spirv-val --target-env opencl2.2 -

gpu.module @kernels {
  // CHECK-LABEL: func @exp(
  // PASS: spirv.GL.Exp %arg0 : f32
  // OPENCL: spirv.CL.exp {{.*}} : f32
  gpu.func @exp(%a: f32, %out: memref<f32>) kernel {
    %r = math.exp %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @exp2(
  // OPENCL: "OpenCL.std" exp2(
  gpu.func @exp2(%a: f32, %out: memref<f32>) kernel {
    %r = math.exp2 %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @expm1(
  // PASS-DAG: spirv.GL.Exp %arg0 : f32
  // PASS-DAG: spirv.FSub %{{.*}} : f32
  // OPENCL: "OpenCL.std" expm1(
  gpu.func @expm1(%a: f32, %out: memref<f32>) kernel {
    %r = math.expm1 %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @log(
  // PASS: spirv.GL.Log %arg0 : f32
  // OPENCL: spirv.CL.log {{.*}} : f32
  gpu.func @log(%a: f32, %out: memref<f32>) kernel {
    %r = math.log %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @log2(
  // PASS: spirv.GL.Log2 %arg0 : f32
  // OPENCL: "OpenCL.std" log2(
  gpu.func @log2(%a: f32, %out: memref<f32>) kernel {
    %r = math.log2 %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @log10(
  // PASS-DAG: %[[LOG:.*]] = spirv.GL.Log %arg0 : f32
  // PASS-DAG: spirv.FMul %[[LOG]], %{{.*}} : f32
  // OPENCL: "OpenCL.std" log10(
  gpu.func @log10(%a: f32, %out: memref<f32>) kernel {
    %r = math.log10 %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @log1p(
  // PASS-DAG: %[[FADD:.*]] = spirv.FAdd %arg0, %{{.*}} : f32
  // PASS-DAG: spirv.GL.Log %[[FADD]] : f32
  // OPENCL: "OpenCL.std" log1p(
  gpu.func @log1p(%a: f32, %out: memref<f32>) kernel {
    %r = math.log1p %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @sqrt(
  // PASS: spirv.GL.Sqrt %arg0 : f32
  // OPENCL: spirv.CL.sqrt {{.*}} : f32
  gpu.func @sqrt(%a: f32, %out: memref<f32>) kernel {
    %r = math.sqrt %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @rsqrt(
  // PASS: spirv.GL.InverseSqrt %arg0 : f32
  // OPENCL: spirv.CL.rsqrt {{.*}} : f32
  gpu.func @rsqrt(%a: f32, %out: memref<f32>) kernel {
    %r = math.rsqrt %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @erf(
  // OPENCL: spirv.CL.erf {{.*}} : f32
  gpu.func @erf(%a: f32, %out: memref<f32>) kernel {
    %r = math.erf %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @powf(
  // PASS-DAG: spirv.GL.FAbs {{.*}} : f32
  // PASS-DAG: spirv.GL.Pow {{.*}} : f32
  // PASS-DAG: spirv.FNegate {{.*}} : f32
  // OPENCL: spirv.CL.pow {{.*}} : f32
  gpu.func @powf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = math.powf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @fpowi(
  // OPENCL-DAG: spirv.CL.s_abs {{.*}} : i32
  // OPENCL-DAG: spirv.mlir.loop
  // OPENCL-DAG: spirv.FDiv {{.*}} : f32
  gpu.func @fpowi(%a: f32, %b: i32, %out: memref<f32>) kernel {
    %r = math.fpowi %a, %b : f32, i32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @ipowi(
  // OPENCL-DAG: spirv.CL.s_abs {{.*}} : i32
  // OPENCL-DAG: spirv.mlir.loop
  // OPENCL-DAG: spirv.IMul {{.*}} : i32
  gpu.func @ipowi(%a: i32, %b: i32, %out: memref<i32>) kernel {
    %r = math.ipowi %a, %b : i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }
}
