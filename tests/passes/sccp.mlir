// Constants cross branches and loops, along the paths that can run.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --sccp -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// The factor stays 1 only because the branch that would change it never runs.
// CHECK-LABEL: @optimistic
// CHECK: return %c1_i32{{(_[0-9])?}}, %{{[0-9]+}}#1
func.func @optimistic(%count: index) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %last:2 = scf.for %i = %c0 to %count step %c1 iter_args(%factor = %one, %sum = %one) -> (i32, i32) {
    %has_changed = arith.cmpi ne, %factor, %one : i32
    %next = scf.if %has_changed -> i32 {
      scf.yield %sum : i32
    } else {
      %square = arith.muli %factor, %factor : i32
      scf.yield %square : i32
    }
    %more = arith.addi %sum, %factor : i32
    scf.yield %next, %more : i32, i32
  }
  return %last#0, %last#1 : i32, i32
}

// CHECK-LABEL: @blocks
// CHECK: return %c7_i32
func.func @blocks(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %five = arith.constant 5 : i32
  cf.switch %two : i32, [default: ^end(%x : i32), 1: ^end(%x : i32), 2: ^end(%five : i32)]
^end(%chosen: i32):
  %sum = arith.addi %chosen, %two : i32
  return %sum : i32
}

// OUT: ( 1, 4, 7 )
func.func @main() {
  %c3 = arith.constant 3 : index
  %0:2 = call @optimistic(%c3) : (index) -> (i32, i32)
  %1 = call @blocks(%0#0) : (i32) -> i32
  %all = vector.from_elements %0#0, %0#1, %1 : vector<3xi32>
  vector.print %all : vector<3xi32>
  return
}
