// Softmax, alone and in attention.

// The second row would overflow `exp`.
// NEAR: 0.996621, 0.000908801, 0.00247038, 0.00406011, 0.00246258, 0.993477
func.func private @softmax() -> tensor<2x3xf32> {
  %x = arith.constant dense<[[3.0, -4.0, -3.0], [997.5, 997.0, 1003.0]]> : tensor<2x3xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<2x3xf32>) outs(%x : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// NEAR: 0.90876, 0.643314, 0.0166445, 0.0528064, 0.0745956, 0.30388, 0.348207, 0.253716, 0.0776956
// NEAR: 0.0566117, 0.574097, 0.689672
func.func private @dynamic_softmax() -> tensor<?x?x?xf32> {
  %x_static = arith.constant dense<[[[1.75, 0.5], [-2.25, -2.0], [-0.75, -0.25]], [[0.5, 0.0], [-1.0, -1.5], [1.0, 1.0]]]>
    : tensor<2x3x2xf32>
  %x = tensor.cast %x_static : tensor<2x3x2xf32> to tensor<?x?x?xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x?x?xf32>) outs(%x : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}

// A sum in f16 would stop at 2048.
// NEAR: 1
func.func private @softmax_of_halves() -> tensor<1xf32> {
  %x = arith.constant dense<1.0> : tensor<4096xf16>
  %y = linalg.softmax dimension(0) ins(%x : tensor<4096xf16>) outs(%x : tensor<4096xf16>) -> tensor<4096xf16>
  %first = tensor.extract_slice %y[0] [1] [1] : tensor<4096xf16> to tensor<1xf16>
  %wide = arith.extf %first : tensor<1xf16> to tensor<1xf32>
  %count = arith.constant dense<4096.0> : tensor<1xf32>
  %sum = arith.mulf %wide, %count : tensor<1xf32>
  return %sum : tensor<1xf32>
}

// NEAR: 3.70326, -6.51091, -1.77385, -0.150688
func.func private @attention() -> tensor<2x2x1xf32> {
  %query = arith.constant dense<[[[-2.25, -1.75, -0.25], [-0.5, 1.75, 0.0]], [[-0.5, -0.25, 0.75], [0.5, -1.5, 1.25]]]>
    : tensor<2x2x3xf32>
  %key = arith.constant dense<[[[1.25, 2.25, 1.25], [-1.0, -0.75, 0.75], [0.75, 1.0, 1.75], [-1.0, 2.0, -2.25]], [[-2.0, 2.25, 2.0], [-1.0, -1.75, -1.0], [-2.25, 1.75, 0.75], [0.5, -1.25, -0.25]]]>
    : tensor<2x4x3xf32>
  %value = arith.constant dense<[[[-6.0], [5.0], [0.0], [-9.0]], [[-5.0], [4.0], [0.0], [-2.0]]]>
    : tensor<2x4x1xf32>
  %start = arith.constant dense<[[[0.0], [0.0]], [[0.0], [0.0]]]> : tensor<2x2x1xf32>
  %y = tm_tensor.attention ins(%query, %key, %value
    : tensor<2x2x3xf32>, tensor<2x4x3xf32>, tensor<2x4x1xf32>)
    outs(%start : tensor<2x2x1xf32>) -> tensor<2x2x1xf32>
  return %y : tensor<2x2x1xf32>
}

// The third query has no key left.
// NEAR: -5.84022, -1.1555, 0, -5.36797
func.func private @masked_attention() -> tensor<2x2x1xf32> {
  %query = arith.constant dense<[[[-0.5, -2.0, 0.5], [1.75, 0.75, -0.5]], [[2.0, 0.0, -0.5], [-1.75, -1.25, 1.0]]]>
    : tensor<2x2x3xf32>
  %key = arith.constant dense<[[[1.5, -1.0, 0.5], [1.75, -1.75, -1.0], [0.0, 0.25, -0.5], [-0.5, -1.75, 0.5]], [[2.0, -1.5, 1.5], [-1.5, -2.25, 1.25], [-1.5, 1.25, -0.75], [0.25, 2.0, 2.0]]]>
    : tensor<2x4x3xf32>
  %value = arith.constant dense<[[[0.0], [-6.0], [-5.0], [7.0]], [[2.0], [-6.0], [7.0], [9.0]]]>
    : tensor<2x4x1xf32>
  %mask = arith.constant dense<[[[false, true, true, false], [true, false, true, true]], [[false, false, false, false], [true, true, true, true]]]>
    : tensor<2x2x4xi1>
  %start = arith.constant dense<[[[0.0], [0.0]], [[0.0], [0.0]]]> : tensor<2x2x1xf32>
  %y = tm_tensor.attention ins(%query, %key, %value, %mask
    : tensor<2x2x3xf32>, tensor<2x4x3xf32>, tensor<2x4x1xf32>, tensor<2x2x4xi1>)
    outs(%start : tensor<2x2x1xf32>) -> tensor<2x2x1xf32>
  return %y : tensor<2x2x1xf32>
}

// NEAR: -5.9291, -8.34158, 0, -1.3294
func.func private @biased_attention() -> tensor<2x2x1xf32> {
  %query = arith.constant dense<[[[-2.0, 0.75, 1.5], [0.75, -2.0, 0.0]], [[-1.0, 0.25, 0.75], [-1.5, -2.25, 0.0]]]>
    : tensor<2x2x3xf32>
  %key = arith.constant dense<[[[0.5, -1.75, 2.0], [0.0, 2.25, 0.25], [1.0, 1.25, 0.0], [-0.5, 0.75, -2.25]], [[0.5, 0.25, -1.75], [-1.5, -2.25, 1.25], [1.0, -0.5, 2.25], [-0.5, -1.0, 2.0]]]>
    : tensor<2x4x3xf32>
  %value = arith.constant dense<[[[-8.0], [-2.0], [-9.0], [-3.0]], [[4.0], [-3.0], [0.0], [0.0]]]>
    : tensor<2x4x1xf32>
  %mask = arith.constant dense<[[[2.0, 1.0, -2.25, -1.25], [1.25, 0xFF800000, 2.0, 0xFF800000]], [[0xFF800000, 0xFF800000, -1.0, 0xFF800000], [0xFF800000, -0.75, -1.5, 0.5]]]>
    : tensor<2x2x4xf32>
  %start = arith.constant dense<[[[0.0], [0.0]], [[0.0], [0.0]]]> : tensor<2x2x1xf32>
  %y = tm_tensor.attention {scale = 0.25 : f64} ins(%query, %key, %value, %mask
    : tensor<2x2x3xf32>, tensor<2x4x3xf32>, tensor<2x4x1xf32>, tensor<2x2x4xf32>)
    outs(%start : tensor<2x2x1xf32>) -> tensor<2x2x1xf32>
  return %y : tensor<2x2x1xf32>
}

// NEAR: -1.31553, -7.64831, 5.07353, 3.78149
func.func private @dynamic_attention() -> tensor<?x?x?xf32> {
  %query_static = arith.constant dense<[[[-2.0, -2.0, -1.0], [0.25, -2.0, 2.0]], [[1.75, 0.25, 1.0], [1.25, -2.25, 2.0]]]>
    : tensor<2x2x3xf32>
  %query = tensor.cast %query_static : tensor<2x2x3xf32> to tensor<?x?x?xf32>
  %key_static = arith.constant dense<[[[-2.25, 1.75, 1.5], [1.25, -1.75, 1.5], [2.25, 1.5, 1.0], [-1.25, 0.25, 0.0]], [[1.75, -0.75, -0.5], [-1.25, 0.0, 0.25], [-0.25, -0.75, 0.25], [0.5, -1.5, 0.5]]]>
    : tensor<2x4x3xf32>
  %key = tensor.cast %key_static : tensor<2x4x3xf32> to tensor<?x?x?xf32>
  %value_static = arith.constant dense<[[[4.0], [-8.0], [2.0], [-1.0]], [[8.0], [-2.0], [-4.0], [4.0]]]>
    : tensor<2x4x1xf32>
  %value = tensor.cast %value_static : tensor<2x4x1xf32> to tensor<?x?x?xf32>
  %start_static = arith.constant dense<[[[0.0], [0.0]], [[0.0], [0.0]]]> : tensor<2x2x1xf32>
  %start = tensor.cast %start_static : tensor<2x2x1xf32> to tensor<?x?x?xf32>
  %y = tm_tensor.attention ins(%query, %key, %value
    : tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>)
    outs(%start : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}

func.func @main() -> (
  tensor<2x3xf32>,
  tensor<?x?x?xf32>,
  tensor<1xf32>,
  tensor<2x2x1xf32>,
  tensor<2x2x1xf32>,
  tensor<2x2x1xf32>,
  tensor<?x?x?xf32>
) {
  %0 = call @softmax() : () -> tensor<2x3xf32>
  %1 = call @dynamic_softmax() : () -> tensor<?x?x?xf32>
  %2 = call @softmax_of_halves() : () -> tensor<1xf32>
  %3 = call @attention() : () -> tensor<2x2x1xf32>
  %4 = call @masked_attention() : () -> tensor<2x2x1xf32>
  %5 = call @biased_attention() : () -> tensor<2x2x1xf32>
  %6 = call @dynamic_attention() : () -> tensor<?x?x?xf32>
  return %0, %1, %2, %3, %4, %5, %6 :
    tensor<2x3xf32>,
    tensor<?x?x?xf32>,
    tensor<1xf32>,
    tensor<2x2x1xf32>,
    tensor<2x2x1xf32>,
    tensor<2x2x1xf32>,
    tensor<?x?x?xf32>
}
