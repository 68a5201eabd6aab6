// Products of tiles and of batches, and those that state their maps. The values are those of MLIR on a CPU.

// GIVES: 166, 165, 138, 4
func.func private @mmt4d() -> tensor<1x2x1x2xi32> {
  %a = arith.constant dense<[[[[-5, 9]], [[-7, -1]]]]> : tensor<1x2x1x2xi32>
  %b = arith.constant dense<[[[[-6, 6], [5, 6]], [[3, -3], [-6, 6]]], [[[-9, 3], [4, -9]], [[5, -1], [-2, 9]]]]>
    : tensor<2x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x1x2xi32>
  %result = linalg.mmt4d
    ins(%a, %b : tensor<1x2x1x2xi32>, tensor<2x2x2x2xi32>) outs(%start : tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32>
  return %result : tensor<1x2x1x2xi32>
}

// GIVES: 95, 35, 69, 155, 37, 85, -50, 46
func.func private @batch_mmt4d() -> tensor<2x1x2x1x2xi32> {
  %a = arith.constant dense<[[[[[-6, 1]], [[-9, -9]]]], [[[[-9, 8]], [[-9, 3]]]]]> : tensor<2x1x2x1x2xi32>
  %b = arith.constant dense<[[[[[-3, 4], [-9, 7]], [[-2, 5], [6, 8]]], [[[-2, 2], [-2, -2]], [[5, 0], [-9, 4]]]], [[[[8, -6], [-4, 0]], [[-6, 1], [7, 4]]], [[[7, -3], [0, 0]], [[9, 6], [7, 3]]]]]>
    : tensor<2x2x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<2x1x2x1x2xi32>
  %result = linalg.batch_mmt4d
    ins(%a, %b : tensor<2x1x2x1x2xi32>, tensor<2x2x2x2x2xi32>) outs(%start : tensor<2x1x2x1x2xi32>) -> tensor<2x1x2x1x2xi32>
  return %result : tensor<2x1x2x1x2xi32>
}

// GIVES: 201, 94, 56, 224
func.func private @batch_reduce_matmul() -> tensor<2x2xi32> {
  %a = arith.constant dense<[[[9, -8, 6], [-2, 3, 4]], [[-4, 2, 8], [2, -7, 5]]]> : tensor<2x2x3xi32>
  %b = arith.constant dense<[[[7, -6], [-4, 7], [3, 2]], [[6, -9], [6, -8], [0, 9]]]> : tensor<2x3x2xi32>
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.batch_reduce_matmul
    ins(%a, %b : tensor<2x2x3xi32>, tensor<2x3x2xi32>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

// GIVES: 87, 69, 201, 126
func.func private @contract() -> tensor<2x2xi32> {
  %a = arith.constant dense<[[9, 3], [-4, -4], [7, -2]]> : tensor<3x2xi8>
  %b = arith.constant dense<[[-9, -3, 8], [8, -2, 3]]> : tensor<2x3xi8>
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (n, m)>]
    ins(%a, %b : tensor<3x2xi8>, tensor<2x3xi8>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

// GIVES: 2419, 677, 2419, 677
func.func private @unsigned_repeated_matmul() -> tensor<2x2xi32> {
  %a = arith.constant dense<[7, 2, 9]> : tensor<3xi8>
  %b = arith.constant dense<[[2, 5, -1], [8, -9, 3]]> : tensor<2x3xi8>
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    {cast = #linalg.type_fn<cast_unsigned>}
    ins(%a, %b : tensor<3xi8>, tensor<2x3xi8>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

func.func @main() -> (
  tensor<1x2x1x2xi32>,
  tensor<2x1x2x1x2xi32>,
  tensor<2x2xi32>,
  tensor<2x2xi32>,
  tensor<2x2xi32>
) {
  %0 = call @mmt4d() : () -> tensor<1x2x1x2xi32>
  %1 = call @batch_mmt4d() : () -> tensor<2x1x2x1x2xi32>
  %2 = call @batch_reduce_matmul() : () -> tensor<2x2xi32>
  %3 = call @contract() : () -> tensor<2x2xi32>
  %4 = call @unsigned_repeated_matmul() : () -> tensor<2x2xi32>
  return %0, %1, %2, %3, %4 :
    tensor<1x2x1x2xi32>,
    tensor<2x1x2x1x2xi32>,
    tensor<2x2xi32>,
    tensor<2x2xi32>,
    tensor<2x2xi32>
}
