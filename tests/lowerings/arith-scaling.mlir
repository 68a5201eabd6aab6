// `--arith-expand` turns the scaling casts into other `arith` ops.
// RUN: spirel opt %s --arith-expand | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: func @scaling_extf(
  // CHECK-DAG: arith.extf %arg0
  // CHECK-DAG: arith.mulf
  gpu.func @scaling_extf(%a: f16, %b: f32, %out: memref<f32>) kernel {
    %r = arith.scaling_extf %a, %b : f16, f32 to f32
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @scaling_truncf(
  // CHECK-DAG: arith.divf %arg0
  // CHECK-DAG: arith.truncf {{.*}} : f32 to f16
  gpu.func @scaling_truncf(%a: f32, %b: f32, %out: memref<f16>) kernel {
    %r = arith.scaling_truncf %a, %b : f32, f32 to f16
    memref.store %r, %out[] : memref<f16>
    gpu.return
  }
}
