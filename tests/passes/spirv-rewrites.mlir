// RUN: spirel opt %s --spirv-canonicalize-gl --spirv-rewrite-inserts --spirv-promote-to-replicated-constants | FileCheck %s

spirv.module Logical GLSL450 {
  spirv.SpecConstant @n = 1 : i32
  // CHECK: spirv.EXT.SpecConstantCompositeReplicate @twice (@n)
  spirv.SpecConstantComposite @twice (@n, @n) : vector<2xi32>

  // CHECK-LABEL: @clamp
  // CHECK-NEXT: spirv.GL.UClamp %arg0, %arg1, %arg2
  spirv.func @clamp(%x: i32, %low: i32, %high: i32) -> i32 "None" {
    %above = spirv.ULessThan %low, %x : i32
    %raised = spirv.Select %above, %x, %low : i1, i32
    %below = spirv.ULessThan %raised, %high : i32
    %0 = spirv.Select %below, %raised, %high : i1, i32
    spirv.ReturnValue %0 : i32
  }

  // CHECK-LABEL: @mixed_signs
  // CHECK-NOT: Clamp
  spirv.func @mixed_signs(%x: i32, %low: i32, %high: i32) -> i32 "None" {
    %above = spirv.SLessThan %low, %x : i32
    %raised = spirv.Select %above, %x, %low : i1, i32
    %below = spirv.ULessThan %raised, %high : i32
    %0 = spirv.Select %below, %raised, %high : i1, i32
    spirv.ReturnValue %0 : i32
  }

  // CHECK-LABEL: @inserts
  // CHECK-NEXT: spirv.CompositeConstruct %arg1, %arg2
  spirv.func @inserts(%v: vector<2xf32>, %a: f32, %b: f32) -> vector<2xf32> "None" {
    %0 = spirv.CompositeInsert %a, %v[0 : i32] : f32 into vector<2xf32>
    %1 = spirv.CompositeInsert %b, %0[1 : i32] : f32 into vector<2xf32>
    spirv.ReturnValue %1 : vector<2xf32>
  }

  // CHECK-LABEL: @repeats
  // CHECK-NEXT: spirv.EXT.ConstantCompositeReplicate [9 : i32]
  spirv.func @repeats() -> !spirv.array<1 x vector<2xi32>> "None" {
    %0 = spirv.Constant [dense<9> : vector<2xi32>] : !spirv.array<1 x vector<2xi32>>
    spirv.ReturnValue %0 : !spirv.array<1 x vector<2xi32>>
  }
}
