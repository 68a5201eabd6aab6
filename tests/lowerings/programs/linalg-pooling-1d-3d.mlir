// Poolings in one and in three dimensions. The values are those of MLIR on a CPU.

// GIVES: 116, 98, 86, 107
func.func private @pooling_nwc_sum() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[7, -6], [9, 4], [-7, 2], [-7, 5]]]> : tensor<1x4x2xi32>
  %b = arith.constant dense<0> : tensor<2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2xi32>
  %result = linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x4x2xi32>, tensor<2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 7, -4, -1, 3
func.func private @pooling_nwc_max() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[-9, -4], [7, -4], [-7, 3], [-1, 0]]]> : tensor<1x4x2xi32>
  %b = arith.constant dense<0> : tensor<2xi32>
  %start = arith.constant dense<-100> : tensor<1x2x2xi32>
  %result = linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x4x2xi32>, tensor<2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: -3, -2, -7, -7
func.func private @pooling_nwc_min() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[-3, 7], [-3, -2], [1, -1], [-7, -7]]]> : tensor<1x4x2xi32>
  %b = arith.constant dense<0> : tensor<2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2xi32>
  %result = linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x4x2xi32>, tensor<2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 7, 7, -4, -8
func.func private @pooling_nwc_max_unsigned() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[7, 2], [5, 7], [8, -8], [-4, 0]]]> : tensor<1x4x2xi32>
  %b = arith.constant dense<0> : tensor<2xi32>
  %start = arith.constant dense<0> : tensor<1x2x2xi32>
  %result = linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x4x2xi32>, tensor<2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 2, -2, 3, 8
func.func private @pooling_nwc_min_unsigned() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[8, -1], [2, -2], [3, 8], [3, -4]]]> : tensor<1x4x2xi32>
  %b = arith.constant dense<0> : tensor<2xi32>
  %start = arith.constant dense<-1> : tensor<1x2x2xi32>
  %result = linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x4x2xi32>, tensor<2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 105, 99, 97, 94
func.func private @pooling_ncw_sum() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[6, -1, 1, -2], [-1, -2, -9, 3]]]> : tensor<1x2x4xi32>
  %b = arith.constant dense<0> : tensor<2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2xi32>
  %result = linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x2x4xi32>, tensor<2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 4, -1, -3, 9
func.func private @pooling_ncw_max() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[1, 4, -2, -1], [-3, -7, -4, 9]]]> : tensor<1x2x4xi32>
  %b = arith.constant dense<0> : tensor<2xi32>
  %start = arith.constant dense<-100> : tensor<1x2x2xi32>
  %result = linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x2x4xi32>, tensor<2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 94, 99, 110, 97
func.func private @pooling_ndhwc_sum() -> tensor<1x1x1x2x2xi32> {
  %a = arith.constant dense<[[[[[5, 9], [-5, -1], [5, 7], [-4, -5]]], [[[-5, 5], [2, 0], [3, -2], [-6, -3]]], [[[0, -7], [-6, -2], [3, 1], [6, -6]]]]]>
    : tensor<1x3x1x4x2xi32>
  %b = arith.constant dense<0> : tensor<2x1x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x1x2x2xi32>
  %result = linalg.pooling_ndhwc_sum {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b : tensor<1x3x1x4x2xi32>, tensor<2x1x2xi32>) outs(%start : tensor<1x1x1x2x2xi32>) -> tensor<1x1x1x2x2xi32>
  return %result : tensor<1x1x1x2x2xi32>
}

// GIVES: 5, 6, 6, 7
func.func private @pooling_ndhwc_max() -> tensor<1x1x1x2x2xi32> {
  %a = arith.constant dense<[[[[[-4, -8], [-8, -9], [-3, -8], [6, 7]]], [[[5, 1], [-1, -6], [-4, -6], [-2, 3]]], [[[-2, 6], [5, 3], [-4, -2], [-2, 0]]]]]>
    : tensor<1x3x1x4x2xi32>
  %b = arith.constant dense<0> : tensor<2x1x2xi32>
  %start = arith.constant dense<-100> : tensor<1x1x1x2x2xi32>
  %result = linalg.pooling_ndhwc_max {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b : tensor<1x3x1x4x2xi32>, tensor<2x1x2xi32>) outs(%start : tensor<1x1x1x2x2xi32>) -> tensor<1x1x1x2x2xi32>
  return %result : tensor<1x1x1x2x2xi32>
}

// GIVES: 3, 1, -3, -4
func.func private @pooling_ndhwc_min() -> tensor<1x1x1x2x2xi32> {
  %a = arith.constant dense<[[[[[5, 8], [9, 3], [-3, 5], [-1, 1]]], [[[6, 9], [-6, -3], [-7, -8], [-9, -9]]], [[[6, 1], [3, 9], [0, -3], [3, -4]]]]]>
    : tensor<1x3x1x4x2xi32>
  %b = arith.constant dense<0> : tensor<2x1x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x1x2x2xi32>
  %result = linalg.pooling_ndhwc_min {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b : tensor<1x3x1x4x2xi32>, tensor<2x1x2xi32>) outs(%start : tensor<1x1x1x2x2xi32>) -> tensor<1x1x1x2x2xi32>
  return %result : tensor<1x1x1x2x2xi32>
}

func.func @main() -> (
  tensor<1x2x2xi32>,
  tensor<1x2x2xi32>,
  tensor<1x2x2xi32>,
  tensor<1x2x2xi32>,
  tensor<1x2x2xi32>,
  tensor<1x2x2xi32>,
  tensor<1x2x2xi32>,
  tensor<1x1x1x2x2xi32>,
  tensor<1x1x1x2x2xi32>,
  tensor<1x1x1x2x2xi32>
) {
  %0 = call @pooling_nwc_sum() : () -> tensor<1x2x2xi32>
  %1 = call @pooling_nwc_max() : () -> tensor<1x2x2xi32>
  %2 = call @pooling_nwc_min() : () -> tensor<1x2x2xi32>
  %3 = call @pooling_nwc_max_unsigned() : () -> tensor<1x2x2xi32>
  %4 = call @pooling_nwc_min_unsigned() : () -> tensor<1x2x2xi32>
  %5 = call @pooling_ncw_sum() : () -> tensor<1x2x2xi32>
  %6 = call @pooling_ncw_max() : () -> tensor<1x2x2xi32>
  %7 = call @pooling_ndhwc_sum() : () -> tensor<1x1x1x2x2xi32>
  %8 = call @pooling_ndhwc_max() : () -> tensor<1x1x1x2x2xi32>
  %9 = call @pooling_ndhwc_min() : () -> tensor<1x1x1x2x2xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 :
    tensor<1x2x2xi32>,
    tensor<1x2x2xi32>,
    tensor<1x2x2xi32>,
    tensor<1x2x2xi32>,
    tensor<1x2x2xi32>,
    tensor<1x2x2xi32>,
    tensor<1x2x2xi32>,
    tensor<1x1x1x2x2xi32>,
    tensor<1x1x1x2x2xi32>,
    tensor<1x1x1x2x2xi32>
}
