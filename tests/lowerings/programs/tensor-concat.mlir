// Tensors that are joined, and reshaped to sizes that a tensor holds.

// GIVES: 7, -7, -6, -8, -3, 0
// GIVES: -7, -8, 0
func.func private @concat() -> (tensor<2x?xi32>, tensor<3xi32>) {
  %a = arith.constant dense<[[7], [-8]]> : tensor<2x1xi32>
  %b_static = arith.constant dense<[[-7, -6], [-3, 0]]> : tensor<2x2xi32>
  %b = tensor.cast %b_static : tensor<2x2xi32> to tensor<?x?xi32>
  %joined = tensor.concat dim(1) %a, %b : (tensor<2x1xi32>, tensor<?x?xi32>) -> tensor<2x?xi32>
  %rank = tensor.rank %joined : tensor<2x?xi32>
  %three = arith.constant 3 : index
  %shape = tensor.from_elements %three, %rank : tensor<2xindex>
  %reshaped = tensor.reshape %joined(%shape) : (tensor<2x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %column = tensor.extract_slice %reshaped[0, 1] [3, 1] [1, 1] : tensor<?x?xi32> to tensor<3xi32>
  return %joined, %column : tensor<2x?xi32>, tensor<3xi32>
}

func.func @main() -> (
  tensor<2x?xi32>, tensor<3xi32>
) {
  %0:2 = call @concat() : () -> (tensor<2x?xi32>, tensor<3xi32>)
  return %0#0, %0#1 :
    tensor<2x?xi32>, tensor<3xi32>
}
