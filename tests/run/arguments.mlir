// RUN: spirel run %s --arg zeros --arg -2.5 --out-dir %t | FileCheck %s --check-prefix=FIRST
// RUN: spirel run %s --arg %t/arg0.npy --arg %t/result0.npy | FileCheck %s --check-prefix=SECOND
// RUN: not spirel run %s --arg zeros 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not spirel run %s --arg zeros --arg true 2>&1 | FileCheck %s --check-prefix=LITERAL
// RUN: not spirel run %s --arg %t/result0.npy --arg 1 2>&1 | FileCheck %s --check-prefix=SHAPE

// FIRST: -2.5
// SECOND: -5
// COUNT: error: @main takes 2 arguments, but was given 1
// LITERAL: error: argument 1 of @main is f32, so it takes a number, but was given `true`
// SHAPE: error: argument 0 of @main is memref<2xf32>, so it takes an array of float32 with shape [2], but was given an array of float32 with shape []
func.func @main(%total: memref<2xf32>, %x: f32) -> f32 {
  %old = affine.load %total[1] : memref<2xf32>
  %new = arith.addf %old, %x : f32
  affine.store %new, %total[1] : memref<2xf32>
  vector.print %new : f32
  return %new : f32
}
