// RUN: not spirel compile %s -o %t.spv 2>&1 | FileCheck %s

spirv.module Logical GLSL450 {
  // CHECK: :5:3: error: `spirv.GlobalVariable` needs `bind(SET, BINDING)`
  spirv.GlobalVariable @data : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.func @main() "None" {
    %0 = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
}
