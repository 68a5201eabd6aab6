// `--check` is silent on each example, and the device agrees with the interpreter.
// REQUIRES: vulkan
// RUN: spirel run %s --out-dir %t
// RUN: spirel run %S/../../examples/dot_product.mlir --check | FileCheck %s
// RUN: spirel run %S/../../examples/dynamic_matmul.mlir --check --groups 1 --arg %t/result0.npy --arg %t/result0.npy --arg %t/result0.npy
// RUN: spirel run %S/../../examples/histogram.mlir --check --groups 2 --arg zeros --arg zeros --arg zeros
// RUN: spirel run %S/../../examples/invert.mlir --check --groups 1 --arg %t/result1.npy
// RUN: spirel run %S/../../examples/linalg_layer.mlir --check --arg zeros --arg zeros --arg zeros --arg zeros --arg zeros
// RUN: spirel run %S/../../examples/mandelbrot.mlir --check --groups 2,2 --arg zeros --arg 20
// RUN: spirel run %S/../../examples/matmul.mlir --check --groups 1 --arg zeros --arg zeros --arg zeros
// RUN: spirel run %S/../../examples/saxpy.mlir --check --groups 2 --arg 2.0 --arg zeros --arg zeros
// RUN: spirel run %S/../../examples/softmax.mlir --check --groups 1 --arg zeros --arg zeros

// CHECK: 332833500

// The arguments of dynamic shape: a matrix and a picture.
func.func @main() -> (vector<2x2xf32>, vector<3x2x4xf32>) {
  %matrix = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  %picture = arith.constant dense<0.25> : vector<3x2x4xf32>
  return %matrix, %picture : vector<2x2xf32>, vector<3x2x4xf32>
}
