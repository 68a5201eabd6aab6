// The scores, their softmax and its product with the values are one loop over the keys. The query is
// read before it.
// RUN: spirel opt %s --spirel-set-target --spirel-decompose --spirel-fuse | FileCheck %s

// CHECK-NOT: tensor<16x32xf32>
// CHECK: linalg.generic {{.*}}spirel.description = "attention
// CHECK: tensor.extract %arg0
// CHECK: scf.for {{.*}} -> (f32, f32, f32)
// CHECK-NOT: tensor.extract %arg0
// CHECK: spirel.softmax
// CHECK-NOT: linalg.generic
func.func @attend(%q: tensor<16x4xf32>, %k: tensor<4x32xf32>, %v: tensor<32x8xf32>, %out: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<16x32xf32>
  %scores = linalg.matmul ins(%q, %k : tensor<16x4xf32>, tensor<4x32xf32>) outs(%zeros : tensor<16x32xf32>) -> tensor<16x32xf32>
  %weights = linalg.softmax dimension(1) ins(%scores : tensor<16x32xf32>) outs(%zeros : tensor<16x32xf32>) -> tensor<16x32xf32>
  %result = linalg.matmul ins(%weights, %v : tensor<16x32xf32>, tensor<32x8xf32>) outs(%out : tensor<16x8xf32>) -> tensor<16x8xf32>
  return %result : tensor<16x8xf32>
}
