// Convolutions in three dimensions, in groups, and of each channel alone. The values are those of MLIR on a CPU.

// GIVES: 171, 80
func.func private @conv_3d() -> tensor<1x1x2xi32> {
  %a = arith.constant dense<[[[7, 2, 9], [2, 5, -1]], [[8, -9, 3], [7, -5, 7]]]> : tensor<2x2x3xi32>
  %b = arith.constant dense<[[[8, -3], [4, -8]], [[6, 2], [9, 8]]]> : tensor<2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x2xi32>
  %result = linalg.conv_3d
    ins(%a, %b : tensor<2x2x3xi32>, tensor<2x2x2xi32>) outs(%start : tensor<1x1x2xi32>) -> tensor<1x1x2xi32>
  return %result : tensor<1x1x2xi32>
}

// GIVES: 43, 61, 136, 61, 125, 120, 49, 40
func.func private @conv_2d_ngchw_fgchw() -> tensor<1x2x2x1x2xi32> {
  %a = arith.constant dense<[[[[[6, -5, 9, 8]]], [[[-6, 1, -8, 4]]]]]> : tensor<1x2x1x1x4xi32>
  %b = arith.constant dense<[[[[[-7, 3]]], [[[-5, -5]]]], [[[[1, -6]]], [[[9, 3]]]]]>
    : tensor<2x2x1x1x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2x1x2xi32>
  %result = linalg.conv_2d_ngchw_fgchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x1x1x4xi32>, tensor<2x2x1x1x2xi32>) outs(%start : tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32>
  return %result : tensor<1x2x2x1x2xi32>
}

// GIVES: 172, -4, 147, 62, 91, 178, 63, 126
func.func private @conv_2d_nhwgc_gfhwc() -> tensor<1x1x2x2x2xi32> {
  %a = arith.constant dense<[[[[[-7], [9]], [[8], [-2]], [[9], [-7]], [[-1], [2]]]]]>
    : tensor<1x1x4x2x1xi32>
  %b = arith.constant dense<[[[[[0], [9]]], [[[8], [-6]]]], [[[[5], [-1]]], [[[-6], [-8]]]]]>
    : tensor<2x2x1x2x1xi32>
  %start = arith.constant dense<100> : tensor<1x1x2x2x2xi32>
  %result = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x1x4x2x1xi32>, tensor<2x2x1x2x1xi32>) outs(%start : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %result : tensor<1x1x2x2x2xi32>
}

// GIVES: 140, 112, 115, 196
func.func private @conv_3d_ndhwc_dhwcf() -> tensor<1x1x1x2x2xi32> {
  %a = arith.constant dense<[[[[[-4, -6], [4, 3], [8, 0], [8, -1]]], [[[6, 1], [-6, -3], [1, -8], [-9, -9]]], [[[0, 1], [5, 3], [1, 3], [-7, -7]]]]]>
    : tensor<1x3x1x4x2xi32>
  %b = arith.constant dense<[[[[[1, 5], [-6, -1]], [[-3, 8], [6, 2]]]], [[[[-1, -4], [8, -3]], [[0, -3], [-2, 2]]]]]>
    : tensor<2x1x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x1x2x2xi32>
  %result = linalg.conv_3d_ndhwc_dhwcf {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b : tensor<1x3x1x4x2xi32>, tensor<2x1x2x2x2xi32>) outs(%start : tensor<1x1x1x2x2xi32>) -> tensor<1x1x1x2x2xi32>
  return %result : tensor<1x1x1x2x2xi32>
}

// GIVES: 148, 104, 153, -13
func.func private @conv_3d_ncdhw_fcdhw() -> tensor<1x2x1x1x2xi32> {
  %a = arith.constant dense<[[[[[7, 1, -7, 7]], [[-4, -4, -5, -5]], [[1, 0, -6, 7]]], [[[0, -5, -3, -5]], [[8, -8, 1, 8]], [[-3, -4, 0, 4]]]]]>
    : tensor<1x2x3x1x4xi32>
  %b = arith.constant dense<[[[[[8, -4]], [[-8, -2]]], [[[-1, -7]], [[5, 4]]]], [[[[8, -1]], [[8, 5]]], [[[8, 5]], [[-9, 3]]]]]>
    : tensor<2x2x2x1x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x1x1x2xi32>
  %result = linalg.conv_3d_ncdhw_fcdhw {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b : tensor<1x2x3x1x4xi32>, tensor<2x2x2x1x2xi32>) outs(%start : tensor<1x2x1x1x2xi32>) -> tensor<1x2x1x1x2xi32>
  return %result : tensor<1x2x1x1x2xi32>
}

// GIVES: 83, 62, 253, 153
func.func private @depthwise_conv_1d_nwc_wc() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[1, -4], [-1, 6], [-9, 4], [9, -9]]]> : tensor<1x4x2xi32>
  %b = arith.constant dense<[[-8, 2], [9, -5]]> : tensor<2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2xi32>
  %result = linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x4x2xi32>, tensor<2x2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 99, 127, 120, 100
func.func private @depthwise_conv_1d_ncw_cw() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[9, -5, -5, -1], [-1, 3, 9, 3]]]> : tensor<1x2x4xi32>
  %b = arith.constant dense<[[-4, -7], [-2, 6]]> : tensor<2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2xi32>
  %result = linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x2x4xi32>, tensor<2x2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 119, 53, 84, 107, 99, 140, 114, 92
func.func private @depthwise_conv_1d_nwc_wcm() -> tensor<1x2x2x2xi32> {
  %a = arith.constant dense<[[[-9, -4], [7, 1], [7, 5], [-2, -2]]]> : tensor<1x4x2xi32>
  %b = arith.constant dense<[[[1, 6], [6, -2]], [[4, 1], [8, -1]]]> : tensor<2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2x2xi32>
  %result = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x4x2xi32>, tensor<2x2x2xi32>) outs(%start : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %result : tensor<1x2x2x2xi32>
}

// GIVES: 120, 55, 142, 103
func.func private @depthwise_conv_3d_ndhwc_dhwc() -> tensor<1x1x1x2x2xi32> {
  %a = arith.constant dense<[[[[[-1, -3], [-4, 0], [-5, 8], [-3, -1]]], [[[0, 9], [-1, 5], [-4, 8], [2, 6]]], [[[4, -6], [-3, 9], [3, -3], [0, -6]]]]]>
    : tensor<1x3x1x4x2xi32>
  %b = arith.constant dense<[[[[-9, -6], [9, -9]]], [[[8, 0], [-5, -7]]]]> : tensor<2x1x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x1x2x2xi32>
  %result = linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b : tensor<1x3x1x4x2xi32>, tensor<2x1x2x2xi32>) outs(%start : tensor<1x1x1x2x2xi32>) -> tensor<1x1x1x2x2xi32>
  return %result : tensor<1x1x1x2x2xi32>
}

// GIVES: 74, 213, 65, 149
func.func private @depthwise_conv_3d_ncdhw_cdhw() -> tensor<1x2x1x1x2xi32> {
  %a = arith.constant dense<[[[[[7, 2, 9, 0]], [[4, 7, 2, 7]], [[1, -9, -6, 5]]], [[[5, 2, 0, 8]], [[3, 1, 9, 6]], [[-6, 3, 3, -3]]]]]>
    : tensor<1x2x3x1x4xi32>
  %b = arith.constant dense<[[[[8, -9]], [[-1, 7]]], [[[-3, 5]], [[7, 4]]]]> : tensor<2x2x1x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x1x1x2xi32>
  %result = linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b : tensor<1x2x3x1x4xi32>, tensor<2x2x1x2xi32>) outs(%start : tensor<1x2x1x1x2xi32>) -> tensor<1x2x1x1x2xi32>
  return %result : tensor<1x2x1x1x2xi32>
}

// GIVES: 65, 79, 60, 65, 119, 181, 154, 135
func.func private @depthwise_conv_3d_ndhwc_dhwcm() -> tensor<1x1x1x2x2x2xi32> {
  %a = arith.constant dense<[[[[[0, -4], [5, 7], [-3, 2], [7, -9]]], [[[3, 9], [4, 3], [1, 9], [-7, 6]]], [[[-2, 0], [-9, 4], [-5, 3], [-1, -4]]]]]>
    : tensor<1x3x1x4x2xi32>
  %b = arith.constant dense<[[[[[-7, -9], [2, -1]], [[4, 8], [0, -5]]]], [[[[5, -1], [6, -4]], [[5, 7], [-8, -1]]]]]>
    : tensor<2x1x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x1x2x2x2xi32>
  %result = linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b : tensor<1x3x1x4x2xi32>, tensor<2x1x2x2x2xi32>) outs(%start : tensor<1x1x1x2x2x2xi32>) -> tensor<1x1x1x2x2x2xi32>
  return %result : tensor<1x1x1x2x2x2xi32>
}

func.func @main() -> (
  tensor<1x1x2xi32>,
  tensor<1x2x2x1x2xi32>,
  tensor<1x1x2x2x2xi32>,
  tensor<1x1x1x2x2xi32>,
  tensor<1x2x1x1x2xi32>,
  tensor<1x2x2xi32>,
  tensor<1x2x2xi32>,
  tensor<1x2x2x2xi32>,
  tensor<1x1x1x2x2xi32>,
  tensor<1x2x1x1x2xi32>,
  tensor<1x1x1x2x2x2xi32>
) {
  %0 = call @conv_3d() : () -> tensor<1x1x2xi32>
  %1 = call @conv_2d_ngchw_fgchw() : () -> tensor<1x2x2x1x2xi32>
  %2 = call @conv_2d_nhwgc_gfhwc() : () -> tensor<1x1x2x2x2xi32>
  %3 = call @conv_3d_ndhwc_dhwcf() : () -> tensor<1x1x1x2x2xi32>
  %4 = call @conv_3d_ncdhw_fcdhw() : () -> tensor<1x2x1x1x2xi32>
  %5 = call @depthwise_conv_1d_nwc_wc() : () -> tensor<1x2x2xi32>
  %6 = call @depthwise_conv_1d_ncw_cw() : () -> tensor<1x2x2xi32>
  %7 = call @depthwise_conv_1d_nwc_wcm() : () -> tensor<1x2x2x2xi32>
  %8 = call @depthwise_conv_3d_ndhwc_dhwc() : () -> tensor<1x1x1x2x2xi32>
  %9 = call @depthwise_conv_3d_ncdhw_cdhw() : () -> tensor<1x2x1x1x2xi32>
  %10 = call @depthwise_conv_3d_ndhwc_dhwcm() : () -> tensor<1x1x1x2x2x2xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 :
    tensor<1x1x2xi32>,
    tensor<1x2x2x1x2xi32>,
    tensor<1x1x2x2x2xi32>,
    tensor<1x1x1x2x2xi32>,
    tensor<1x2x1x1x2xi32>,
    tensor<1x2x2xi32>,
    tensor<1x2x2xi32>,
    tensor<1x2x2x2xi32>,
    tensor<1x1x1x2x2xi32>,
    tensor<1x2x1x1x2xi32>,
    tensor<1x1x1x2x2x2xi32>
}
