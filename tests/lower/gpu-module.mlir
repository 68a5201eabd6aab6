// Kernels share built-in variables, and each gets its own workgroup memory.
// RUN: spirel opt %s --convert-gpu-to-spirv | FileCheck %s

// CHECK: spirv.module @__spv__kernels Logical GLSL450
// CHECK-NEXT: spirv.GlobalVariable @__workgroup_mem__1
// CHECK-NEXT: spirv.GlobalVariable @__builtin__LocalInvocationId__
// CHECK-NEXT: spirv.func @first
// CHECK-SAME: #spirv.interface_var_abi<(0, 0), StorageBuffer>
// CHECK: spirv.func @second
// CHECK-NEXT: spirv.mlir.addressof @__workgroup_mem__1
// CHECK: gpu.module @kernels
#abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>
gpu.module @kernels {
  gpu.func @first(%x: f32, %out: memref<8xf32>) kernel attributes {spirv.entry_point_abi = #abi} {
    %i = gpu.thread_id x
    memref.store %x, %out[%i] : memref<8xf32>
    gpu.return
  }
  gpu.func @second(%x: f32) workgroup(%tile: memref<8xf32, 3>) kernel attributes {spirv.entry_point_abi = #abi} {
    %i = gpu.thread_id x
    memref.store %x, %tile[%i] : memref<8xf32, 3>
    gpu.return
  }
}
