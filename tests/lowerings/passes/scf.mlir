// The ops that `--convert-scf-to-spirv` gives.
// RUN: spirel opt %s --convert-scf-to-spirv | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: func @for(
  // CHECK-DAG: spirv.mlir.loop
  // CHECK-DAG: spirv.SLessThan
  // CHECK-DAG: spirv.BranchConditional
  // CHECK-DAG: spirv.FMul
  // CHECK-DAG: spirv.IAdd
  gpu.func @for(%a: f32, %n: index, %out: memref<f32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a) -> f32 {
      %square = arith.mulf %x, %x : f32
      scf.yield %square : f32
    }
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @while(
  // CHECK-DAG: spirv.mlir.loop
  // CHECK-DAG: %[[SMALL:.*]] = spirv.FOrdLessThan %{{.*}}, %arg1
  // CHECK-DAG: spirv.BranchConditional %[[SMALL]]
  // CHECK-DAG: spirv.FMul
  gpu.func @while(%a: f32, %limit: f32, %out: memref<f32>) kernel {
    %r = scf.while (%x = %a) : (f32) -> f32 {
      %small = arith.cmpf olt, %x, %limit : f32
      scf.condition(%small) %x : f32
    } do {
    ^bb0(%x: f32):
      %square = arith.mulf %x, %x : f32
      scf.yield %square : f32
    }
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @if(
  // CHECK-DAG: spirv.mlir.selection
  // CHECK-DAG: spirv.BranchConditional %arg0
  gpu.func @if(%wanted: i1, %a: f32, %i: index, %out: memref<64xf32>) kernel {
    scf.if %wanted {
      memref.store %a, %out[%i] : memref<64xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: func @execute_region(
  // CHECK: spirv.FMul %arg0, %arg0
  gpu.func @execute_region(%a: f32, %out: memref<f32>) kernel {
    %r = scf.execute_region -> f32 {
      %square = arith.mulf %a, %a : f32
      scf.yield %square : f32
    }
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }
}
