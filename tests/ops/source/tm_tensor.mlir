// The ops as torch-mlir prints them. MLIR itself lacks the dialect.
// UNSUPPORTED: mlir-bytecode, mlir-custom, mlir-reads-generic, mlir-prints-generic

module {
  func.func @regions(%arg0: tensor<3x5xf32>, %arg1: tensor<3xf32>, %arg2: tensor<3x5xi32>, %arg3: tensor<3x2xi64>) {
    %0:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%arg0 : tensor<3x5xf32>) outs(%arg0, %arg1 : tensor<3x5xf32>, tensor<3xf32>) {
    ^bb0(%arg4: f32, %arg5: f32):
      %4 = arith.addf %arg4, %arg5 : f32
      tm_tensor.yield %4 : f32
    } -> tensor<3x5xf32>, tensor<3xf32>
    %1 = tm_tensor.scatter {dimension_map = array<i64: 0, 1>} unique_indices(false) ins(%arg1, %arg3 : tensor<3xf32>, tensor<3x2xi64>) outs(%arg0 : tensor<3x5xf32>) {
    ^bb0(%arg4: f32, %arg5: f32):
      tm_tensor.yield %arg4 : f32
    } -> tensor<3x5xf32>
    %2:2 = tm_tensor.sort dimension(1) outs(%arg0, %arg2 : tensor<3x5xf32>, tensor<3x5xi32>) {
    ^bb0(%arg4: f32, %arg5: f32, %arg6: i32, %arg7: i32):
      %4 = arith.cmpf ole, %arg4, %arg5 : f32
      tm_tensor.yield %4 : i1
    } -> tensor<3x5xf32>, tensor<3x5xi32>
    %3:2 = tm_tensor.topk dimension(1) ins(%arg0 : tensor<3x5xf32>) outs(%arg0, %arg2 : tensor<3x5xf32>, tensor<3x5xi32>) {
    ^bb0(%arg4: f32, %arg5: f32):
      %4 = arith.cmpf olt, %arg4, %arg5 : f32
      tm_tensor.yield %4 : i1
    } -> tensor<3x5xf32>, tensor<3x5xi32>
    return
  }

  func.func @attention(%arg0: tensor<2x3x4xf32>, %arg1: tensor<2x3x3xi1>, %arg2: memref<?x3x4xf32>) {
    %0 = tm_tensor.attention {scale = 5.000000e-01 : f64} ins(%arg0, %arg0, %arg0, %arg1 : tensor<2x3x4xf32>, tensor<2x3x4xf32>, tensor<2x3x4xf32>, tensor<2x3x3xi1>) outs(%arg0 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
    tm_tensor.attention ins(%arg2, %arg2, %arg2 : memref<?x3x4xf32>, memref<?x3x4xf32>, memref<?x3x4xf32>) outs(%arg2 : memref<?x3x4xf32>)
    return
  }
}
