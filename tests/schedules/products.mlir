// Products whose sizes are no multiples of a tile or of a round, with and without a transposed factor.
// ARGS: 70x50 50x67 67x50 70x67
func.func @main(%a: tensor<70x50xf32>, %b: tensor<50x67xf32>, %bt: tensor<67x50xf32>, %c: tensor<70x67xf32>)
    -> (tensor<70x67xf32>, tensor<70x67xf32>) {
  %plain = linalg.matmul ins(%a, %b : tensor<70x50xf32>, tensor<50x67xf32>)
      outs(%c : tensor<70x67xf32>) -> tensor<70x67xf32>
  %transposed = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
        affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %bt : tensor<70x50xf32>, tensor<67x50xf32>) outs(%c : tensor<70x67xf32>) -> tensor<70x67xf32>
  %bounded = math.tanh %transposed : tensor<70x67xf32>
  return %plain, %bounded : tensor<70x67xf32>, tensor<70x67xf32>
}
