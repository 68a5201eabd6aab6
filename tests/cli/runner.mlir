// `run` takes the flags of `mlir-runner`, and prints results that go to no file.
// RUN: spirel run %s -e answer -entry-point-result=f32 -shared-libs=a.so,b.so --shared-libs=c.so --O3 | FileCheck %s --check-prefix=RUNNER
// RUN: not spirel run %s -e answer --entry-point-result=void 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: spirel run %s --device interpreter | FileCheck %s
// RUN: spirel run %s --device interpreter --out-dir %t | FileCheck %s --check-prefix=SAVED

// RUNNER: 4.250000e-01
// OTHER: @answer does not return what --entry-point-result says
func.func @answer() -> f32 {
  %x = arith.constant 0.425 : f32
  return %x : f32
}

// CHECK: -3
// CHECK-NEXT: {{\[}}[1.0, 2.5],
// CHECK-NEXT: [3.0, 4.0]]
// CHECK-NEXT: [true, true, true, ..., true, true, true]
// SAVED-NOT: {{.}}
func.func @main() -> (i8, tensor<2x2xf16>, tensor<2000xi1>) {
  %number = arith.constant -3 : i8
  %table = arith.constant dense<[[1.0, 2.5], [3.0, 4.0]]> : tensor<2x2xf16>
  %long = arith.constant dense<true> : tensor<2000xi1>
  return %number, %table, %long : i8, tensor<2x2xf16>, tensor<2000xi1>
}
