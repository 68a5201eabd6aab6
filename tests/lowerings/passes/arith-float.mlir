// The ops that `--convert-arith-to-spirv` gives.
// RUN: spirel opt %s --convert-arith-to-spirv | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: func @addf(
  // CHECK: spirv.FAdd %arg0, %arg1 : f32
  gpu.func @addf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.addf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @subf(
  // CHECK: spirv.FSub %arg0, %arg1 : f32
  gpu.func @subf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.subf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @mulf(
  // CHECK: spirv.FMul %arg0, %arg1 : f32
  gpu.func @mulf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.mulf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @divf(
  // CHECK: spirv.FDiv %arg0, %arg1 : f32
  gpu.func @divf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.divf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @remf(
  // CHECK: spirv.FRem %arg0, %arg1 : f32
  gpu.func @remf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.remf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @maximumf(
  // CHECK-DAG: spirv.GL.FMax {{.*}} : f32
  // CHECK-DAG: spirv.IsNan {{.*}} : f32
  // CHECK-DAG: spirv.Select {{.*}} : i1, f32
  gpu.func @maximumf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.maximumf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @minimumf(
  // CHECK-DAG: spirv.GL.FMin {{.*}} : f32
  // CHECK-DAG: spirv.IsNan {{.*}} : f32
  // CHECK-DAG: spirv.Select {{.*}} : i1, f32
  gpu.func @minimumf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.minimumf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @maxnumf(
  // CHECK-DAG: spirv.GL.FMax {{.*}} : f32
  // CHECK-DAG: spirv.IsNan {{.*}} : f32
  // CHECK-DAG: spirv.Select {{.*}} : i1, f32
  gpu.func @maxnumf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.maxnumf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @minnumf(
  // CHECK-DAG: spirv.GL.FMin {{.*}} : f32
  // CHECK-DAG: spirv.IsNan {{.*}} : f32
  // CHECK-DAG: spirv.Select {{.*}} : i1, f32
  gpu.func @minnumf(%a: f32, %b: f32, %out: memref<f32>) kernel {
    %r = arith.minnumf %a, %b : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @negf(
  // CHECK: spirv.FNegate %arg0 : f32
  gpu.func @negf(%a: f32, %out: memref<f32>) kernel {
    %r = arith.negf %a : f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_oeq(
  // CHECK: spirv.FOrdEqual %arg0, %arg1 : f32
  gpu.func @cmpf_oeq(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf oeq, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_one(
  // CHECK: spirv.FOrdNotEqual %arg0, %arg1 : f32
  gpu.func @cmpf_one(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf one, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_olt(
  // CHECK: spirv.FOrdLessThan %arg0, %arg1 : f32
  gpu.func @cmpf_olt(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf olt, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_ole(
  // CHECK: spirv.FOrdLessThanEqual %arg0, %arg1 : f32
  gpu.func @cmpf_ole(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf ole, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_ogt(
  // CHECK: spirv.FOrdGreaterThan %arg0, %arg1 : f32
  gpu.func @cmpf_ogt(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf ogt, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_oge(
  // CHECK: spirv.FOrdGreaterThanEqual %arg0, %arg1 : f32
  gpu.func @cmpf_oge(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf oge, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_ueq(
  // CHECK: spirv.FUnordEqual %arg0, %arg1 : f32
  gpu.func @cmpf_ueq(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf ueq, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_une(
  // CHECK: spirv.FUnordNotEqual %arg0, %arg1 : f32
  gpu.func @cmpf_une(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf une, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_ult(
  // CHECK: spirv.FUnordLessThan %arg0, %arg1 : f32
  gpu.func @cmpf_ult(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf ult, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_ule(
  // CHECK: spirv.FUnordLessThanEqual %arg0, %arg1 : f32
  gpu.func @cmpf_ule(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf ule, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_ugt(
  // CHECK: spirv.FUnordGreaterThan %arg0, %arg1 : f32
  gpu.func @cmpf_ugt(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf ugt, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_uge(
  // CHECK: spirv.FUnordGreaterThanEqual %arg0, %arg1 : f32
  gpu.func @cmpf_uge(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf uge, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_ord(
  // CHECK-DAG: %[[IS_NAN:.*]] = spirv.IsNan %arg0 : f32
  // CHECK-DAG: %[[IS_NAN2:.*]] = spirv.IsNan %arg1 : f32
  // CHECK-DAG: %[[LOGICAL_OR:.*]] = spirv.LogicalOr %[[IS_NAN]], %[[IS_NAN2]] : i1
  // CHECK-DAG: spirv.LogicalNot %[[LOGICAL_OR]] : i1
  gpu.func @cmpf_ord(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf ord, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }

  // CHECK-LABEL: func @cmpf_uno(
  // CHECK-DAG: %[[IS_NAN:.*]] = spirv.IsNan %arg0 : f32
  // CHECK-DAG: %[[IS_NAN2:.*]] = spirv.IsNan %arg1 : f32
  // CHECK-DAG: spirv.LogicalOr %[[IS_NAN]], %[[IS_NAN2]] : i1
  gpu.func @cmpf_uno(%a: f32, %b: f32, %out: memref<i1>) kernel {
    %r = arith.cmpf uno, %a, %b : f32
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }
}
