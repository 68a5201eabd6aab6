// No tensor and no linalg op is left.
// RUN: spirel opt %s --spirel-bufferize | FileCheck %s

// CHECK: func.func @double(%{{.*}}: memref<4xf32
// CHECK-NOT: tensor
// CHECK: arith.addf
// CHECK-NOT: linalg
func.func @double(%x: tensor<4xf32>) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %y = linalg.add ins(%x, %x : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
