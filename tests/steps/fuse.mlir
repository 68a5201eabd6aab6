// What is not worth storing goes into the region of what is.
// RUN: spirel opt %s --spirel-fuse | FileCheck %s

#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// The transpose, the fill and the activation all join the product.
// CHECK: func.func @layer
// CHECK-NOT: linalg.{{transpose|fill|matmul }}
// CHECK: linalg.generic
// CHECK: %[[I:.*]] = linalg.index 0
// CHECK: %[[J:.*]] = linalg.index 1
// CHECK: scf.for %[[K:[a-z0-9]*]] =
// CHECK: tensor.extract %arg0[%[[I]], %[[K]]]
// CHECK: tensor.extract %arg1[%[[J]], %[[K]]]
// CHECK: spirel.unordered
// CHECK: math.tanh
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @layer(%x: tensor<8x16xf32>, %weights: tensor<4x16xf32>) -> tensor<8x4xf32> {
  %zero = arith.constant 0.0 : f32
  %tall = tensor.empty() : tensor<16x4xf32>
  %w = linalg.transpose ins(%weights : tensor<4x16xf32>) outs(%tall : tensor<16x4xf32>) permutation = [1, 0]
  %empty = tensor.empty() : tensor<8x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x4xf32>) -> tensor<8x4xf32>
  %y = linalg.matmul ins(%x, %w : tensor<8x16xf32>, tensor<16x4xf32>) outs(%zeros : tensor<8x4xf32>) -> tensor<8x4xf32>
  %z = math.tanh %y : tensor<8x4xf32>
  return %z : tensor<8x4xf32>
}

// A product reads each element of a factor many times, so the factor is stored.
// CHECK: func.func @computed_factor
// CHECK: math.exp
// CHECK: linalg.generic
// CHECK: scf.for
func.func @computed_factor(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %e = math.exp %x : tensor<8x8xf32>
  %y = linalg.matmul ins(%e, %x : tensor<8x8xf32>, tensor<8x8xf32>) outs(%x : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// A reduction of each row joins the op that needs it, whatever the sizes.
// CHECK: func.func @normalize
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @normalize(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %e = math.exp %x : tensor<?x?xf32>
  %rows = tensor.dim %e, %c0 : tensor<?x?xf32>
  %zeros = tensor.splat %zero[%rows] : tensor<?xf32>
  %sums = linalg.reduce { arith.addf } ins(%e : tensor<?x?xf32>) outs(%zeros : tensor<?xf32>) dimensions = [1]
  %y = linalg.generic {indexing_maps = [#each, #row, #each], iterator_types = ["parallel", "parallel"]}
      ins(%e, %sums : tensor<?x?xf32>, tensor<?xf32>) outs(%x : tensor<?x?xf32>) {
  ^bb0(%element: f32, %sum: f32, %unused: f32):
    %share = arith.divf %element, %sum : f32
    linalg.yield %share : f32
  } -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
