// RUN: spirel opt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --implicit-check-not=.py --implicit-check-not=.mlir

// CHECK: %arg0: i32 loc(unknown)
// CHECK: arith.addi {{.*}} loc(unknown)
func.func @twice(%x: i32 loc("model.py":1:2)) -> i32 {
  %sum = arith.addi %x, %x : i32 loc("model.py":3:4)
  return %sum : i32
}
