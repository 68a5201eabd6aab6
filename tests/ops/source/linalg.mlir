// Structured ops: those with a region, and those that work on each element.

module {
  func.func @regions(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4x2xf32>, %arg3: memref<4xindex>) {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg2 : tensor<4x2xf32>) outs(%arg0 : tensor<4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<4xf32>
    linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%arg3 : memref<4xindex>) {
    ^bb0(%out: index):
      %1 = linalg.index 0 : index
      linalg.yield %1 : index
    }
    %mapped = linalg.map { arith.addf } ins(%arg0, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg0 : tensor<4xf32>)
    %reduced = linalg.reduce { arith.mulf } ins(%arg2 : tensor<4x2xf32>) outs(%arg0 : tensor<4xf32>) dimensions = [1]
    return
  }

  func.func @elementwise(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>, %arg3: tensor<4x2xf32>, %arg4: tensor<2x4xf32>, %arg5: f32) {
    %0 = linalg.abs ins(%arg0 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %1 = linalg.exp ins(%arg0 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %2 = linalg.log ins(%arg0 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %3 = linalg.negf ins(%arg0 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %4 = linalg.sqrt ins(%arg0 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %5 = linalg.tanh ins(%arg0 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %6 = linalg.copy ins(%arg0 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %7 = linalg.add ins(%arg0, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %8 = linalg.sub ins(%arg0, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %9 = linalg.mul ins(%arg0, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %10 = linalg.div ins(%arg0, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %11 = linalg.max ins(%arg0, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %12 = linalg.min ins(%arg0, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %13 = linalg.fill ins(%arg5 : f32) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
    %broadcasted = linalg.broadcast ins(%arg0 : tensor<4xf32>) outs(%arg3 : tensor<4x2xf32>) dimensions = [1]
    %transposed = linalg.transpose ins(%arg3 : tensor<4x2xf32>) outs(%arg4 : tensor<2x4xf32>) permutation = [1, 0]
    return
  }
}
