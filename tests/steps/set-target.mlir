// A named target holds over the one that a module states, and that one over `vulkan1.3`.
// RUN: spirel opt %s --spirel-set-target | FileCheck %s --check-prefix=STATED
// RUN: spirel opt %s --spirel-set-target=target=opencl2.2 | FileCheck %s --check-prefix=NAMED
// RUN: spirel opt %s --spirel-set-target=target=%S/tiny.json | FileCheck %s --check-prefix=FILE
// RUN: not spirel opt %s --spirel-set-target=target=vulkan9 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// STATED: module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>
// NAMED: module attributes {spirel.target = {api = "opencl", {{.*}}name = "opencl2.2"{{.*}}#spirv.vce<v1.2,
// FILE: limits = {push_constant_bytes = 8 : i64, {{.*}}workgroup_size = [64, 64, 4]}, name = "tiny"
// UNKNOWN: there is no target `vulkan9`, only vulkan1.0
gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
}
