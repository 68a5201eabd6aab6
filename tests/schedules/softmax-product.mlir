// The softmax of given scores, of dynamic shape, goes into the product that sums it. One along the
// other dimension does not.
// ARGS: 11x9 9x6 11x6
!scores = tensor<?x?xf32>
!rows = tensor<?x6xf32>
func.func @main(%scores: !scores, %values: !rows, %start: !rows) -> (!rows, !rows) {
  %weights = linalg.softmax dimension(1) ins(%scores : !scores) outs(%scores : !scores) -> !scores
  %means = linalg.matmul ins(%weights, %values : !scores, !rows) outs(%start : !rows) -> !rows
  %shares = linalg.softmax dimension(0) ins(%scores : !scores) outs(%scores : !scores) -> !scores
  %sums = linalg.matmul ins(%shares, %values : !scores, !rows) outs(%start : !rows) -> !rows
  return %means, %sums : !rows, !rows
}
