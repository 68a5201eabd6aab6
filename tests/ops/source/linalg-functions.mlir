// Functions of each element, random numbers, softmax and tiles.

module {
  func.func @named(%arg0: memref<4xf32>, %arg1: memref<4xi32>, %arg2: memref<4xi1>) {
    linalg.rsqrt ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>)
    linalg.square ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>)
    linalg.reciprocal ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>)
    linalg.erf ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>)
    linalg.ceil ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>)
    linalg.floor ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>)
    linalg.round ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>)
    linalg.powf ins(%arg0, %arg0 : memref<4xf32>, memref<4xf32>) outs(%arg0 : memref<4xf32>)
    linalg.div_unsigned ins(%arg1, %arg1 : memref<4xi32>, memref<4xi32>) outs(%arg1 : memref<4xi32>)
    linalg.select ins(%arg2, %arg1, %arg1 : memref<4xi1>, memref<4xi32>, memref<4xi32>) outs(%arg1 : memref<4xi32>)
    return
  }

  func.func @stated_kinds(%arg0: memref<4xf32>, %arg1: memref<4x2xf32>, %arg2: memref<4xi32>) {
    linalg.elementwise kind=#linalg.elementwise_kind<min_unsigned> ins(%arg2, %arg2 : memref<4xi32>, memref<4xi32>) outs(%arg2 : memref<4xi32>)
    linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>] ins(%arg0 : memref<4xf32>) outs(%arg1 : memref<4x2xf32>)
    return
  }

  func.func @complex(%arg0: memref<4xf32>, %arg1: memref<4xi32>, %arg2: memref<4xcomplex<f32>>, %arg3: memref<4xcomplex<f64>>) {
    linalg.copy ins(%arg0 : memref<4xf32>) outs(%arg3 : memref<4xcomplex<f64>>)
    linalg.copy ins(%arg1 : memref<4xi32>) outs(%arg2 : memref<4xcomplex<f32>>)
    linalg.copy ins(%arg3 : memref<4xcomplex<f64>>) outs(%arg2 : memref<4xcomplex<f32>>)
    linalg.sub ins(%arg2, %arg2 : memref<4xcomplex<f32>>, memref<4xcomplex<f32>>) outs(%arg2 : memref<4xcomplex<f32>>)
    return
  }

  func.func @others(%arg0: f64, %arg1: i32, %arg2: memref<4x2xf32>, %arg3: tensor<5x4xf32>, %arg4: tensor<?x3x2x?xf32>, %arg5: index, %arg6: f32) {
    linalg.fill_rng_2d ins(%arg0, %arg0, %arg1 : f64, f64, i32) outs(%arg2 : memref<4x2xf32>)
    linalg.softmax dimension(0) ins(%arg2 : memref<4x2xf32>) outs(%arg2 : memref<4x2xf32>)
    %0 = linalg.softmax dimension(1) ins(%arg3 : tensor<5x4xf32>) outs(%arg3 : tensor<5x4xf32>) -> tensor<5x4xf32>
    %pack = linalg.pack %arg3 padding_value(%arg6 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %arg5] into %arg4 : tensor<5x4xf32> -> tensor<?x3x2x?xf32>
    %unpack = linalg.unpack %pack outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %arg5] into %arg3 : tensor<?x3x2x?xf32> -> tensor<5x4xf32>
    return
  }
}
