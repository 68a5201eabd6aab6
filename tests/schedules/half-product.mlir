// Halves that are summed as f32 go to cooperative matrices, where a GPU has them.
// ARGS: 70x40xf16 40x67xf16 70x67
func.func @main(%a: tensor<70x40xf16>, %b: tensor<40x67xf16>, %c: tensor<70x67xf32>) -> tensor<70x67xf32> {
  %product = linalg.matmul ins(%a, %b : tensor<70x40xf16>, tensor<40x67xf16>)
      outs(%c : tensor<70x67xf32>) -> tensor<70x67xf32>
  return %product : tensor<70x67xf32>
}
