// Bytes go to cooperative matrices or to dot products, and with zero points only to the latter.
// ARGS: 40x24xi8 24x35xi8 40x35xi32
!sums = tensor<40x35xi32>
func.func @main(%a: tensor<40x24xi8>, %b: tensor<24x35xi8>, %c: !sums) -> (!sums, !sums) {
  %plain = linalg.matmul ins(%a, %b : tensor<40x24xi8>, tensor<24x35xi8>) outs(%c : !sums) -> !sums
  %left_zero = arith.constant -7 : i32
  %right_zero = arith.constant 100 : i32
  %shifted = linalg.quantized_matmul
      ins(%a, %b, %left_zero, %right_zero : tensor<40x24xi8>, tensor<24x35xi8>, i32, i32) outs(%c : !sums) -> !sums
  return %plain, %shifted : !sums, !sums
}
