// Products of tiles and of batches, and those that state their maps. The values are those of MLIR on a CPU.

// GIVES: 15, 157, 121, 115
func.func private @contract() -> tensor<2x2xi32> {
  %a = arith.constant dense<[[-5, 9], [-7, -1], [-6, 6]]> : tensor<3x2xi8>
  %b = arith.constant dense<[[5, 6, 3], [-3, -6, 6]]> : tensor<2x3xi8>
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (n, m)>]
    ins(%a, %b : tensor<3x2xi8>, tensor<2x3xi8>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

// GIVES: 62144, 63865, 62144, 63865
func.func private @unsigned_repeated_matmul() -> tensor<2x2xi32> {
  %a = arith.constant dense<[-9, 3, 4]> : tensor<3xi8>
  %b = arith.constant dense<[[-9, 5, -1], [-2, 9, -6]]> : tensor<2x3xi8>
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    {cast = #linalg.type_fn<cast_unsigned>}
    ins(%a, %b : tensor<3xi8>, tensor<2x3xi8>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

func.func @main() -> (
  tensor<2x2xi32>,
  tensor<2x2xi32>
) {
  %0 = call @contract() : () -> tensor<2x2xi32>
  %1 = call @unsigned_repeated_matmul() : () -> tensor<2x2xi32>
  return %0, %1 :
    tensor<2x2xi32>,
    tensor<2x2xi32>
}
