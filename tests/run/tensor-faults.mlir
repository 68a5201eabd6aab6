// The interpreter reports a fault on tensors at its op.
// RUN: not spirel run %s --device interpreter --entry extract --arg 4 2>&1 | FileCheck %s --check-prefix=EXTRACT
// RUN: not spirel run %s --device interpreter --entry slice --arg 3 2>&1 | FileCheck %s --check-prefix=SLICE
// RUN: not spirel run %s --device interpreter --entry add --arg 3 2>&1 | FileCheck %s --check-prefix=ADD
// RUN: not spirel run %s --device interpreter --entry dot --arg 3 2>&1 | FileCheck %s --check-prefix=DOT
// RUN: not spirel run %s --device interpreter --entry convolve --arg 3 2>&1 | FileCheck %s --check-prefix=CONV
// RUN: not spirel run %s --device interpreter --entry cast --arg 3 2>&1 | FileCheck %s --check-prefix=CAST

func.func @extract(%i: index) -> f32 {
  %four = arith.constant dense<1.0> : tensor<4xf32>
  // EXTRACT: :[[@LINE+1]]:{{.*}} the index [4] is outside the shape [4]
  %x = tensor.extract %four[%i] : tensor<4xf32>
  return %x : f32
}

func.func @slice(%i: index) -> tensor<2xf32> {
  %four = arith.constant dense<1.0> : tensor<4xf32>
  // SLICE: :[[@LINE+1]]:{{.*}} the slice at [3] of sizes [2] and strides [1] is outside the shape [4]
  %part = tensor.extract_slice %four[%i] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %part : tensor<2xf32>
}

func.func @add(%size: index) -> tensor<?xf32> {
  %c4 = arith.constant 4 : index
  %a = tensor.empty(%c4) : tensor<?xf32>
  %b = tensor.empty(%size) : tensor<?xf32>
  // ADD: :[[@LINE+1]]:{{.*}} mismatched shapes: an operand has [3], but needs [4]
  %sum = arith.addf %a, %b : tensor<?xf32>
  return %sum : tensor<?xf32>
}

func.func @dot(%size: index) -> tensor<f32> {
  %four = arith.constant dense<1.0> : tensor<4xf32>
  %other = tensor.empty(%size) : tensor<?xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  // DOT: :[[@LINE+1]]:{{.*}} operand 1 has [3], but the others need 4
  %dot = linalg.dot ins(%four, %other : tensor<4xf32>, tensor<?xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  return %dot : tensor<f32>
}

func.func @convolve(%size: index) -> tensor<2xf32> {
  %input = tensor.empty(%size) : tensor<?xf32>
  %filter = arith.constant dense<1.0> : tensor<3xf32>
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  // CONV: :[[@LINE+1]]:{{.*}} operand 0 has the shape [3], but its index 0 reaches 3
  %out = linalg.conv_1d ins(%input, %filter : tensor<?xf32>, tensor<3xf32>) outs(%zeros : tensor<2xf32>) -> tensor<2xf32>
  return %out : tensor<2xf32>
}

func.func @cast(%size: index) -> tensor<4xf32> {
  %any = tensor.empty(%size) : tensor<?xf32>
  // CAST: :[[@LINE+1]]:{{.*}} the result has [3], but its type says [4]
  %four = tensor.cast %any : tensor<?xf32> to tensor<4xf32>
  return %four : tensor<4xf32>
}
