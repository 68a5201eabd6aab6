// An f64 is computed in f32, and stored as its 64 bits. Without the flag, a target that lacks it says so.
// RUN: spirel opt %s --spirel-demote-doubles | FileCheck %s
// RUN: not spirel compile %s 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: spirel compile %s --f64-as-f32 | spirv-val --target-env vulkan1.1 -

// CHECK: memref.load %{{.*}} : memref<i64>
// CHECK: math.sin %{{.*}} : f32
// CHECK: memref.store %{{.*}} : memref<i64>
// REFUSED: error: f64 needs the capability Float64, which the target lacks; --f64-as-f32 computes in f32 instead
gpu.module @m attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.func @k(%data: memref<f64>) kernel {
    %x = memref.load %data[] : memref<f64>
    %sine = math.sin %x : f64
    memref.store %sine, %data[] : memref<f64>
    gpu.return
  }
}
