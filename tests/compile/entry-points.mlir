// A hand-written entry point gets its workgroup size as any kernel does.
// RUN: spirel compile %s | spirv-val --target-env vulkan1.3 -
// RUN: spirel compile %s --emit mlir | FileCheck %s
// CHECK-DAG: spirv.ExecutionMode @unsized "LocalSize", 1, 1, 1
// CHECK-DAG: spirv.ExecutionMode @sized "LocalSize", 8, 4, 1

// RUN: spirel compile %s --workgroup-size 32 | spirv-val --target-env vulkan1.3 -
// RUN: spirel compile %s --workgroup-size 32 --emit mlir | FileCheck %s --check-prefix=FLAG
// FLAG: spirv.ExecutionMode @unsized "LocalSize", 32, 1, 1
// FLAG: spirv.ExecutionMode @sized "LocalSize", 32, 1, 1
// FLAG-NOT: LocalSize

// RUN: not spirel compile %s --target opencl2.2 -o %t 2>&1 | FileCheck %s --check-prefix=API
// API: error: `spirv.module` is written for Vulkan, but the target is opencl2.2
spirv.module Logical GLSL450 {
  spirv.func @unsized() "None" {
    spirv.Return
  }
  spirv.func @sized() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @unsized
  spirv.EntryPoint "GLCompute" @sized
  spirv.ExecutionMode @sized "LocalSize", 8, 4, 1
}
