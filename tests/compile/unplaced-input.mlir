// RUN: not spirel compile %s -o %t.spv 2>&1 | FileCheck %s

spirv.module Logical GLSL450 {
  // CHECK: :5:3: error: `spirv.GlobalVariable` needs a `location` or a `built_in`
  spirv.GlobalVariable @data : !spirv.ptr<f32, Input>
  spirv.func @main() "None" {
    %0 = spirv.mlir.addressof @data : !spirv.ptr<f32, Input>
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
}
