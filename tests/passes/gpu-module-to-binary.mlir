// RUN: spirel opt %s --split-input-file --verify-diagnostics --gpu-module-to-binary | FileCheck %s
// RUN: spirel opt %s --split-input-file --verify-diagnostics --gpu-module-to-binary=format=bin | FileCheck %s --check-prefix=BIN

// Each target gets an object, and a launch goes on naming its kernel.
// CHECK: gpu.binary @kernels [#gpu.object<#spirv.target_env<#spirv.vce<v1.0, {{.*}}, "\03\02#\07{{.*}}fill{{.*}}">, #gpu.object<#spirv.target_env<#spirv.vce<v1.3, {{.*}}, "\03\02#\07
// CHECK-NOT: gpu.module
// CHECK: gpu.launch_func @kernels::@fill
// BIN: bin = "\03\02#\07
module attributes {gpu.container_module} {
  gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>,
                       #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
    spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
      spirv.func @fill() "None" { spirv.Return }
      spirv.EntryPoint "GLCompute" @fill
      spirv.ExecutionMode @fill "LocalSize", 1, 1, 1
    }
    gpu.func @fill() kernel { gpu.return }
  }
  func.func @main(%n: index) {
    gpu.launch_func @kernels::@fill blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----

// expected-error @+1 {{has no target}}
gpu.module @kernels {}

// -----

// expected-error @+1 {{holds no `spirv.module`}}
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {}

// -----

// expected-error @+1 {{one or more `#gpu.object`s}}
gpu.binary @kernels []

// -----

// expected-error @+1 {{expected a target}}
gpu.binary @kernels [#gpu.object<1, "">]
