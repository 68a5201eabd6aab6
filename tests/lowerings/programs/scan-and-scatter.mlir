// Running totals, and updates that may meet.

// A difference shows the order of the arguments.
// GIVES: 1, 3, -4, -7, -6, -3, 3, 9
// GIVES: -7, 9
func.func private @inclusive_scan() -> (tensor<2x4xi32>, tensor<2xi32>) {
  %x = arith.constant dense<[[1, -2, 7, 3], [-6, -3, -6, -6]]> : tensor<2x4xi32>
  %start = arith.constant dense<[100, 100]> : tensor<2xi32>
  %y:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%x : tensor<2x4xi32>)
    outs(%x, %start : tensor<2x4xi32>, tensor<2xi32>) {
  ^bb0(%total: i32, %next: i32):
    %new = arith.subi %total, %next : i32
    tm_tensor.yield %new : i32
  } -> tensor<2x4xi32>, tensor<2xi32>
  return %y#0, %y#1 : tensor<2x4xi32>, tensor<2xi32>
}

// GIVES: 100, 93, 85, 86, 91
// GIVES: 91
func.func private @exclusive_scan() -> (tensor<5xi32>, tensor<i32>) {
  %x = arith.constant dense<[7, 8, -1, -5, 6]> : tensor<5xi32>
  %start = arith.constant dense<100> : tensor<i32>
  %y:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%x : tensor<5xi32>)
    outs(%x, %start : tensor<5xi32>, tensor<i32>) {
  ^bb0(%total: i32, %next: i32):
    %new = arith.subi %total, %next : i32
    tm_tensor.yield %new : i32
  } -> tensor<5xi32>, tensor<i32>
  return %y#0, %y#1 : tensor<5xi32>, tensor<i32>
}

// GIVES: -7, -7, -3, -4, 0, 0, -5, 2, -6, -1, -14, -9
// GIVES: 0, 0, -14, -9
func.func private @dynamic_scan() -> (tensor<?x?x?xi32>, tensor<?x?xi32>) {
  %x_static = arith.constant dense<[[[-7, -7], [-4, -3], [-3, -4]], [[-5, 2], [1, 3], [8, 8]]]>
    : tensor<2x3x2xi32>
  %x = tensor.cast %x_static : tensor<2x3x2xi32> to tensor<?x?x?xi32>
  %start_static = arith.constant dense<[[100, 100], [100, 100]]> : tensor<2x2xi32>
  %start = tensor.cast %start_static : tensor<2x2xi32> to tensor<?x?xi32>
  %y:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%x : tensor<?x?x?xi32>)
    outs(%x, %start : tensor<?x?x?xi32>, tensor<?x?xi32>) {
  ^bb0(%total: i32, %next: i32):
    %new = arith.subi %total, %next : i32
    tm_tensor.yield %new : i32
  } -> tensor<?x?x?xi32>, tensor<?x?xi32>
  return %y#0, %y#1 : tensor<?x?x?xi32>, tensor<?x?xi32>
}

// Each update appends a digit, which shows their order.
// GIVES: 15, 18, 1, 1, 137, 182
func.func private @scatter_rows() -> tensor<3x2xi32> {
  %x = arith.constant dense<[[1, 1], [1, 1], [1, 1]]> : tensor<3x2xi32>
  %updates = arith.constant dense<[[[3, 8]], [[5, 8]], [[7, 2]]]> : tensor<3x1x2xi32>
  %at = arith.constant dense<[[2], [0], [2]]> : tensor<3x1xi64>
  %y = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
    ins(%updates, %at : tensor<3x1x2xi32>, tensor<3x1xi64>) outs(%x : tensor<3x2xi32>) {
  ^bb0(%update: i32, %old: i32):
    %ten = arith.constant 10 : i32
    %shifted = arith.muli %old, %ten : i32
    %new = arith.addi %shifted, %update : i32
    tm_tensor.yield %new : i32
  } -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

// This is how IREE spells the attribute.
// GIVES: 19, 12, 1, 1, 1, 199
func.func private @scatter_elements() -> tensor<2x3xi32> {
  %x = arith.constant dense<[[1, 1, 1], [1, 1, 1]]> : tensor<2x3xi32>
  %updates = arith.constant dense<[9, 9, 9, 2]> : tensor<4xi32>
  %at = arith.constant dense<[[2, 1], [0, 0], [2, 1], [1, 0]]> : tensor<4x2xi64>
  %y = tm_tensor.scatter <{dimension_map = array<i64: 1, 0>}> unique_indices(false)
    ins(%updates, %at : tensor<4xi32>, tensor<4x2xi64>) outs(%x : tensor<2x3xi32>) {
  ^bb0(%update: i32, %old: i32):
    %ten = arith.constant 10 : i32
    %shifted = arith.muli %old, %ten : i32
    %new = arith.addi %shifted, %update : i32
    tm_tensor.yield %new : i32
  } -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// GIVES: 1, 13, 179, 13, 1, 16, 122, 18, 1, 1, 1, 1
func.func private @scatter_overlapping_windows() -> tensor<?x?xi32> {
  %x_static = arith.constant dense<[[1, 1, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1]]> : tensor<3x4xi32>
  %x = tensor.cast %x_static : tensor<3x4xi32> to tensor<?x?xi32>
  %updates_static = arith.constant dense<[[[3, 7], [6, 2]], [[9, 3], [2, 8]]]> : tensor<2x2x2xi32>
  %updates = tensor.cast %updates_static : tensor<2x2x2xi32> to tensor<?x?x?xi32>
  %at = arith.constant dense<[[1], [2]]> : tensor<2x1xi64>
  %y = tm_tensor.scatter {dimension_map = array<i64: 1>} unique_indices(false)
    ins(%updates, %at : tensor<?x?x?xi32>, tensor<2x1xi64>) outs(%x : tensor<?x?xi32>) {
  ^bb0(%update: i32, %old: i32):
    %ten = arith.constant 10 : i32
    %shifted = arith.muli %old, %ten : i32
    %new = arith.addi %shifted, %update : i32
    tm_tensor.yield %new : i32
  } -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// GIVES: 13, 19, 1, 1, 16, 12
func.func private @scatter_unique_rows() -> tensor<3x2xi32> {
  %x = arith.constant dense<[[1, 1], [1, 1], [1, 1]]> : tensor<3x2xi32>
  %updates = arith.constant dense<[[6, 2], [3, 9]]> : tensor<2x2xi32>
  %at = arith.constant dense<[[2], [0]]> : tensor<2x1xi64>
  %y = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true)
    ins(%updates, %at : tensor<2x2xi32>, tensor<2x1xi64>) outs(%x : tensor<3x2xi32>) {
  ^bb0(%update: i32, %old: i32):
    %ten = arith.constant 10 : i32
    %shifted = arith.muli %old, %ten : i32
    %new = arith.addi %shifted, %update : i32
    tm_tensor.yield %new : i32
  } -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

func.func @main() -> (
  tensor<2x4xi32>, tensor<2xi32>,
  tensor<5xi32>, tensor<i32>,
  tensor<?x?x?xi32>, tensor<?x?xi32>,
  tensor<3x2xi32>,
  tensor<2x3xi32>,
  tensor<?x?xi32>,
  tensor<3x2xi32>
) {
  %0:2 = call @inclusive_scan() : () -> (tensor<2x4xi32>, tensor<2xi32>)
  %1:2 = call @exclusive_scan() : () -> (tensor<5xi32>, tensor<i32>)
  %2:2 = call @dynamic_scan() : () -> (tensor<?x?x?xi32>, tensor<?x?xi32>)
  %3 = call @scatter_rows() : () -> tensor<3x2xi32>
  %4 = call @scatter_elements() : () -> tensor<2x3xi32>
  %5 = call @scatter_overlapping_windows() : () -> tensor<?x?xi32>
  %6 = call @scatter_unique_rows() : () -> tensor<3x2xi32>
  return %0#0, %0#1, %1#0, %1#1, %2#0, %2#1, %3, %4, %5, %6 :
    tensor<2x4xi32>, tensor<2xi32>,
    tensor<5xi32>, tensor<i32>,
    tensor<?x?x?xi32>, tensor<?x?xi32>,
    tensor<3x2xi32>,
    tensor<2x3xi32>,
    tensor<?x?xi32>,
    tensor<3x2xi32>
}
