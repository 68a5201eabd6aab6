// `opt` runs the list that `compile` does, and `compile` can print and time its steps.
// RUN: spirel opt %s '--spirel-compile=target=vulkan1.0 workgroup-size=32' | FileCheck %s
// RUN: spirel opt %s --spirel-compile | spirel translate --serialize-spirv | spirv-val --target-env vulkan1.3 -
// RUN: spirel compile %s -o %t.spv --mlir-print-ir-after=spirel-flatten-memrefs --mlir-timing 2>&1 | FileCheck %s --check-prefix=TRACE

// CHECK: spirv.module Logical GLSL450 requires #spirv.vce<v1.0,
// CHECK: spirv.ExecutionMode @k "LocalSize", 32, 1, 1
// TRACE-NOT: IR Dump
// TRACE: IR Dump After spirel-flatten-memrefs
// TRACE-NEXT: gpu.func @k(%arg0: memref<16xf32,
// TRACE-NOT: IR Dump
// TRACE: %)  Parser
// TRACE: %)  spirel-flatten-memrefs
// TRACE: %)  spirel-convert-kernels
// TRACE: %)  Total
gpu.module @m {
  gpu.func @k(%data: memref<4x4xf32>, %x: f32) kernel {
    %i = gpu.global_id x
    memref.store %x, %data[%i, %i] : memref<4x4xf32>
    gpu.return
  }
}
