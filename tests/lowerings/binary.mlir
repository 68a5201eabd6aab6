// A `gpu.binary` is compiled already, so `compile` finds no kernel in it.
// RUN: not spirel compile %s -o %t 2>&1 | FileCheck %s

// CHECK: error: {{.*}}kernel
gpu.binary @kernels [#gpu.object<#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>, "">]
