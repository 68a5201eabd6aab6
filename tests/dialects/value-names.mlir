// RUN: spirel opt %s --split-input-file --verify-diagnostics | FileCheck %s

// A body may use the names of the one around it again, and those come back after it. `%07` is not
// `%7`, and a number may be far higher than the file is long.
// CHECK-LABEL: func.func @outer
// CHECK: return %arg0, %arg1, %arg2, %arg3 : i1, i8, i16, i32
func.func @outer(%7: i1, %07: i8, %99999999999999999999: i16, %name: i32) -> (i1, i8, i16, i32) {
  builtin.module {
    func.func @inner(%7: f32, %name: f64) -> (f32, f64) {
      return %7, %name : f32, f64
    }
  }
  return %7, %07, %99999999999999999999, %name : i1, i8, i16, i32
}

// -----

func.func @closed_region(%c: i1) -> i1 {
  scf.if %c {
    %0 = arith.andi %c, %c : i1
  }
  // expected-error @+1 {{`%0` is not defined here}}
  return %0 : i1
}

// -----

func.func @repeated(%c: i1) {
  %0 = arith.andi %c, %c : i1
  scf.if %c {
    // expected-error @+1 {{`%0` is defined twice}}
    %0 = arith.ori %c, %c : i1
  }
  return
}

// -----

// An op that differs from a valid earlier one only in one type is still checked.
func.func @similar(%a: i32, %b: i64) {
  %0 = "arith.addi"(%a, %a) : (i32, i32) -> i32
  // expected-error @+1 {{needs `rhs` to have the type of `result`}}
  %1 = "arith.addi"(%a, %b) : (i32, i64) -> i32
  return
}
