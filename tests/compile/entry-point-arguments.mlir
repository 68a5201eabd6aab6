// RUN: not spirel compile %s -o %t 2>&1 | FileCheck %s
spirv.module Logical GLSL450 {
  spirv.func @main(%x: i32) "None" {
    spirv.Return
  }
  // CHECK: arguments.mlir:7:3: error: `spirv.EntryPoint` names a function with arguments
  spirv.EntryPoint "GLCompute" @main
}
