// Named ops on each element of a tensor.

// GIVES: 2, 0.5, 8, 4
func.func private @abs() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.abs ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: 2, -0.5, -8, 4
func.func private @negf() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.negf ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: -2, 0.5, 8, -4
func.func private @copy() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.copy ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// NEAR: 0.13534, 1.6487, 2981, 0.018316
func.func private @exp() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.exp ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// NEAR: -0.96403, 0.46212, 1, -0.99933
func.func private @tanh() -> tensor<4xf32> {
  %a = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.tanh ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// NEAR: -1.3863, 0, 1.3863, 2.1972
func.func private @log() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 1.0, 4.0, 9.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.log ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// NEAR: 0.5, 1, 2, 3
func.func private @sqrt() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 1.0, 4.0, 9.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.sqrt ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: -1.75, 1.5, 12, 5
func.func private @add() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 1.0, 4.0, 9.0]> : tensor<4xf32>
  %b = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.add ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: 2.25, 0.5, -4, 13
func.func private @sub() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 1.0, 4.0, 9.0]> : tensor<4xf32>
  %b = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.sub ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: -0.5, 0.5, 32, -36
func.func private @mul() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 1.0, 4.0, 9.0]> : tensor<4xf32>
  %b = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.mul ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: -0.125, 2, 0.5, -2.25
func.func private @div() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 1.0, 4.0, 9.0]> : tensor<4xf32>
  %b = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.div ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: 0.25, 1, 8, 9
func.func private @max() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 1.0, 4.0, 9.0]> : tensor<4xf32>
  %b = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.max ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

// GIVES: -2, 0.5, 4, -4
func.func private @min() -> tensor<4xf32> {
  %a = arith.constant dense<[0.25, 1.0, 4.0, 9.0]> : tensor<4xf32>
  %b = arith.constant dense<[-2.0, 0.5, 8.0, -4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %result = linalg.min ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %result : tensor<4xf32>
}

func.func @main() -> (
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>,
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>,
    tensor<4xf32>) {
  %abs = call @abs() : () -> tensor<4xf32>
  %negf = call @negf() : () -> tensor<4xf32>
  %copy = call @copy() : () -> tensor<4xf32>
  %exp = call @exp() : () -> tensor<4xf32>
  %tanh = call @tanh() : () -> tensor<4xf32>
  %log = call @log() : () -> tensor<4xf32>
  %sqrt = call @sqrt() : () -> tensor<4xf32>
  %add = call @add() : () -> tensor<4xf32>
  %sub = call @sub() : () -> tensor<4xf32>
  %mul = call @mul() : () -> tensor<4xf32>
  %div = call @div() : () -> tensor<4xf32>
  %max = call @max() : () -> tensor<4xf32>
  %min = call @min() : () -> tensor<4xf32>
  return
    %abs, %negf, %copy, %exp, %tanh, %log, %sqrt, %add, %sub, %mul, %div, %max, %min :
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>,
    tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>,
    tensor<4xf32>
}
