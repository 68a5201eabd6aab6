// Functions, branches, poison and the ops of `builtin`.

module {
  func.func private @elsewhere(i32 {llvm.noundef}) -> f32
  func.func @calls(%arg0: i32) {
    %0 = call @elsewhere(%arg0) : (i32) -> f32
    %f = constant @elsewhere : (i32) -> f32
    %1 = call_indirect %f(%arg0) : (i32) -> f32
    %2 = builtin.unrealized_conversion_cast %arg0 : i32 to si32
    %3 = ub.poison : vector<3xi8>
    return
  }

  func.func @branches(%arg0: i32, %arg1: i1) -> i32 {
    cf.assert %arg1, "it must hold"
    cf.cond_br %arg1 weights([9, 1]), ^bb1, ^bb4(%arg0 : i32)
  ^bb1:  // pred: ^bb0
    cf.switch %arg0 : i32, [
      default: ^bb3,
      4: ^bb4(%arg0 : i32),
      4294967289: ^bb2
    ]
  ^bb2:  // pred: ^bb1
    cf.br ^bb4(%arg0 : i32)
  ^bb3:  // pred: ^bb1
    ub.unreachable
  ^bb4(%0: i32):  // 3 preds: ^bb0, ^bb1, ^bb2
    return %0 : i32
  }

  module @inner {
  }
}
