// Structured control flow becomes branches.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --convert-scf-to-cf -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// CHECK-LABEL: @sum_of_cases
// CHECK-NOT: scf.
// CHECK: arith.cmpi slt
// CHECK: cf.cond_br
// CHECK-NOT: scf.
func.func @sum_of_cases(%count: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.parallel (%i) = (%c0) to (%count) step (%c1) init (%c0) -> index {
    %term = scf.index_switch %i -> index
    case 1 {
      %hundred = arith.constant 100 : index
      scf.yield %hundred : index
    }
    case 4294967298 {
      scf.yield %c0 : index
    }
    default {
      scf.yield %i : index
    }
    scf.reduce(%term : index) {
    ^bb0(%a: index, %b: index):
      %both = arith.addi %a, %b : index
      scf.reduce.return %both : index
    }
  }
  return %sum : index
}

// CHECK-LABEL: @main
// CHECK-NOT: scf.
// CHECK: arith.cmpi ult
// CHECK-NOT: scf.
// CHECK: affine.for
// CHECK-NEXT: scf.if
func.func @main() {
  // OUT: 105
  %c4 = arith.constant 4 : index
  %sum = call @sum_of_cases(%c4) : (index) -> index
  vector.print %sum : index

  // OUT-NEXT: 120
  // OUT-NEXT: -126
  %from = arith.constant 120 : i8
  %to = arith.constant 140 : i8
  %ten = arith.constant 10 : i8
  scf.for unsigned %i = %from to %to step %ten : i8 {
    vector.print %i : i8
  }

  // OUT-NEXT: 256
  %power = scf.while (%x = %c4) : (index) -> index {
    %is_small = arith.cmpi slt, %x, %sum : index
    scf.condition(%is_small) %x : index
  } do {
  ^bb0(%x: index):
    %square = scf.execute_region -> index {
      %product = arith.muli %x, %x : index
      scf.yield %product : index
    }
    scf.yield %square : index
  }
  // The region of this loop must stay one block.
  %is_large = arith.cmpi sgt, %power, %sum : index
  affine.for %i = 0 to 1 {
    scf.if %is_large {
      vector.print %power : index
    }
  }
  return
}
