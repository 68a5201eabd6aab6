// Reductions that are split, whose last part is not whole: of rows, of all of a matrix, and of dynamic length.
// ARGS: 3x17001xi32 3xi32 9000
func.func @main(%rows: tensor<3x17001xi32>, %starts: tensor<3xi32>, %open: tensor<?xf32>)
    -> (tensor<3xi32>, tensor<i32>, tensor<f32>) {
  %sums = linalg.reduce { arith.addi } ins(%rows : tensor<3x17001xi32>) outs(%starts : tensor<3xi32>) dimensions = [1]
  %seven = arith.constant dense<7> : tensor<i32>
  %parity = linalg.reduce { arith.xori } ins(%rows : tensor<3x17001xi32>) outs(%seven : tensor<i32>) dimensions = [0, 1]
  %least = arith.constant dense<-100.0> : tensor<f32>
  %greatest = linalg.reduce { arith.maximumf } ins(%open : tensor<?xf32>) outs(%least : tensor<f32>) dimensions = [0]
  return %sums, %parity, %greatest : tensor<3xi32>, tensor<i32>, tensor<f32>
}
