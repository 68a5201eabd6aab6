// RUN: spirel opt %s --spirel-legalize-vectors --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @native_stays
// CHECK-NEXT: vector.fma
// CHECK-NEXT: vector.reduction <add>
func.func @native_stays(%v: vector<4xf32>) -> f32 {
  %0 = vector.fma %v, %v, %v : vector<4xf32>
  %1 = vector.reduction <add>, %0 : vector<4xf32> into f32
  return %1 : f32
}

// -----

// A block may come before the one that defines what it uses.
// CHECK-LABEL: @blocks_out_of_order
// CHECK: ^bb1:
// CHECK-NEXT: return %[[SUM:.*]] : i32
// CHECK-NEXT: ^bb2(%[[LANE:.*]]: i32):
// CHECK-NEXT: %[[SUM]] = arith.addi %[[LANE]], %[[LANE]] : i32
func.func @blocks_out_of_order(%x: i32) -> i32 {
  %v = vector.broadcast %x : i32 to vector<1xi32>
  cf.switch %x : i32, [default: ^add(%v : vector<1xi32>), 1: ^add(%v : vector<1xi32>)]
^end:
  %0 = vector.extract %sum[0] : i32 from vector<1xi32>
  return %0 : i32
^add(%w: vector<1xi32>):
  %sum = arith.addi %w, %w : vector<1xi32>
  cf.br ^end
}

// -----

func.func @too_large() {
  // expected-error @+1 {{is too large: a vector may have 16384 elements}}
  %0 = arith.constant dense<0.0> : vector<1000000x1000000xf32>
  return
}

// -----

func.func @scalable(%x: f32) {
  // expected-error @+1 {{is scalable, and SPIR-V has no such vectors}}
  %0 = vector.broadcast %x : f32 to vector<[4]xf32>
  return
}
