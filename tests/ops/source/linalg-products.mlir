// Products, by the ranks of their operands.

module {
  func.func @ranks_1_1_0(%arg0: memref<?xi32>, %arg1: memref<?xi32>, %arg2: memref<i32>) {
    linalg.dot ins(%arg0, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg2 : memref<i32>)
    return
  }

  func.func @ranks_1_2_1(%arg0: memref<?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?xi32>) {
    linalg.vecmat ins(%arg0, %arg1 : memref<?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?xi32>)
    return
  }

  func.func @ranks_2_1_1(%arg0: memref<?x?xi32>, %arg1: memref<?xi32>, %arg2: memref<?xi32>) {
    linalg.matvec ins(%arg0, %arg1 : memref<?x?xi32>, memref<?xi32>) outs(%arg2 : memref<?xi32>)
    return
  }

  func.func @quantized_ranks_2_2_2(%arg0: memref<?x?xi32>, %arg1: memref<?x?xi32>, %arg2: i32, %arg3: i32, %arg4: memref<?x?xi32>) {
    linalg.quantized_matmul ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?xi32>, memref<?x?xi32>, i32, i32) outs(%arg4 : memref<?x?xi32>)
    return
  }

  func.func @ranks_2_2_2(%arg0: memref<?x?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>) {
    linalg.matmul ins(%arg0, %arg1 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }

  func.func @ranks_2_3_2(%arg0: memref<?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?xi32>) {
    linalg.batch_vecmat ins(%arg0, %arg1 : memref<?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }

  func.func @ranks_3_2_2(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?xi32>, %arg2: memref<?x?xi32>) {
    linalg.batch_matvec ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }

  func.func @quantized_ranks_3_3_3(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: i32, %arg3: i32, %arg4: memref<?x?x?xi32>) {
    linalg.quantized_batch_matmul ins(%arg0, %arg1, %arg2, %arg3 : memref<?x?x?xi32>, memref<?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?xi32>)
    return
  }

  func.func @ranks_3_3_2(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?xi32>) {
    linalg.batch_reduce_matmul ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }

  func.func @ranks_3_3_3(%arg0: memref<?x?x?xi32>, %arg1: memref<?x?x?xi32>, %arg2: memref<?x?x?xi32>) {
    linalg.batch_matmul ins(%arg0, %arg1 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?x?xi32>)
    return
  }

  func.func @ranks_4_4_4(%arg0: memref<?x?x?x?xi32>, %arg1: memref<?x?x?x?xi32>, %arg2: memref<?x?x?x?xi32>) {
    linalg.mmt4d ins(%arg0, %arg1 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?xi32>)
    return
  }

  func.func @ranks_5_5_5(%arg0: memref<?x?x?x?x?xi32>, %arg1: memref<?x?x?x?x?xi32>, %arg2: memref<?x?x?x?x?xi32>) {
    linalg.batch_mmt4d ins(%arg0, %arg1 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg2 : memref<?x?x?x?x?xi32>)
    return
  }

  func.func @stated_maps(%arg0: tensor<2x2xi8>, %arg1: tensor<2xi8>, %arg2: tensor<2x2xf32>) {
    %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg1, %arg0 : tensor<2xi8>, tensor<2x2xi8>) outs(%arg2 : tensor<2x2xf32>) -> tensor<2x2xf32>
    %1 = linalg.contract indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg0 : tensor<2x2xi8>, tensor<2x2xi8>) outs(%arg2 : tensor<2x2xf32>) -> tensor<2x2xf32>
    return
  }
}
