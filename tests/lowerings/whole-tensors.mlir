// These ops are read, but have no lowering.
// RUN: not spirel compile %s -o %t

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

module {
  ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
  ml_program.global public mutable @state : tensor<?xf32> {note}
  ml_program.global nested @one(1 : i32) : i32
  func.func @f() {
    %seed = ml_program.global_load @seed : tensor<i64>
    %one = ml_program.global_load_const @one : i32
    ml_program.global_store @seed = %seed : tensor<i64>
    %0 = llvm.mlir.undef : f32
    %1 = llvm.mlir.poison : vector<2xf32>
    return
  }
}

module {
  func.func @tensors(%arg0: tensor<?xf32> {bufferization.writable = false}, %arg1: memref<?xf32>, %arg2: index) {
    %0 = bufferization.alloc_tensor(%arg2) size_hint=%arg2 {memory_space = 1 : i64} : tensor<?xf32>
    %1 = bufferization.alloc_tensor() copy(%arg0) : tensor<?xf32>
    %2 = bufferization.to_tensor %arg1 restrict writable : memref<?xf32> to tensor<?xf32>
    %3 = bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32>
    %4 = bufferization.materialize_in_destination %arg0 in %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    bufferization.materialize_in_destination %arg0 in restrict writable %arg1 : (tensor<?xf32>, memref<?xf32>) -> ()
    bufferization.dealloc_tensor %1 : tensor<?xf32>
    return
  }

  func.func @buffers(%arg0: memref<?xf32>, %arg1: i1) {
    %0 = bufferization.clone %arg0 : memref<?xf32> to memref<?xf32>
    %1:2 = bufferization.dealloc (%0 : memref<?xf32>) if (%arg1) retain (%arg0, %arg0 : memref<?xf32>, memref<?xf32>)
    %2 = bufferization.dealloc retain (%arg0 : memref<?xf32>)
    bufferization.dealloc
    return
  }
}

module {
  func.func @rearrange(%arg0: tensor<?xf32>, %arg1: tensor<2x1xi32>, %arg2: tensor<2xindex>, %arg3: tensor<*xf32>, %arg4: index) {
    %gather = tensor.gather %arg0[%arg1] gather_dims([0]) : (tensor<?xf32>, tensor<2x1xi32>) -> tensor<2xf32>
    %scatter = tensor.scatter %gather into %arg0[%arg1] scatter_dims([0]) unique : (tensor<2xf32>, tensor<?xf32>, tensor<2x1xi32>) -> tensor<?xf32>
    %0 = tensor.bitcast %arg0 : tensor<?xf32> to tensor<?xui32>
    %rank = tensor.rank %arg3 : tensor<*xf32>
    %dim = tensor.dim %arg3, %arg4 : tensor<*xf32>
    %concat = tensor.concat dim(0) %arg0, %gather : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
    %reshape = tensor.reshape %arg0(%arg2) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    return
  }
}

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
