// 64-bit integers become pairs of 32-bit ones.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --arith-emulate-wide-int -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// CHECK: @mix(%arg0: vector<2x2xi32>, %arg1: vector<2xi32>) -> vector<2x2xi32>
// CHECK-NOT: i64
// CHECK: arith.mului_extended
// CHECK-NOT: i64
// CHECK: @main
func.func @mix(%x: vector<2xi64>, %y: i64) -> vector<2xi64> {
  %factors = arith.constant dense<[4294967297, -3]> : vector<2xi64>
  %product = arith.muli %x, %factors : vector<2xi64>
  %zero = arith.constant 0 : i64
  %is_negative = arith.cmpi slt, %y, %zero : i64
  %result = scf.if %is_negative -> vector<2xi64> {
    %quotient = arith.divsi %product, %factors : vector<2xi64>
    scf.yield %quotient : vector<2xi64>
  } else {
    scf.yield %product : vector<2xi64>
  }
  return %result : vector<2xi64>
}

func.func @main() {
  %x = arith.constant dense<[7, 5000000000]> : vector<2xi64>
  %one = arith.constant 1 : i64
  %minus_one = arith.constant -1 : i64
  // OUT: ( 30064771079, -15000000000 )
  %product = call @mix(%x, %one) : (vector<2xi64>, i64) -> vector<2xi64>
  vector.print %product : vector<2xi64>
  // OUT-NEXT: ( 7, 5000000000 )
  %back = call @mix(%x, %minus_one) : (vector<2xi64>, i64) -> vector<2xi64>
  vector.print %back : vector<2xi64>

  // 2^60 + 2^36 + 1 is just above the middle between two floats.
  // OUT-NEXT: 1152921642045800448
  %odd = arith.constant 1152921573326323713 : i64
  %float = arith.sitofp %odd : i64 to f32
  %rounded = arith.fptosi %float : f32 to i64
  vector.print %rounded : i64
  return
}
