// Functions, calls and returns, and a read of a small constant tensor.
// RUN: spirel opt %s --convert-func-to-spirv | FileCheck %s
// RUN: spirel opt %s --convert-tensor-to-spirv | FileCheck %s --check-prefixes=CHECK,TENSOR

// CHECK-LABEL: spirv.func @second(%arg0: f32, %arg1: i32) -> i32 "None"
// CHECK: spirv.ReturnValue %arg1 : i32
func.func @second(%a: f32, %b: index) -> index {
  return %b : index
}

// CHECK-LABEL: spirv.func @caller(
// CHECK: spirv.FunctionCall @second(%arg0, %arg1) : (f32, i32) -> i32
// CHECK: spirv.Return{{$}}
func.func @caller(%a: f32, %b: index) {
  %unused = call @second(%a, %b) : (f32, index) -> index
  return
}

// CHECK-LABEL: spirv.func @table(
// TENSOR: %[[TABLE:.*]] = spirv.Variable : !spirv.ptr<!spirv.array<4 x i32>, Function>
// TENSOR: spirv.Store "Function" %[[TABLE]]
// TENSOR: %[[PLACE:.*]] = spirv.AccessChain %[[TABLE]][%arg0]
// TENSOR: spirv.Load "Function" %[[PLACE]] : i32
func.func @table(%i: index) -> i32 {
  %primes = arith.constant dense<[2, 3, 5, 7]> : tensor<4xi32>
  %prime = tensor.extract %primes[%i] : tensor<4xi32>
  return %prime : i32
}
