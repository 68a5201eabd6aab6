// Sorting, and the best few of a row.

// Equal keys keep their order.
// GIVES: 0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 3, 0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 3
// GIVES: 6, 7, 8, 9, 3, 5, 10, 4, 0, 1, 2, 3, 4, 8, 7, 9, 2, 5, 6, 0, 1, 10
func.func private @stable() -> (tensor<2x11xi32>, tensor<2x11xi32>) {
  %x = arith.constant dense<[[3, 3, 3, 1, 2, 1, 0, 0, 0, 0, 1], [3, 3, 2, 0, 0, 2, 2, 1, 0, 1, 3]]>
    : tensor<2x11xi32>
  %positions = arith.constant dense<[[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]]>
    : tensor<2x11xi32>
  %y:2 = tm_tensor.sort dimension(1) outs(%x, %positions : tensor<2x11xi32>, tensor<2x11xi32>) {
  ^bb0(%a: i32, %b: i32, %i: i32, %j: i32):
    %is_first = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %is_first : i1
  } -> tensor<2x11xi32>, tensor<2x11xi32>
  return %y#0, %y#1 : tensor<2x11xi32>, tensor<2x11xi32>
}

// GIVES: 2, 2, 2, 1, 1, 1, 1, 1, 0, 0
// GIVES: 0, 1, 3, 0, 2, 2, 4, 3, 1, 4
func.func private @stable_with_strict_comparator() -> (tensor<?x?xi32>, tensor<?x?xi32>) {
  %x_static = arith.constant dense<[[2, 1], [0, 2], [1, 1], [2, 1], [1, 0]]> : tensor<5x2xi32>
  %x = tensor.cast %x_static : tensor<5x2xi32> to tensor<?x?xi32>
  %positions_static = arith.constant dense<[[0, 0], [1, 1], [2, 2], [3, 3], [4, 4]]> : tensor<5x2xi32>
  %positions = tensor.cast %positions_static : tensor<5x2xi32> to tensor<?x?xi32>
  %y:2 = tm_tensor.sort dimension(0) outs(%x, %positions : tensor<?x?xi32>, tensor<?x?xi32>) {
  ^bb0(%a: i32, %b: i32, %i: i32, %j: i32):
    %is_first = arith.cmpi sgt, %a, %b : i32
    tm_tensor.yield %is_first : i1
  } -> tensor<?x?xi32>, tensor<?x?xi32>
  return %y#0, %y#1 : tensor<?x?xi32>, tensor<?x?xi32>
}

// NaN is the greatest, as in PyTorch.
// GIVES: -1, 0.5, 2, inf, NaN, NaN
// GIVES: 2, 5, 0, 3, 1, 4
func.func private @nans_last() -> (tensor<6xf32>, tensor<6xi32>) {
  %x = arith.constant dense<[2.0, 0x7FC00000, -1.0, 0x7F800000, 0x7FC00000, 0.5]> : tensor<6xf32>
  %positions = arith.constant dense<[0, 1, 2, 3, 4, 5]> : tensor<6xi32>
  %y:2 = tm_tensor.sort dimension(0) outs(%x, %positions : tensor<6xf32>, tensor<6xi32>) {
  ^bb0(%a: f32, %b: f32, %i: i32, %j: i32):
    %is_first = arith.cmpf ole, %a, %b : f32
    tm_tensor.yield %is_first : i1
  } -> tensor<6xf32>, tensor<6xi32>
  return %y#0, %y#1 : tensor<6xf32>, tensor<6xi32>
}

// GIVES: NaN, NaN, inf, 2, 0.5, -1
// GIVES: 1, 4, 3, 0, 5, 2
func.func private @nans_first() -> (tensor<6xf32>, tensor<6xi32>) {
  %x = arith.constant dense<[2.0, 0x7FC00000, -1.0, 0x7F800000, 0x7FC00000, 0.5]> : tensor<6xf32>
  %positions = arith.constant dense<[0, 1, 2, 3, 4, 5]> : tensor<6xi32>
  %y:2 = tm_tensor.sort dimension(0) outs(%x, %positions : tensor<6xf32>, tensor<6xi32>) {
  ^bb0(%a: f32, %b: f32, %i: i32, %j: i32):
    %is_first = arith.cmpf oge, %a, %b : f32
    tm_tensor.yield %is_first : i1
  } -> tensor<6xf32>, tensor<6xi32>
  return %y#0, %y#1 : tensor<6xf32>, tensor<6xi32>
}

// GIVES: 3, 1
// GIVES: 0, 0
func.func private @one_element() -> (tensor<2x1xi32>, tensor<2x1xi32>) {
  %x = arith.constant dense<[[3], [1]]> : tensor<2x1xi32>
  %positions = arith.constant dense<[[0], [0]]> : tensor<2x1xi32>
  %y:2 = tm_tensor.sort dimension(1) outs(%x, %positions : tensor<2x1xi32>, tensor<2x1xi32>) {
  ^bb0(%a: i32, %b: i32, %i: i32, %j: i32):
    %is_first = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %is_first : i1
  } -> tensor<2x1xi32>, tensor<2x1xi32>
  return %y#0, %y#1 : tensor<2x1xi32>, tensor<2x1xi32>
}

// GIVES: 3, 2, 2, 3, 2, 1
// GIVES: 0, 2, 3, 2, 4, 0
func.func private @top_k() -> (tensor<2x3xf32>, tensor<2x3xi32>) {
  %x = arith.constant dense<[[3.0, 1.0, 2.0, 2.0, 0.0, 0.0], [1.0, 0.0, 3.0, 1.0, 2.0, 0.0]]>
    : tensor<2x6xf32>
  %worst = arith.constant dense<[[-100.0, -100.0, -100.0], [-100.0, -100.0, -100.0]]> : tensor<2x3xf32>
  %last = arith.constant dense<[[99, 99, 99], [99, 99, 99]]> : tensor<2x3xi32>
  %y:2 = tm_tensor.topk dimension(1) ins(%x : tensor<2x6xf32>)
    outs(%worst, %last : tensor<2x3xf32>, tensor<2x3xi32>) {
  ^bb0(%a: f32, %b: f32):
    %is_better = arith.cmpf ogt, %a, %b : f32
    tm_tensor.yield %is_better : i1
  } -> tensor<2x3xf32>, tensor<2x3xi32>
  return %y#0, %y#1 : tensor<2x3xf32>, tensor<2x3xi32>
}

// GIVES: 2, 2, 2, 1
// GIVES: 46, 47, 47, 49
func.func private @top_k_with_indices() -> (tensor<?x?xf32>, tensor<?x?xi32>) {
  %x_static = arith.constant dense<[[2.0, 1.0], [0.0, 1.0], [1.0, 0.0], [2.0, 2.0], [2.0, 0.0]]>
    : tensor<5x2xf32>
  %x = tensor.cast %x_static : tensor<5x2xf32> to tensor<?x?xf32>
  %indices_static = arith.constant dense<[[50, 50], [49, 49], [48, 48], [47, 47], [46, 46]]>
    : tensor<5x2xi32>
  %indices = tensor.cast %indices_static : tensor<5x2xi32> to tensor<?x?xi32>
  %worst_static = arith.constant dense<[[-100.0, -100.0], [-100.0, -100.0]]> : tensor<2x2xf32>
  %worst = tensor.cast %worst_static : tensor<2x2xf32> to tensor<?x?xf32>
  %last_static = arith.constant dense<[[99, 99], [99, 99]]> : tensor<2x2xi32>
  %last = tensor.cast %last_static : tensor<2x2xi32> to tensor<?x?xi32>
  %y:2 = tm_tensor.topk dimension(0) ins(%x, %indices : tensor<?x?xf32>, tensor<?x?xi32>)
    outs(%worst, %last : tensor<?x?xf32>, tensor<?x?xi32>) {
  ^bb0(%a: f32, %b: f32):
    %is_better = arith.cmpf ogt, %a, %b : f32
    tm_tensor.yield %is_better : i1
  } -> tensor<?x?xf32>, tensor<?x?xi32>
  return %y#0, %y#1 : tensor<?x?xf32>, tensor<?x?xi32>
}

func.func @main() -> (
  tensor<2x11xi32>, tensor<2x11xi32>,
  tensor<?x?xi32>, tensor<?x?xi32>,
  tensor<6xf32>, tensor<6xi32>,
  tensor<6xf32>, tensor<6xi32>,
  tensor<2x1xi32>, tensor<2x1xi32>,
  tensor<2x3xf32>, tensor<2x3xi32>,
  tensor<?x?xf32>, tensor<?x?xi32>
) {
  %0:2 = call @stable() : () -> (tensor<2x11xi32>, tensor<2x11xi32>)
  %1:2 = call @stable_with_strict_comparator() : () -> (tensor<?x?xi32>, tensor<?x?xi32>)
  %2:2 = call @nans_last() : () -> (tensor<6xf32>, tensor<6xi32>)
  %3:2 = call @nans_first() : () -> (tensor<6xf32>, tensor<6xi32>)
  %4:2 = call @one_element() : () -> (tensor<2x1xi32>, tensor<2x1xi32>)
  %5:2 = call @top_k() : () -> (tensor<2x3xf32>, tensor<2x3xi32>)
  %6:2 = call @top_k_with_indices() : () -> (tensor<?x?xf32>, tensor<?x?xi32>)
  return %0#0, %0#1, %1#0, %1#1, %2#0, %2#1, %3#0, %3#1, %4#0, %4#1, %5#0, %5#1, %6#0, %6#1 :
    tensor<2x11xi32>, tensor<2x11xi32>,
    tensor<?x?xi32>, tensor<?x?xi32>,
    tensor<6xf32>, tensor<6xi32>,
    tensor<6xf32>, tensor<6xi32>,
    tensor<2x1xi32>, tensor<2x1xi32>,
    tensor<2x3xf32>, tensor<2x3xi32>,
    tensor<?x?xf32>, tensor<?x?xi32>
}
