// A `gpu.binary` with no reflection is launched as MLIR does it: argument K is at binding K.
// REQUIRES: vulkan
// RUN: spirel opt %s --pass-pipeline='builtin.module(spirv-attach-target{ver=v1.0 caps=Shader exts=SPV_KHR_storage_buffer_storage_class},test-convert-to-spirv{convert-gpu-modules nest-in-gpu-module},gpu.module(spirv.module(spirv-lower-abi-attrs,spirv-update-vce)),gpu-module-to-binary)' -o %t.mlir
// RUN: spirel run %t.mlir | FileCheck %s
// RUN: spirel compile %t.mlir --emit program | spirel run - | FileCheck %s

// CHECK: ( 0, 2.5, 5, 7.5 )
// CHECK-NEXT: ( 0, 1, 2, 3 )

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @ramp(%unused: memref<4xf32>, %slope: f32, %ys: memref<4xf32>, %xs: memref<4xindex>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %i = gpu.block_id x
      %number = arith.index_cast %i : index to i32
      %x = arith.sitofp %number : i32 to f32
      %y = arith.mulf %x, %slope : f32
      memref.store %y, %ys[%i] : memref<4xf32>
      memref.store %i, %xs[%i] : memref<4xindex>
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %slope = arith.constant 2.5 : f32
    %ys = memref.alloc() : memref<4xf32>
    %xs = memref.alloc() : memref<4xindex>
    gpu.launch_func @kernels::@ramp blocks in (%c4, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%ys : memref<4xf32>, %slope : f32, %ys : memref<4xf32>, %xs : memref<4xindex>)
    %y = vector.load %ys[%c0] : memref<4xf32>, vector<4xf32>
    vector.print %y : vector<4xf32>
    %x = vector.load %xs[%c0] : memref<4xindex>, vector<4xindex>
    vector.print %x : vector<4xindex>
    return
  }
}
