// Tensors become buffers, and the ops that fill them kernels. The values show where each element went.
// RUN: spirel run %s | FileCheck %s
// RUN: spirel compile %s -o - | spirv-val --target-env vulkan1.3 -

func.func private @printMemrefI32(tensor<*xi32>)

func.func @show(%four: tensor<4xi32>) {
  %any = tensor.cast %four : tensor<4xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %five = arith.constant 5 : i32
  %nine = arith.constant 9 : i32

  // CHECK: [0, 1, 4, 9]
  %squares = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    %square = arith.muli %n, %n : i32
    tensor.yield %square : i32
  } : tensor<4xi32>
  call @show(%squares) : (tensor<4xi32>) -> ()

  // CHECK: [5, 5, 5, 5]
  %fives = tensor.splat %five : tensor<4xi32>
  call @show(%fives) : (tensor<4xi32>) -> ()

  // CHECK: [4, 5, 5, 5]
  %third = tensor.extract %squares[%c2] : tensor<4xi32>
  %changed = tensor.insert %third into %fives[%c0] : tensor<4xi32>
  call @show(%changed) : (tensor<4xi32>) -> ()

  // CHECK: [9, 5, 9, 9]
  %pair = tensor.from_elements %five, %nine : tensor<2xi32>
  %padded = tensor.pad %pair low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<2xi32> to tensor<4xi32>
  call @show(%padded) : (tensor<4xi32>) -> ()

  // CHECK: [5, 5, 1, 9]
  %odd = tensor.extract_slice %squares[1] [2] [2] : tensor<4xi32> to tensor<2xi32>
  %joined = tensor.insert_slice %odd into %fives[2] [2] [1] : tensor<2xi32> into tensor<4xi32>
  call @show(%joined) : (tensor<4xi32>) -> ()

  // CHECK: [0, 4, 1, 9]
  %rows = tensor.expand_shape %squares [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %columns = linalg.transpose ins(%rows : tensor<2x2xi32>) outs(%empty : tensor<2x2xi32>) permutation = [1, 0]
  %flat = tensor.collapse_shape %columns [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  call @show(%flat) : (tensor<4xi32>) -> ()

  // CHECK: [5, 9, 5, 9]
  %tiled = scf.forall (%at) = (0) to (4) step (2) shared_outs(%all = %fives) -> tensor<4xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %pair into %all[%at] [2] [1] : tensor<2xi32> into tensor<4xi32>
    }
  }
  call @show(%tiled) : (tensor<4xi32>) -> ()

  // CHECK: {{^2$}}
  %open = tensor.cast %pair : tensor<2xi32> to tensor<?xi32>
  %size = tensor.dim %open, %c0 : tensor<?xi32>
  vector.print %size : index
  return
}
