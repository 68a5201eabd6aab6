// A hand-written entry point with no workgroup size gets one.
// RUN: spirel opt %s --spirel-bind-entry-points | FileCheck %s
// RUN: spirel opt %s --spirel-bind-entry-points=workgroup-size=8,4 | FileCheck %s --check-prefix=GIVEN

// CHECK: spirv.ExecutionMode @main "LocalSize", 1, 1, 1
// GIVEN: spirv.ExecutionMode @main "LocalSize", 8, 4, 1
spirv.module Logical GLSL450 requires #spirv.vce<v1.1, [Shader, Int16], []> {
  spirv.func @main() "None" {
    %x = spirv.Constant 1.0 : f64
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}
