// Convolutions in each layout, each added to an output that starts at 100.

// GIVES: 116, 156, 124
func.func private @conv_1d() -> tensor<3xi32> {
  %a = arith.constant dense<[2, 7, 3, -2]> : tensor<4xi32>
  %b = arith.constant dense<[8, 0]> : tensor<2xi32>
  %start = arith.constant dense<100> : tensor<3xi32>
  %result = linalg.conv_1d
    ins(%a, %b : tensor<4xi32>, tensor<2xi32>) outs(%start : tensor<3xi32>) -> tensor<3xi32>
  return %result : tensor<3xi32>
}

// GIVES: 68, 156, 102, 137, 132, 84
func.func private @conv_2d() -> tensor<2x3xi32> {
  %a = arith.constant dense<[[-2, -7, -5, 4], [6, -4, 2, 7], [-7, -4, 0, 1]]> : tensor<3x4xi32>
  %b = arith.constant dense<[[-2, -2], [-7, 2]]> : tensor<2x2xi32>
  %start = arith.constant dense<100> : tensor<2x3xi32>
  %result = linalg.conv_2d
    ins(%a, %b : tensor<3x4xi32>, tensor<2x2xi32>) outs(%start : tensor<2x3xi32>) -> tensor<2x3xi32>
  return %result : tensor<2x3xi32>
}

// GIVES: 38, 68, 216, 201
func.func private @conv_1d_ncw_fcw() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[8, -6, 6, -6], [-9, 5, -6, 5]]]> : tensor<1x2x4xi32>
  %b = arith.constant dense<[[[-3, 1], [8, 8]], [[0, -6], [-5, 7]]]> : tensor<2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2xi32>
  %result = linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x2x4xi32>, tensor<2x2x2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 148, 58, 95, 229
func.func private @conv_1d_nwc_wcf() -> tensor<1x2x2xi32> {
  %a = arith.constant dense<[[[2, -6], [7, 9], [9, 2], [9, 2]]]> : tensor<1x4x2xi32>
  %b = arith.constant dense<[[[0, 9], [2, 5]], [[-3, 6], [9, -8]]]> : tensor<2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2xi32>
  %result = linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
    ins(%a, %b : tensor<1x4x2xi32>, tensor<2x2x2xi32>) outs(%start : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %result : tensor<1x2x2xi32>
}

// GIVES: 115, 28, 223, 30
func.func private @conv_2d_nchw_fchw() -> tensor<1x2x1x2xi32> {
  %a = arith.constant dense<[[[[1, -2, -9, -8], [-4, -6, 4, -5], [2, 7, 0, -7]], [[-8, -4, -2, 0], [-4, 7, 1, 9], [8, 4, -9, -5]]]]>
    : tensor<1x2x3x4xi32>
  %b = arith.constant dense<[[[[5, 1], [8, 4]], [[6, -9], [-4, 3]]], [[[3, -3], [-6, 2]], [[-8, 3], [6, 3]]]]>
    : tensor<2x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x1x2xi32>
  %result = linalg.conv_2d_nchw_fchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x3x4xi32>, tensor<2x2x2x2xi32>) outs(%start : tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32>
  return %result : tensor<1x2x1x2xi32>
}

// GIVES: 74, 203, 3, 174
func.func private @conv_2d_nhwc_fhwc() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-8, 0], [-4, 1], [3, -6], [-9, 0]], [[2, -7], [8, 0], [9, 1], [4, 5]], [[0, -2], [3, -9], [2, 1], [-7, -6]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[[[-9, 5], [4, -2]], [[9, -2], [-4, 8]]], [[[-8, -2], [-9, -3]], [[4, -3], [0, 0]]]]>
    : tensor<2x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.conv_2d_nhwc_fhwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2x2x2xi32>) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: 64, 77, 65, 78
func.func private @conv_2d_nhwc_hwcf() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-8, -8], [-4, 1], [-8, 8], [7, 1]], [[4, 5], [-9, 8], [-9, 7], [6, 5]], [[-7, 6], [9, 6], [4, -5], [1, 0]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[[[7, -3], [-2, -5]], [[0, 1], [-1, -3]]], [[[1, 2], [-6, 2]], [[4, -8], [2, -1]]]]>
    : tensor<2x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.conv_2d_nhwc_hwcf {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2x2x2xi32>) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: 131, 111, 147, 155, 175, 167, -1, 126
func.func private @conv_2d_ngchw_gfchw() -> tensor<1x2x2x1x2xi32> {
  %a = arith.constant dense<[[[[[8, -2, -4, 4], [7, -8, -7, -6], [-3, 0, 1, -2]], [[7, 3, -6, -3], [-6, -6, 7, 8], [-1, -5, 6, -7]]], [[[-7, -4, -3, -3], [-4, -5, 2, 1], [3, 8, 8, -7]], [[6, -2, 6, 3], [-8, 7, 8, 9], [-8, -7, 2, 1]]]]]>
    : tensor<1x2x2x3x4xi32>
  %b = arith.constant dense<[[[[[-8, 7], [-5, -8]], [[7, 2], [-9, -6]]], [[[7, 5], [7, 8]], [[-4, 1], [-2, -9]]]], [[[[-5, -8], [-7, -2]], [[8, 7], [3, -5]]], [[[-7, 3], [4, -2]], [[-7, -4], [9, 4]]]]]>
    : tensor<2x2x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x2x1x2xi32>
  %result = linalg.conv_2d_ngchw_gfchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x2x3x4xi32>, tensor<2x2x2x2x2xi32>) outs(%start : tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32>
  return %result : tensor<1x2x2x1x2xi32>
}

// GIVES: 179, 105, 136, 48
func.func private @depthwise_conv_2d_nchw_chw() -> tensor<1x2x1x2xi32> {
  %a = arith.constant dense<[[[[1, -4, 7, -2], [-1, 5, -2, 0], [-9, 5, -4, 0]], [[1, -6, -5, -1], [-8, 7, -3, 1], [-7, 9, -1, -9]]]]>
    : tensor<1x2x3x4xi32>
  %b = arith.constant dense<[[[-3, -3], [-5, 5]], [[9, 4], [-6, 1]]]> : tensor<2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x2x1x2xi32>
  %result = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x3x4xi32>, tensor<2x2x2xi32>) outs(%start : tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32>
  return %result : tensor<1x2x1x2xi32>
}

// GIVES: 153, 173, 74, 83
func.func private @depthwise_conv_2d_nhwc_hwc() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-1, 3], [6, 7], [6, 3], [-1, 1]], [[-6, 1], [0, 3], [-1, -3], [0, 3]], [[-6, 2], [-3, 5], [2, 0], [-9, -9]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[[-5, 1], [0, 7]], [[-7, 3], [-2, 3]]]> : tensor<2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2x2xi32>) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: 143, 251, 170, 108, 133, 10, 132, 80
func.func private @depthwise_conv_2d_nhwc_hwcm() -> tensor<1x1x2x2x2xi32> {
  %a = arith.constant dense<[[[[-8, -2], [-7, -3], [-6, 4], [3, -8]], [[-4, 7], [8, 7], [-7, 9], [-2, -7]], [[4, -7], [-9, 7], [-7, -2], [7, -4]]]]>
    : tensor<1x3x4x2xi32>
  %b = arith.constant dense<[[[[-4, -2], [5, 3]], [[-4, -6], [-1, 0]]], [[[-2, 3], [-8, 4]], [[1, -9], [3, 6]]]]>
    : tensor<2x2x2x2xi32>
  %start = arith.constant dense<100> : tensor<1x1x2x2x2xi32>
  %result = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x4x2xi32>, tensor<2x2x2x2xi32>) outs(%start : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %result : tensor<1x1x2x2x2xi32>
}

func.func @main() -> (
    tensor<3xi32>, tensor<2x3xi32>, tensor<1x2x2xi32>, tensor<1x2x2xi32>, tensor<1x2x1x2xi32>,
    tensor<1x1x2x2xi32>, tensor<1x1x2x2xi32>, tensor<1x2x2x1x2xi32>, tensor<1x2x1x2xi32>,
    tensor<1x1x2x2xi32>, tensor<1x1x2x2x2xi32>) {
  %conv_1d = call @conv_1d() : () -> tensor<3xi32>
  %conv_2d = call @conv_2d() : () -> tensor<2x3xi32>
  %conv_1d_ncw_fcw = call @conv_1d_ncw_fcw() : () -> tensor<1x2x2xi32>
  %conv_1d_nwc_wcf = call @conv_1d_nwc_wcf() : () -> tensor<1x2x2xi32>
  %conv_2d_nchw_fchw = call @conv_2d_nchw_fchw() : () -> tensor<1x2x1x2xi32>
  %conv_2d_nhwc_fhwc = call @conv_2d_nhwc_fhwc() : () -> tensor<1x1x2x2xi32>
  %conv_2d_nhwc_hwcf = call @conv_2d_nhwc_hwcf() : () -> tensor<1x1x2x2xi32>
  %conv_2d_ngchw_gfchw = call @conv_2d_ngchw_gfchw() : () -> tensor<1x2x2x1x2xi32>
  %depthwise_conv_2d_nchw_chw = call @depthwise_conv_2d_nchw_chw() : () -> tensor<1x2x1x2xi32>
  %depthwise_conv_2d_nhwc_hwc = call @depthwise_conv_2d_nhwc_hwc() : () -> tensor<1x1x2x2xi32>
  %depthwise_conv_2d_nhwc_hwcm = call @depthwise_conv_2d_nhwc_hwcm() : () -> tensor<1x1x2x2x2xi32>
  return
    %conv_1d, %conv_2d, %conv_1d_ncw_fcw, %conv_1d_nwc_wcf, %conv_2d_nchw_fchw,
    %conv_2d_nhwc_fhwc, %conv_2d_nhwc_hwcf, %conv_2d_ngchw_gfchw, %depthwise_conv_2d_nchw_chw,
    %depthwise_conv_2d_nhwc_hwc, %depthwise_conv_2d_nhwc_hwcm :
    tensor<3xi32>, tensor<2x3xi32>, tensor<1x2x2xi32>, tensor<1x2x2xi32>, tensor<1x2x1x2xi32>,
    tensor<1x1x2x2xi32>, tensor<1x1x2x2xi32>, tensor<1x2x2x1x2xi32>, tensor<1x2x1x2xi32>,
    tensor<1x1x2x2xi32>, tensor<1x1x2x2x2xi32>
}
