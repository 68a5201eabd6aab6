// RUN: spirel translate --serialize-spirv --split-input-file --verify-diagnostics %s

// expected-error @+1 {{needs `requires #spirv.vce}}
spirv.module Logical GLSL450 {}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{cannot hold a NUL byte}}
  spirv.GlobalVariable @"a\00b" : !spirv.ptr<f32, Private>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{the attribute `flatt` is no decoration}}
  spirv.GlobalVariable @v {flatt} : !spirv.ptr<f32, Input>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{the decoration Component needs a number}}
  spirv.GlobalVariable @v {component} : !spirv.ptr<f32, Input>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{holds itself}}
  spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<s, (!spirv.struct<s>)>, Private>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @f() "None" {
    // expected-error @+1 {{SPIR-V allows 65532 constituents}}
    %table = spirv.Constant dense<1> : tensor<70000xi32> : !spirv.array<70000 x i32>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{in terms of itself}}
  spirv.declare @a = SpecConstantOp("SNegate", @a) : i32
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @f(%x: f32) "None" {
    // expected-error @+1 {{did you mean `Fwidth`?}}
    %0 = spirv.op FWidth(%x) : (f32) -> f32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @f(%x: f32) "None" {
    // expected-error @+1 {{ImageRead needs a value, a symbol, a type or a constant as argument 3}}
    %0 = spirv.op ImageRead(%x, %x, "Sample") : (f32, f32) -> f32
    spirv.Return
  }
}
