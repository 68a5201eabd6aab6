// A constant whose bytes are at the end of the file is kept, and can be read.
// RUN: spirel opt %s | FileCheck %s
// RUN: spirel opt %s --canonicalize | FileCheck %s --check-prefix=FOLDED

// CHECK: dense_resource<weights> : vector<2xi32>
// FOLDED: arith.constant 258 : i32
// FOLDED-NOT: dialect_resources
func.func @second() -> i32 {
  %all = arith.constant dense_resource<weights> : vector<2xi32>
  %second = vector.extract %all[1] : i32 from vector<2xi32>
  return %second : i32
}

// CHECK: dialect_resources: {
// CHECK-NEXT: builtin: {
// CHECK-NEXT: weights: "0x040000000700000002010000"
// CHECK-NEXT: }
{-#
  dialect_resources: {
    builtin: { unused: "0x0100000009", weights: "0x040000000700000002010000" }
  },
  external_resources: { some_tool: { verbose: true } }
#-}
