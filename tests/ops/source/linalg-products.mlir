// Products, convolutions and poolings, by the ranks of their operands. MLIR's generic form also
// shows its cache of their indexing maps.
// UNSUPPORTED: mlir-prints-generic

module {
  func.func @ranks_1_1_0(%arg0: memref<?xi32>, %arg1: memref<?xi32>, %arg2: memref<i32>) {
    linalg.dot ins(%arg0, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg2 : memref<i32>)
    return
  }

  func.func @ranks_2_1_1(%arg0: memref<?x?xi32>, %arg1: memref<?xi32>, %arg2: memref<?xi32>) {
    linalg.matvec ins(%arg0, %arg1 : memref<?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?xi32>)
    return
  }

  func.func @ranks_1_2_1(%arg0: memref<?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?xi32>) {
    linalg.vecmat ins(%arg0, %arg1 : memref<?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?xi32>)
    return
  }

  func.func @ranks_2_2_2(%arg0: memref<?x?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>) {
    linalg.matmul ins(%arg0, %arg1 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    linalg.conv_2d ins(%arg0, %arg1 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }

  func.func @ranks_3_2_2(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>) {
    linalg.batch_matvec ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }

  func.func @ranks_2_3_2(%arg0: memref<?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?xi32>) {
    linalg.batch_vecmat ins(%arg0, %arg1 : memref<?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }

  func.func @ranks_3_3_3(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?x?xi32>) {
    linalg.batch_matmul ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.conv_1d_ncw_fcw {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    return
  }

  func.func @ranks_1_1_1(%arg0: memref<?xi32>, %arg1: memref<?xi32>, %arg2: memref<?xi32>) {
    linalg.conv_1d ins(%arg0, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg2 : memref<?xi32>)
    return
  }

  func.func @ranks_4_4_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?x?xi32>, %arg2: memref<?x?x?x?xi32>) {
    linalg.conv_2d_nchw_fchw {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwc_fhwc {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    return
  }

  func.func @ranks_5_5_5(%arg0: memref<?x?x?x?x?xi32>, %arg1: memref<?x?x?x?x?xi32>, %arg2: memref<?x?x?x?x?xi32>) {
    linalg.conv_2d_ngchw_gfchw {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @ranks_4_3_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?x?x?xi32>) {
    linalg.depthwise_conv_2d_nchw_chw {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    return
  }

  func.func @ranks_4_4_5(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?x?xi32>, %arg2: memref<?x?x?x?x?xi32>) {
    linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @ranks_4_2_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?x?x?x?xi32>) {
    linalg.pooling_nchw_max {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nchw_sum {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_max {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_max_unsigned {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_min {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_min_unsigned {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_sum {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    return
  }
}
