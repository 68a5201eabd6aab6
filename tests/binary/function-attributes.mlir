// An attribute of a function that is no decoration stays out of the binary.
// RUN: spirel translate --no-implicit-module --serialize-spirv %s | spirel translate --deserialize-spirv | FileCheck %s

// CHECK: spirv.func @kernel() "None" {
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @kernel() "None" attributes {workgroup_attributions = 0 : i64} {
    spirv.Return
  }
}
