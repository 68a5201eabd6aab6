// A padded convolution with a stride, and a depthwise one.
// ARGS: 2x5x11x11 20x5x3x3 2x20x6x6 5x3x3 2x5x9x9
func.func @main(%image: tensor<2x5x11x11xf32>, %filters: tensor<20x5x3x3xf32>, %bias: tensor<2x20x6x6xf32>,
    %taps: tensor<5x3x3xf32>, %start: tensor<2x5x9x9xf32>) -> (tensor<2x20x6x6xf32>, tensor<2x5x9x9xf32>) {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %image low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %y: index, %x: index):
    tensor.yield %zero : f32
  } : tensor<2x5x11x11xf32> to tensor<2x5x13x13xf32>
  %full = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>}
      ins(%padded, %filters : tensor<2x5x13x13xf32>, tensor<20x5x3x3xf32>)
      outs(%bias : tensor<2x20x6x6xf32>) -> tensor<2x20x6x6xf32>
  %depthwise = linalg.depthwise_conv_2d_nchw_chw ins(%image, %taps : tensor<2x5x11x11xf32>, tensor<5x3x3xf32>)
      outs(%start : tensor<2x5x9x9xf32>) -> tensor<2x5x9x9xf32>
  return %full, %depthwise : tensor<2x20x6x6xf32>, tensor<2x5x9x9xf32>
}
