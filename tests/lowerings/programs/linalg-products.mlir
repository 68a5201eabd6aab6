// Products, each added to an output that starts at 100.

// GIVES: 82
func.func private @dot() -> tensor<i32> {
  %a = arith.constant dense<[6, -8, -6]> : tensor<3xi32>
  %b = arith.constant dense<[-5, -6, 6]> : tensor<3xi32>
  %start = arith.constant dense<100> : tensor<i32>
  %result = linalg.dot
    ins(%a, %b : tensor<3xi32>, tensor<3xi32>) outs(%start : tensor<i32>) -> tensor<i32>
  return %result : tensor<i32>
}

// GIVES: 150, 88
func.func private @matvec() -> tensor<2xi32> {
  %a = arith.constant dense<[[7, 2, -9], [-8, -3, -1]]> : tensor<2x3xi32>
  %b = arith.constant dense<[2, 0, -4]> : tensor<3xi32>
  %start = arith.constant dense<100> : tensor<2xi32>
  %result = linalg.matvec
    ins(%a, %b : tensor<2x3xi32>, tensor<3xi32>) outs(%start : tensor<2xi32>) -> tensor<2xi32>
  return %result : tensor<2xi32>
}

// GIVES: 178, 134
func.func private @vecmat() -> tensor<2xi32> {
  %a = arith.constant dense<[-6, 4, 4]> : tensor<3xi32>
  %b = arith.constant dense<[[-9, -7], [-1, -2], [7, 0]]> : tensor<3x2xi32>
  %start = arith.constant dense<100> : tensor<2xi32>
  %result = linalg.vecmat
    ins(%a, %b : tensor<3xi32>, tensor<3x2xi32>) outs(%start : tensor<2xi32>) -> tensor<2xi32>
  return %result : tensor<2xi32>
}

// GIVES: 76, 95, 65, 157
func.func private @matmul() -> tensor<2x2xi32> {
  %a = arith.constant dense<[[-2, -1, 3], [2, -6, 5]]> : tensor<2x3xi32>
  %b = arith.constant dense<[[5, 9], [5, -4], [-3, 3]]> : tensor<3x2xi32>
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.matmul
    ins(%a, %b : tensor<2x3xi32>, tensor<3x2xi32>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

// GIVES: 122, 165, 31, 131
func.func private @batch_matvec() -> tensor<2x2xi32> {
  %a = arith.constant dense<[[[3, 4, 7], [-4, 8, -9]], [[-8, 9, 8], [-4, -7, -4]]]> : tensor<2x2x3xi32>
  %b = arith.constant dense<[[-9, 7, 3], [2, -5, -1]]> : tensor<2x3xi32>
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.batch_matvec
    ins(%a, %b : tensor<2x2x3xi32>, tensor<2x3xi32>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

// GIVES: 75, 72, 68, 66
func.func private @batch_vecmat() -> tensor<2x2xi32> {
  %a = arith.constant dense<[[-6, 5, 0], [-9, -5, 4]]> : tensor<2x3xi32>
  %b = arith.constant dense<[[[0, -2], [-5, -8], [2, 3]], [[0, 8], [8, -6], [2, 2]]]>
    : tensor<2x3x2xi32>
  %start = arith.constant dense<100> : tensor<2x2xi32>
  %result = linalg.batch_vecmat
    ins(%a, %b : tensor<2x3xi32>, tensor<2x3x2xi32>) outs(%start : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %result : tensor<2x2xi32>
}

// GIVES: 165, 61, 107, 87, 146, 96, 127, 155
func.func private @batch_matmul() -> tensor<2x2x2xi32> {
  %a = arith.constant dense<[[[-5, -4, 0], [5, -4, 4]], [[3, -5, -2], [6, 7, 3]]]> : tensor<2x2x3xi32>
  %b = arith.constant dense<[[[-9, 3], [-5, 6], [8, -1]], [[9, 5], [-3, 7], [-2, -8]]]>
    : tensor<2x3x2xi32>
  %start = arith.constant dense<100> : tensor<2x2x2xi32>
  %result = linalg.batch_matmul
    ins(%a, %b : tensor<2x2x3xi32>, tensor<2x3x2xi32>) outs(%start : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %result : tensor<2x2x2xi32>
}

func.func @main() -> (
    tensor<i32>, tensor<2xi32>, tensor<2xi32>, tensor<2x2xi32>, tensor<2x2xi32>,
    tensor<2x2xi32>, tensor<2x2x2xi32>) {
  %dot = call @dot() : () -> tensor<i32>
  %matvec = call @matvec() : () -> tensor<2xi32>
  %vecmat = call @vecmat() : () -> tensor<2xi32>
  %matmul = call @matmul() : () -> tensor<2x2xi32>
  %batch_matvec = call @batch_matvec() : () -> tensor<2x2xi32>
  %batch_vecmat = call @batch_vecmat() : () -> tensor<2x2xi32>
  %batch_matmul = call @batch_matmul() : () -> tensor<2x2x2xi32>
  return
    %dot, %matvec, %vecmat, %matmul, %batch_matvec, %batch_vecmat, %batch_matmul :
    tensor<i32>, tensor<2xi32>, tensor<2xi32>, tensor<2x2xi32>, tensor<2x2xi32>,
    tensor<2x2xi32>, tensor<2x2x2xi32>
}
