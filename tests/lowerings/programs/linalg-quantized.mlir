// Products and convolutions of bytes that have zero points. The values are those of MLIR on a CPU.

// GIVES: 114, -50, 15, 101
func.func private @quantized_matmul() -> tensor<2x2xi32> {
  %a = arith.constant dense<[[-5, 9, -7], [-1, -6, 6]]> : tensor<2x3xi8>
  %b = arith.constant dense<[[5, 6], [3, -3], [-6, 6]]> : tensor<3x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.quantized_matmul
    ins(%a, %b, %a_zero, %b_zero : tensor<2x3xi8>, tensor<3x2xi8>, i32, i32) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

// GIVES: 183, -14, 174, -34, 63, 7, 18, -122
func.func private @quantized_batch_matmul() -> tensor<2x2x2xi32> {
  %a = arith.constant dense<[[[-9, 3, 4], [-9, 5, -1]], [[-2, 9, -6], [1, -9, -9]]]> : tensor<2x2x3xi8>
  %b = arith.constant dense<[[[-9, 8], [-9, 3], [-3, 4]], [[-9, 7], [-2, 5], [6, 8]]]> : tensor<2x3x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<2x2x2xi32>
  %result = linalg.quantized_batch_matmul
    ins(%a, %b, %a_zero, %b_zero : tensor<2x2x3xi8>, tensor<2x3x2xi8>, i32, i32) outs(%start : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %result : tensor<2x2x2xi32>
}

// GIVES: 46, 53, 100, 110
func.func private @conv_2d_nhwc_hwcf_q() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-9, 5], [-9, -1], [-2, -1], [-6, -4]], [[2, 0], [-7, -4], [-4, -1], [7, -4]], [[-1, 0], [5, 1], [6, 6], [-6, -9]]]]>
    : tensor<1x3x4x2xi8>
  %b = arith.constant dense<[[[[0, 3], [1, 4]], [[-3, -1], [-6, -1]]], [[[7, -3], [4, -9]], [[-2, -9], [3, -5]]]]>
    : tensor<2x2x2x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b, %a_zero, %b_zero : tensor<1x3x4x2xi8>, tensor<2x2x2x2xi8>, i32, i32) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: 26, -130, 122, -191
func.func private @conv_2d_nhwc_fhwc_q() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-8, -4], [5, 7], [4, 8], [-2, 7]], [[5, -2], [7, -9], [3, 9], [1, 4]], [[-8, 0], [-5, -3], [-8, 0], [-7, -7]]]]>
    : tensor<1x3x4x2xi8>
  %b = arith.constant dense<[[[[0, 0], [-4, 4]], [[9, -1], [-5, -9]]], [[[8, -8], [9, -3]], [[9, 5], [-4, 7]]]]>
    : tensor<2x2x2x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.conv_2d_nhwc_fhwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b, %a_zero, %b_zero : tensor<1x3x4x2xi8>, tensor<2x2x2x2xi8>, i32, i32) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: -29, 5, 104, 76
func.func private @conv_2d_nchw_fchw_q() -> tensor<1x2x1x2xi32> {
  %a = arith.constant dense<[[[[-8, 3, -3, 2], [-6, -3, 9, 4], [9, -3, 6, -6]], [[3, 0, 7, 6], [-9, 1, 3, 0], [-9, -4, -3, 1]]]]>
    : tensor<1x2x3x4xi8>
  %b = arith.constant dense<[[[[9, -5], [1, 4]], [[-3, -1], [-6, 3]]], [[[8, 2], [8, 6]], [[8, -2], [-7, -8]]]]>
    : tensor<2x2x2x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<1x2x1x2xi32>
  %result = linalg.conv_2d_nchw_fchw_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b, %a_zero, %b_zero : tensor<1x2x3x4xi8>, tensor<2x2x2x2xi8>, i32, i32) outs(%start : tensor<1x2x1x2xi32>) -> tensor<1x2x1x2xi32>
  return %result : tensor<1x2x1x2xi32>
}

// GIVES: 2, 30, 36, 51, 139, 96, 110, 92
func.func private @conv_2d_ngchw_gfchw_q() -> tensor<1x2x2x1x2xi32> {
  %a = arith.constant dense<[[[[[-7, -5, -4, -4]]], [[[8, -3, -1, 1]]]]]> : tensor<1x2x1x1x4xi8>
  %b = arith.constant dense<[[[[[7, -1]]], [[[2, 1]]]], [[[[1, -6]]], [[[0, -2]]]]]> : tensor<2x2x1x1x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<1x2x2x1x2xi32>
  %result = linalg.conv_2d_ngchw_gfchw_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b, %a_zero, %b_zero : tensor<1x2x1x1x4xi8>, tensor<2x2x1x1x2xi8>, i32, i32) outs(%start : tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32>
  return %result : tensor<1x2x2x1x2xi32>
}

// GIVES: -32, 106, 78, 124, -21, 128, 94, 118
func.func private @conv_2d_nhwgc_gfhwc_q() -> tensor<1x1x2x2x2xi32> {
  %a = arith.constant dense<[[[[[0], [-9]], [[-9], [-7]], [[4], [-6]], [[-8], [-3]]]]]>
    : tensor<1x1x4x2x1xi8>
  %b = arith.constant dense<[[[[[-2], [9]]], [[[4], [-4]]]], [[[[-6], [5]]], [[[-4], [-2]]]]]>
    : tensor<2x2x1x2x1xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<1x1x2x2x2xi32>
  %result = linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b, %a_zero, %b_zero : tensor<1x1x4x2x1xi8>, tensor<2x2x1x2x1xi8>, i32, i32) outs(%start : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %result : tensor<1x1x2x2x2xi32>
}

// GIVES: 74, -55, 136, -27
func.func private @conv_3d_ndhwc_dhwcf_q() -> tensor<1x1x1x2x2xi32> {
  %a = arith.constant dense<[[[[[-7, -1], [-7, 5], [-7, 9], [1, -2]]], [[[3, 0], [-8, 1], [-4, 1], [9, 0]]], [[[-2, 1], [-6, 8], [9, -7], [-2, -2]]]]]>
    : tensor<1x3x1x4x2xi8>
  %b = arith.constant dense<[[[[[-9, -2], [3, -7]], [[-1, 8], [-7, -7]]]], [[[[-9, -9], [0, 2]], [[6, 6], [-5, -6]]]]]>
    : tensor<2x1x2x2x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<1x1x1x2x2xi32>
  %result = linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[2, 1, 1]> : tensor<3xi64>}
    ins(%a, %b, %a_zero, %b_zero : tensor<1x3x1x4x2xi8>, tensor<2x1x2x2x2xi8>, i32, i32) outs(%start : tensor<1x1x1x2x2xi32>) -> tensor<1x1x1x2x2xi32>
  return %result : tensor<1x1x1x2x2xi32>
}

// GIVES: 150, 27, 22, -48
func.func private @depthwise_conv_2d_nhwc_hwc_q() -> tensor<1x1x2x2xi32> {
  %a = arith.constant dense<[[[[-2, -8], [-7, 7], [2, -4], [7, -3]], [[0, 0], [0, 8], [2, -4], [5, -7]], [[-6, 7], [9, 3], [-4, -5], [-1, 4]]]]>
    : tensor<1x3x4x2xi8>
  %b = arith.constant dense<[[[-3, 9], [-8, 6]], [[3, 2], [3, 7]]]> : tensor<2x2x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<1x1x2x2xi32>
  %result = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b, %a_zero, %b_zero : tensor<1x3x4x2xi8>, tensor<2x2x2xi8>, i32, i32) outs(%start : tensor<1x1x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %result : tensor<1x1x2x2xi32>
}

// GIVES: 90, 51, 138, 136, -129, 100, 35, 10
func.func private @depthwise_conv_2d_nhwc_hwcm_q() -> tensor<1x1x2x2x2xi32> {
  %a = arith.constant dense<[[[[-4, 8], [-8, 7], [-7, -1], [-6, -1]], [[-7, -5], [-7, 5], [-2, 3], [4, 3]], [[-4, 1], [5, -5], [6, -3], [-6, 4]]]]>
    : tensor<1x3x4x2xi8>
  %b = arith.constant dense<[[[[8, 4], [-6, 0]], [[-1, -2], [3, 8]]], [[[-9, -3], [7, 5]], [[9, -9], [-9, -2]]]]>
    : tensor<2x2x2x2xi8>
  %a_zero = arith.constant 3 : i32
  %b_zero = arith.constant -2 : i32
  %start = arith.constant dense<100> : tensor<1x1x2x2x2xi32>
  %result = linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
    ins(%a, %b, %a_zero, %b_zero : tensor<1x3x4x2xi8>, tensor<2x2x2x2xi8>, i32, i32) outs(%start : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %result : tensor<1x1x2x2x2xi32>
}

func.func @main() -> (
  tensor<2x2xi32>,
  tensor<2x2x2xi32>,
  tensor<1x1x2x2xi32>,
  tensor<1x1x2x2xi32>,
  tensor<1x2x1x2xi32>,
  tensor<1x2x2x1x2xi32>,
  tensor<1x1x2x2x2xi32>,
  tensor<1x1x1x2x2xi32>,
  tensor<1x1x2x2xi32>,
  tensor<1x1x2x2x2xi32>
) {
  %0 = call @quantized_matmul() : () -> tensor<2x2xi32>
  %1 = call @quantized_batch_matmul() : () -> tensor<2x2x2xi32>
  %2 = call @conv_2d_nhwc_hwcf_q() : () -> tensor<1x1x2x2xi32>
  %3 = call @conv_2d_nhwc_fhwc_q() : () -> tensor<1x1x2x2xi32>
  %4 = call @conv_2d_nchw_fchw_q() : () -> tensor<1x2x1x2xi32>
  %5 = call @conv_2d_ngchw_gfchw_q() : () -> tensor<1x2x2x1x2xi32>
  %6 = call @conv_2d_nhwgc_gfhwc_q() : () -> tensor<1x1x2x2x2xi32>
  %7 = call @conv_3d_ndhwc_dhwcf_q() : () -> tensor<1x1x1x2x2xi32>
  %8 = call @depthwise_conv_2d_nhwc_hwc_q() : () -> tensor<1x1x2x2xi32>
  %9 = call @depthwise_conv_2d_nhwc_hwcm_q() : () -> tensor<1x1x2x2x2xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 :
    tensor<2x2xi32>,
    tensor<2x2x2xi32>,
    tensor<1x1x2x2xi32>,
    tensor<1x1x2x2xi32>,
    tensor<1x2x1x2xi32>,
    tensor<1x2x2x1x2xi32>,
    tensor<1x1x2x2x2xi32>,
    tensor<1x1x1x2x2xi32>,
    tensor<1x1x2x2xi32>,
    tensor<1x1x2x2x2xi32>
}
