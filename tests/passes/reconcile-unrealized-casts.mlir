// RUN: spirel opt %s --reconcile-unrealized-casts | FileCheck %s

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[KEPT:.*]] = builtin.unrealized_conversion_cast %arg0 : i32 to f32
// CHECK-NEXT: return %arg0, %arg1, %[[KEPT]]
func.func @casts(%x: i32, %y: i32) -> (i32, i32, f32) {
  %joined = builtin.unrealized_conversion_cast %x, %y : i32, i32 to i64
  %other = builtin.unrealized_conversion_cast %joined : i64 to f64
  %back:2 = builtin.unrealized_conversion_cast %other : f64 to i32, i32
  %kept = builtin.unrealized_conversion_cast %back#0 : i32 to f32
  return %back#0, %back#1, %kept : i32, i32, f32
}
