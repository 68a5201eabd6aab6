// Structured loops and branches.

module {
  func.func @loops(%arg0: index, %arg1: index, %arg2: index, %arg3: i32, %arg4: f32, %arg5: i1) {
    scf.for %arg6 = %arg0 to %arg1 step %arg2 {
    }
    %0 = scf.for unsigned %arg6 = %arg3 to %arg3 step %arg3 iter_args(%arg7 = %arg4) -> (f32)  : i32 {
      scf.yield %arg7 : f32
    }
    %1 = scf.while (%arg6 = %arg3) : (i32) -> f32 {
      scf.condition(%arg5) %arg4 : f32
    } do {
    ^bb0(%arg6: f32):
      scf.yield %arg3 : i32
    }
    return
  }

  func.func @branches(%arg0: index, %arg1: i32, %arg2: i32, %arg3: i1) {
    scf.if %arg3 {
    }
    %0 = scf.if %arg3 -> (i32) {
      scf.yield %arg1 : i32
    } else {
      scf.yield %arg2 : i32
    }
    %1 = scf.index_switch %arg0 -> i32
    case 2 {
      scf.yield %arg1 : i32
    }
    default {
      scf.yield %arg2 : i32
    }
    %2 = scf.execute_region -> i32 {
      scf.yield %arg1 : i32
    }
    %3 = scf.execute_region -> i32 no_inline {
      scf.yield %arg1 : i32
    }
    return
  }

  func.func @parallel(%arg0: index, %arg1: index, %arg2: index, %arg3: f32, %arg4: tensor<8xf32>, %arg5: tensor<2xf32>) {
    %0 = scf.parallel (%arg6) = (%arg0) to (%arg1) step (%arg2) init (%arg3) -> f32 {
      scf.reduce(%arg3 : f32) {
      ^bb0(%arg7: f32, %arg8: f32):
        scf.reduce.return %arg8 : f32
      }
    }
    scf.forall (%arg6, %arg7) in (%arg0, 8) {
    } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
    %1 = scf.forall (%arg6) = (0) to (8) step (2) shared_outs(%arg7 = %arg4) -> (tensor<8xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg5 into %arg7[%arg6] [2] [1] : tensor<2xf32> into tensor<8xf32>
      }
    }
    return
  }
}
