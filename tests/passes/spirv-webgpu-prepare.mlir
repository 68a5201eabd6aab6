// The expansions are run by folding them, and give the halves of the exact results.
// RUN: spirel opt %s --spirv-webgpu-prepare | FileCheck %s

!pair = !spirv.struct<(i32, i32)>

spirv.module Logical GLSL450 {
  // CHECK-LABEL: @unsigned
  // CHECK: spirv.CompositeConstruct %cst1_i32, %cst-2_i32
  spirv.func @unsigned() -> !pair "None" {
    %most = spirv.Constant 0xFFFFFFFF : i32
    %0 = spirv.UMulExtended %most, %most : !pair
    spirv.ReturnValue %0 : !pair
  }

  // CHECK-LABEL: @signed
  // CHECK: spirv.CompositeConstruct %cst67153019_i32, %cst-28389653_i32
  spirv.func @signed() -> !pair "None" {
    %a = spirv.Constant -123456789 : i32
    %b = spirv.Constant 987654321 : i32
    %0 = spirv.SMulExtended %a, %b : !pair
    spirv.ReturnValue %0 : !pair
  }

  // CHECK-LABEL: @carry
  // CHECK: spirv.CompositeConstruct %cst-4_i32, %cst1_i32
  spirv.func @carry() -> !pair "None" {
    %large = spirv.Constant -2 : i32
    %0 = spirv.IAddCarry %large, %large : !pair
    spirv.ReturnValue %0 : !pair
  }
}
