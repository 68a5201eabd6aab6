// The elements of tensors in other places, shapes and types.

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
