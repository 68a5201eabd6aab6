// RUN: spirel opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @floats
// CHECK-DAG: dense<[1.000000e+00, 3.000000e+00]> : vector<2xf32>
// CHECK-DAG: arith.constant 2.000000e+00 : f16
// CHECK-DAG: arith.constant false
// CHECK-NOT: math
func.func @floats() -> (vector<2xf32>, f16, i1) {
  %powers = arith.constant dense<[2.0, 8.0]> : vector<2xf32>
  %logs = math.log2 %powers : vector<2xf32>
  %tie = arith.constant 2.5 : f16
  %even = math.roundeven %tie : f16
  %subnormal = arith.constant 0x0001 : f16
  %is_normal = math.isnormal %subnormal : f16
  return %logs, %even, %is_normal : vector<2xf32>, f16, i1
}

// CHECK-LABEL: @integers
// CHECK-DAG: arith.constant 5 : i8
// CHECK-DAG: arith.constant 125 : i8
// CHECK-NOT: math
func.func @integers() -> (i8, i8) {
  %five = arith.constant 5 : i8
  %three = arith.constant 3 : i8
  %zeros = math.ctlz %five : i8
  %cube = math.ipowi %zeros, %three : i8
  return %zeros, %cube : i8, i8
}

// CHECK-LABEL: @undefined
// CHECK: math.sqrt
// CHECK: math.ipowi
func.func @undefined() -> (f32, i32) {
  %negative = arith.constant -1.0 : f32
  %root = math.sqrt %negative : f32
  %zero = arith.constant 0 : i32
  %minus_one = arith.constant -1 : i32
  %reciprocal = math.ipowi %zero, %minus_one : i32
  return %root, %reciprocal : f32, i32
}
