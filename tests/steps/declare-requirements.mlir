// What is declared stays, and what else is used is added.
// RUN: spirel opt %s --spirel-set-target --spirel-declare-requirements | FileCheck %s

// CHECK: requires #spirv.vce<v1.1, [Shader, Int16, {{.*}}Float64
spirv.module Logical GLSL450 requires #spirv.vce<v1.1, [Shader, Int16], []> {
  spirv.func @main() "None" {
    %x = spirv.Constant 1.0 : f64
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}
