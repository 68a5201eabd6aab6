// Tensors as values.

module {
  func.func @create(%arg0: index, %arg1: f32, %arg2: f32) {
    %0 = tensor.empty(%arg0) : tensor<?x2xf32>
    %splat = tensor.splat %arg1 : tensor<4xf32>
    %splat_0 = tensor.splat %arg1[%arg0] : tensor<?xf32>
    %from_elements = tensor.from_elements %arg1, %arg2 : tensor<2xf32>
    %generated = tensor.generate %arg0 {
    ^bb0(%arg3: index):
      tensor.yield %arg1 : f32
    } : tensor<?xf32>
    return
  }

  func.func @parts(%arg0: tensor<4x6xf32>, %arg1: index, %arg2: index) {
    %extracted = tensor.extract %arg0[%arg1, %arg2] : tensor<4x6xf32>
    %inserted = tensor.insert %extracted into %arg0[%arg2, %arg1] : tensor<4x6xf32>
    %extracted_slice = tensor.extract_slice %arg0[%arg1, 2] [1, 2] [1, 2] : tensor<4x6xf32> to tensor<2xf32>
    %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, %arg2] [2, 1] [1, 1] : tensor<2xf32> into tensor<4x6xf32>
    %padded = tensor.pad %arg0 nofold low[1, %arg1] high[2, 0] {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %extracted : f32
    } : tensor<4x6xf32> to tensor<7x?xf32>
    return
  }

  func.func @shapes(%arg0: tensor<4x6xf32>, %arg1: index) {
    %cast = tensor.cast %arg0 : tensor<4x6xf32> to tensor<?x?xf32>
    %dim = tensor.dim %arg0, %arg1 : tensor<4x6xf32>
    %expanded = tensor.expand_shape %arg0 [[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
    return
  }
}
