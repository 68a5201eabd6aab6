// Poolings, whose second input only gives the shape of a window.

// GIVES: 7, 1, 9, -3
func.func private @pooling_nchw_max() -> tensor<1x2x1x2xi32> {
  %a = arith.constant dense<[[[[-3, -1, 1, -1], [0, 1, 2, -4], [-7, 7, -1, -5]], [[9, 1, -3, -6], [-9, 2, 2, 8], [9, 7, -8, -7]]]]>
    : tensor<1x2x3x4xi32>
  %b = arith.constant dense<[[0, 0], [0, 0]]> : tensor<2x2xi32>
  %start = arith.constant dense<-100> : tensor<1x2x1x2xi32>
  %result = linalg.pooling_nchw_max {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x3x4xi32>, tensor<2x2xi32>) outs(%start : tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32>
  return %result : tensor<1x2x1x2xi32>
}

// GIVES: 109, 106, 103, 102
func.func private @pooling_nchw_sum() -> tensor<1x2x1x2xi32> {
  %a = arith.constant dense<[[[[2, 2, -6, 7], [8, -6, 3, -2], [1, 4, 0, 5]], [[-4, -1, -7, 3], [-2, 3, 9, -3], [5, 3, 5, 1]]]]>
    : tensor<1x2x3x4xi32>
  %b = arith.constant dense<[[0, 0], [0, 0]]> : tensor<2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x1x2xi32>
  %result = linalg.pooling_nchw_sum {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x3x4xi32>, tensor<2x2xi32>) outs(%start : tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32>
  return %result : tensor<1x2x1x2xi32>
}

// GIVES: -2, 9, 7, -1
func.func private @pooling_nhwc_max() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-4, 4], [-3, 0], [1, -3], [0, -1]], [[-4, 8], [8, -6], [-3, -7], [-6, -9]], [[-2, 7], [-6, 9], [7, -5], [-9, -4]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[0, 0], [0, 0]]> : tensor<2x2xi32>
  %start = arith.constant dense<-100> : tensor<1x1x2x2xi32>
  %result = linalg.pooling_nhwc_max {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2xi32>) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: -4, -6, -9, 0
func.func private @pooling_nhwc_min() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-1, -6], [3, 2], [5, 0], [1, 6]], [[2, -6], [7, 7], [1, -1], [3, 6]], [[5, 6], [-4, 8], [-9, 0], [-1, 2]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[0, 0], [0, 0]]> : tensor<2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.pooling_nhwc_min {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2xi32>) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: 110, 81, 84, 123
func.func private @pooling_nhwc_sum() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[3, 1], [-8, -6], [0, 0], [-6, 8]], [[-7, 8], [2, -9], [-2, 3], [-6, -3]], [[7, -7], [8, -7], [-1, 6], [-9, 9]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[0, 0], [0, 0]]> : tensor<2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.pooling_nhwc_sum {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2xi32>) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: -8, -2, -2, 6
func.func private @pooling_nhwc_max_unsigned() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[2, 0], [4, -2], [5, 0], [-7, 6]], [[7, 5], [4, -8], [-8, -5], [-3, 7]], [[-8, 0], [9, 3], [5, 5], [-2, 3]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[0, 0], [0, 0]]> : tensor<2x2xi32>
  %start = arith.constant dense<0> : tensor<1x1x2x2xi32>
  %result = linalg.pooling_nhwc_max_unsigned {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2xi32>) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: 6, 1, 4, 100
func.func private @pooling_nhwc_min_unsigned() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-7, 4], [-5, 1], [4, -5], [7, -6]], [[3, 9], [4, -9], [3, 4], [-7, 7]], [[8, -5], [6, -9], [4, -2], [-7, -3]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[0, 0], [0, 0]]> : tensor<2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.pooling_nhwc_min_unsigned {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2xi32>) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

func.func @main() -> (
    tensor<1x2x1x2xi32>, tensor<1x2x1x2xi32>, tensor<1x1x2x2xi32>, tensor<1x1x2x2xi32>,
    tensor<1x1x2x2xi32>, tensor<1x1x2x2xi32>, tensor<1x1x2x2xi32>) {
  %pooling_nchw_max = call @pooling_nchw_max() : () -> tensor<1x2x1x2xi32>
  %pooling_nchw_sum = call @pooling_nchw_sum() : () -> tensor<1x2x1x2xi32>
  %pooling_nhwc_max = call @pooling_nhwc_max() : () -> tensor<1x1x2x2xi32>
  %pooling_nhwc_min = call @pooling_nhwc_min() : () -> tensor<1x1x2x2xi32>
  %pooling_nhwc_sum = call @pooling_nhwc_sum() : () -> tensor<1x1x2x2xi32>
  %pooling_nhwc_max_unsigned = call @pooling_nhwc_max_unsigned() : () -> tensor<1x1x2x2xi32>
  %pooling_nhwc_min_unsigned = call @pooling_nhwc_min_unsigned() : () -> tensor<1x1x2x2xi32>
  return
    %pooling_nchw_max, %pooling_nchw_sum, %pooling_nhwc_max, %pooling_nhwc_min,
    %pooling_nhwc_sum, %pooling_nhwc_max_unsigned, %pooling_nhwc_min_unsigned :
    tensor<1x2x1x2xi32>, tensor<1x2x1x2xi32>, tensor<1x1x2x2xi32>, tensor<1x1x2x2xi32>,
    tensor<1x1x2x2xi32>, tensor<1x1x2x2xi32>, tensor<1x1x2x2xi32>
}
