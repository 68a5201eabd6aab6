// Convolutions and poolings, by the ranks of their operands.

module {
  func.func @ranks_1_1_1(%arg0: memref<?xi32>, %arg1: memref<?xi32>, %arg2: memref<?xi32>) {
    linalg.conv_1d ins(%arg0, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg2 : memref<?xi32>)
    return
  }

  func.func @ranks_2_2_2(%arg0: memref<?x?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>) {
    linalg.conv_2d ins(%arg0, %arg1 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }

  func.func @ranks_3_1_3(%arg0: memref<?x?x?xi32>, %arg1: memref<?xi32>, %arg2: memref<?x?x?xi32>) {
    linalg.pooling_nwc_sum {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.pooling_nwc_max {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.pooling_nwc_min {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.pooling_nwc_max_unsigned {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.pooling_nwc_min_unsigned {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.pooling_ncw_sum {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.pooling_ncw_max {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    return
  }

  func.func @ranks_3_2_3(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?x?x?xi32>) {
    linalg.depthwise_conv_1d_nwc_wc {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.depthwise_conv_1d_ncw_cw {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    return
  }

  func.func @ranks_3_3_3(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?x?xi32>) {
    linalg.conv_3d ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.conv_1d_ncw_fcw {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    return
  }

  func.func @ranks_3_3_4(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?x?x?xi32>) {
    linalg.depthwise_conv_1d_nwc_wcm {dilations = dense<2> : tensor<1xi64>, strides = dense<5> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    return
  }

  func.func @ranks_4_2_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?x?x?x?xi32>) {
    linalg.pooling_nhwc_sum {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_max {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_min {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_max_unsigned {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_min_unsigned {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nchw_sum {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nchw_max {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    return
  }

  func.func @quantized_ranks_4_3_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: i32, %arg3: i32, %arg4: memref<?x?x?x?xi32>) {
    linalg.depthwise_conv_2d_nhwc_hwc_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?x?xi32>, memref<?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?xi32>)
    return
  }

  func.func @ranks_4_3_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?x?x?xi32>) {
    linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.depthwise_conv_2d_nchw_chw {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    return
  }

  func.func @quantized_ranks_4_4_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?x?xi32>, %arg2: i32, %arg3: i32, %arg4: memref<?x?x?x?xi32>) {
    linalg.conv_2d_nhwc_hwcf_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwc_fhwc_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nchw_fchw_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?xi32>)
    return
  }

  func.func @quantized_ranks_4_4_5(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?x?xi32>, %arg2: i32, %arg3: i32, %arg4: memref<?x?x?x?x?xi32>) {
    linalg.depthwise_conv_2d_nhwc_hwcm_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @ranks_4_4_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?x?xi32>, %arg2: memref<?x?x?x?xi32>) {
    linalg.conv_2d_nhwc_hwcf {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwc_fhwc {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nchw_fchw {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    return
  }

  func.func @ranks_4_4_5(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?x?xi32>, %arg2: memref<?x?x?x?x?xi32>) {
    linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @ranks_5_3_5(%arg0: memref<?x?x?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?x?x?x?xi32>) {
    linalg.pooling_ndhwc_sum {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    linalg.pooling_ndhwc_max {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    linalg.pooling_ndhwc_min {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @ranks_5_4_5(%arg0: memref<?x?x?x?x?xi32>, %arg1: memref<?x?x?x?xi32>, %arg2: memref<?x?x?x?x?xi32>) {
    linalg.depthwise_conv_3d_ndhwc_dhwc {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    linalg.depthwise_conv_3d_ncdhw_cdhw {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @quantized_ranks_5_5_5(%arg0: memref<?x?x?x?x?xi32>, %arg1: memref<?x?x?x?x?xi32>, %arg2: i32, %arg3: i32, %arg4: memref<?x?x?x?x?xi32>) {
    linalg.conv_2d_ngchw_gfchw_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?x?xi32>)
    linalg.conv_2d_nhwgc_gfhwc_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?x?xi32>)
    linalg.conv_3d_ndhwc_dhwcf_q {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @ranks_5_5_5(%arg0: memref<?x?x?x?x?xi32>, %arg1: memref<?x?x?x?x?xi32>, %arg2: memref<?x?x?x?x?xi32>) {
    linalg.conv_2d_ngchw_gfchw {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    linalg.conv_2d_ngchw_fgchw {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    linalg.conv_2d_nhwgc_gfhwc {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    linalg.conv_3d_ndhwc_dhwcf {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    linalg.conv_3d_ncdhw_fcdhw {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @ranks_5_5_6(%arg0: memref<?x?x?x?x?xi32>, %arg1: memref<?x?x?x?x?xi32>, %arg2: memref<?x?x?x?x?x?xi32>) {
    linalg.depthwise_conv_3d_ndhwc_dhwcm {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?x?xi32>)
    return
  }
}
