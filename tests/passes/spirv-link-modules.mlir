// RUN: spirel opt %s --spirv-link-modules --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: requires #spirv.vce<v1.3, [Shader, Int8], []>
// CHECK-NEXT: spirv.GlobalVariable @id
// CHECK-NEXT: spirv.SpecConstant @n_1 = 1
// CHECK-NEXT: spirv.func @main()
// CHECK-NEXT: referenceof @n_1
// CHECK-NOT: GlobalVariable
// CHECK: spirv.SpecConstant @n = 2
// CHECK-NEXT: spirv.func @main_2()
// CHECK-NEXT: addressof @id
// CHECK: spirv.EntryPoint "GLCompute" @main_2, @id
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.SpecConstant @n = 1 : i32
  spirv.func @main() "None" {
    %0 = spirv.mlir.referenceof @n : i32
    spirv.Return
  }
}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Int8], []> {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.SpecConstant @n = 2 : i32
  spirv.func @main() "None" {
    %0 = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @index
}

// -----

// expected-note @+1 {{that module is here}}
spirv.module Logical GLSL450 {}
// expected-error @+1 {{another addressing or memory model}}
spirv.module Physical64 OpenCL {}
