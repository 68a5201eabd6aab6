// A pass leaves the uses of a value out of order, and MLIR then records their order.
// RUN: mlir-opt-22 %s --cse --canonicalize --emit-bytecode | spirel opt | FileCheck %s

// CHECK: %[[BOTH:.*]]:2 = call @pair
// CHECK-NEXT: %[[A:.*]] = arith.muli %[[BOTH]]#0, %arg0
// CHECK-NEXT: %[[B:.*]] = arith.divsi %[[BOTH]]#0, %arg0
// CHECK-NEXT: return %[[A]], %[[B]], %[[A]], %arg0, %[[BOTH]]#0, %[[A]]
func.func @uses(%x: i32, %unused: i32) -> (i32, i32, i32, i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %both:2 = call @pair() : () -> (i32, i32)
  %same = arith.addi %x, %zero : i32
  %first = arith.addi %both#0, %zero : i32
  %a = arith.muli %first, %same : i32
  %b = arith.divsi %both#0, %x : i32
  %again = arith.muli %first, %same : i32
  return %again, %b, %a, %same, %first, %again : i32, i32, i32, i32, i32, i32
}

func.func private @pair() -> (i32, i32)
