// Functions of each element, and random numbers. The values are those of MLIR on a CPU.

// GIVES: 6.25, 0.0625, 0.25, 3.0625
func.func private @square() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.5, -0.25, 0.5, 1.75]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.square ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: -2, -0, 1, 2
func.func private @ceil_each() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.5, -0.25, 0.5, 1.75]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.ceil ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: -3, -1, 0, 1
func.func private @floor_each() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.5, -0.25, 0.5, 1.75]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.floor ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: -3, -0, 1, 2
func.func private @round_each() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.5, -0.25, 0.5, 1.75]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.round ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// NEAR: 2, 1.41421, 1, 0.57735
func.func private @rsqrt() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 0.5, 1.0, 3.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.rsqrt ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// NEAR: 4, 2, 1, 0.333333
func.func private @reciprocal() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 0.5, 1.0, 3.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.reciprocal ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// NEAR: 0.276326, 0.5205, 0.842701, 0.999978
func.func private @erf_each() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 0.5, 1.0, 3.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.erf ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// NEAR: 8, 3, 4, 1
func.func private @power() -> tensor<4xf32> {
  %a = arith.constant dense<[2.0, 9.0, 0.5, 3.0]> : tensor<4xf32>
  %b = arith.constant dense<[3.0, 0.5, -2.0, 0.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.powf ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: 3, 2147483647, 0, 1073741822
func.func private @div_unsigned() -> tensor<4xi32> {
  %a = arith.constant dense<[7, -1, 8, -8]> : tensor<4xi32>
  %b = arith.constant dense<[2, 2, -1, 4]> : tensor<4xi32>
  %empty = tensor.empty() : tensor<4xi32>
  %result = linalg.div_unsigned ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  return %result : tensor<4xi32>
}

// GIVES: 1, 6, 7, 4
func.func private @select() -> tensor<4xi32> {
  %a = arith.constant dense<[true, false, false, true]> : tensor<4xi1>
  %b = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c = arith.constant dense<[5, 6, 7, 8]> : tensor<4xi32>
  %empty = tensor.empty() : tensor<4xi32>
  %result = linalg.select ins(%a, %b, %c : tensor<4xi1>, tensor<4xi32>, tensor<4xi32>) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  return %result : tensor<4xi32>
}

// GIVES: 7, -1, -1, -4
func.func private @max_unsigned() -> tensor<4xi32> {
  %a = arith.constant dense<[7, -1, 8, -8]> : tensor<4xi32>
  %b = arith.constant dense<[2, 2, -1, -4]> : tensor<4xi32>
  %empty = tensor.empty() : tensor<4xi32>
  %result = linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned>
    ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
  return %result : tensor<4xi32>
}

// NEAR: 0.0396375, 1.06737, 2.09509, -0.919188, 0.108541, 1.13627
func.func private @fill_rng_2d() -> tensor<2x3xf32> {
  %least = arith.constant -1.0 : f64
  %greatest = arith.constant 3.0 : f64
  %seed = arith.constant 42 : i32
  %empty = tensor.empty() : tensor<2x3xf32>
  %result = linalg.fill_rng_2d ins(%least, %greatest, %seed : f64, f64, i32) outs(%empty : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %result : tensor<2x3xf32>
}

func.func @main() -> (
  tensor<4xf32>,
  tensor<4xf32>,
  tensor<4xf32>,
  tensor<4xf32>,
  tensor<4xf32>,
  tensor<4xf32>,
  tensor<4xf32>,
  tensor<4xf32>,
  tensor<4xi32>,
  tensor<4xi32>,
  tensor<4xi32>,
  tensor<2x3xf32>
) {
  %0 = call @square() : () -> tensor<4xf32>
  %1 = call @ceil_each() : () -> tensor<4xf32>
  %2 = call @floor_each() : () -> tensor<4xf32>
  %3 = call @round_each() : () -> tensor<4xf32>
  %4 = call @rsqrt() : () -> tensor<4xf32>
  %5 = call @reciprocal() : () -> tensor<4xf32>
  %6 = call @erf_each() : () -> tensor<4xf32>
  %7 = call @power() : () -> tensor<4xf32>
  %8 = call @div_unsigned() : () -> tensor<4xi32>
  %9 = call @select() : () -> tensor<4xi32>
  %10 = call @max_unsigned() : () -> tensor<4xi32>
  %11 = call @fill_rng_2d() : () -> tensor<2x3xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 :
    tensor<4xf32>,
    tensor<4xf32>,
    tensor<4xf32>,
    tensor<4xf32>,
    tensor<4xf32>,
    tensor<4xf32>,
    tensor<4xf32>,
    tensor<4xf32>,
    tensor<4xi32>,
    tensor<4xi32>,
    tensor<4xi32>,
    tensor<2x3xf32>
}
