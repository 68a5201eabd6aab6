// The variables of a shader become phis, and it stays valid.
// RUN: spirel opt %s --sroa --mem2reg --sccp | FileCheck %s
// RUN: spirel opt %s --sroa --mem2reg --sccp | spirel translate --serialize-spirv | spirv-val --target-env vulkan1.1 -

!int = !spirv.ptr<i32, Function>
!pair = !spirv.ptr<!spirv.struct<(i32, !spirv.array<2 x i32>)>, Function>

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // CHECK-LABEL: @count
  // CHECK-NOT: spirv.Variable
  // CHECK: %[[LAST:.*]] = spirv.mlir.loop -> i32
  // CHECK: spirv.IAdd %{{.*}}, %cst2_i32
  // CHECK-NOT: spirv.Load
  // CHECK: spirv.ReturnValue %[[LAST]]
  spirv.func @count(%limit: i32) -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %counter = spirv.Variable init(%zero) : !int
    %pair = spirv.Variable : !pair
    %step = spirv.AccessChain %pair[%one, %one] : !pair, i32, i32 -> !int
    spirv.Store "Function" %step, %one : i32
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      %old = spirv.Load "Function" %counter : i32
      %goes_on = spirv.SLessThan %old, %limit : i32
      spirv.BranchConditional %goes_on, ^continue, ^merge
    ^continue:
      %half = spirv.Load "Function" %step : i32
      %whole = spirv.IAdd %half, %half : i32
      %new = spirv.IAdd %old, %whole : i32
      spirv.Store "Function" %counter, %new : i32
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    %last = spirv.Load "Function" %counter : i32
    spirv.ReturnValue %last : i32
  }

  // CHECK-LABEL: @volatile
  // CHECK: spirv.Variable
  spirv.func @volatile() -> i32 "None" {
    %cell = spirv.Variable : !int
    %x = spirv.Load "Function" %cell ["Volatile"] : i32
    spirv.ReturnValue %x : i32
  }

  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
