// Ops that have a region, or that move elements.

// GIVES: 7, 7, 7, 7, 7, 7
func.func private @fill() -> tensor<2x3xi32> {
  %seven = arith.constant 7 : i32
  %empty = tensor.empty() : tensor<2x3xi32>
  %result = linalg.fill ins(%seven : i32) outs(%empty : tensor<2x3xi32>) -> tensor<2x3xi32>
  return %result : tensor<2x3xi32>
}

// GIVES: 4, 4, 4, 9, 9, 9
func.func private @broadcast() -> tensor<2x3xi32> {
  %a = arith.constant dense<[4, 9]> : tensor<2xi32>
  %empty = tensor.empty() : tensor<2x3xi32>
  %result = linalg.broadcast ins(%a : tensor<2xi32>) outs(%empty : tensor<2x3xi32>) dimensions = [1]
  return %result : tensor<2x3xi32>
}

// GIVES: 1, 4, 2, 5, 3, 6
func.func private @transpose() -> tensor<3x2xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %empty = tensor.empty() : tensor<3x2xi32>
  %result = linalg.transpose ins(%a : tensor<2x3xi32>) outs(%empty : tensor<3x2xi32>) permutation = [1, 0]
  return %result : tensor<3x2xi32>
}

// GIVES: 1, 4, 9, 16, 25, 36
func.func private @map() -> tensor<2x3xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %empty = tensor.empty() : tensor<2x3xi32>
  %result = linalg.map { arith.muli } ins(%a, %a : tensor<2x3xi32>, tensor<2x3xi32>) outs(%empty : tensor<2x3xi32>)
  return %result : tensor<2x3xi32>
}

// GIVES: 6, -120
func.func private @reduce() -> tensor<2xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %start = arith.constant dense<[1, -1]> : tensor<2xi32>
  %result = linalg.reduce { arith.muli } ins(%a : tensor<2x3xi32>) outs(%start : tensor<2xi32>) dimensions = [1]
  return %result : tensor<2xi32>
}

// GIVES: 108, 217
func.func private @generic() -> tensor<2xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %start = arith.constant dense<[100, 200]> : tensor<2xi32>
  %result = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%a : tensor<2x3xi32>) outs(%start : tensor<2xi32>) {
  ^bb0(%element: i32, %sum: i32):
    %column = linalg.index 1 : index
    %weight = arith.index_cast %column : index to i32
    %term = arith.muli %element, %weight : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<2xi32>
  return %result : tensor<2xi32>
}

func.func @main() -> (
    tensor<2x3xi32>, tensor<2x3xi32>, tensor<3x2xi32>, tensor<2x3xi32>, tensor<2xi32>,
    tensor<2xi32>) {
  %fill = call @fill() : () -> tensor<2x3xi32>
  %broadcast = call @broadcast() : () -> tensor<2x3xi32>
  %transpose = call @transpose() : () -> tensor<3x2xi32>
  %map = call @map() : () -> tensor<2x3xi32>
  %reduce = call @reduce() : () -> tensor<2xi32>
  %generic = call @generic() : () -> tensor<2xi32>
  return
    %fill, %broadcast, %transpose, %map, %reduce, %generic :
    tensor<2x3xi32>, tensor<2x3xi32>, tensor<3x2xi32>, tensor<2x3xi32>, tensor<2xi32>,
    tensor<2xi32>
}
