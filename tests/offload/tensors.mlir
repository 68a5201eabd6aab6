// Padding, a convolution, pooling, slices and reshapes on tensors.
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel run %s --device interpreter | FileCheck %s

// The sums of 2x2 windows over [[1, 2], [3, 4]] with a border of zeros, then the greatest of each 2x2.
// CHECK: [1, 3, 2, 4, 10, 6, 3, 7, 4]
// CHECK: [10, 10, 10, 10]
// An update leaves the tensor that it started from as it was.
// CHECK: [10, 3, 10, 4, 10, 6, 3, 7, 4]
// CHECK: [1, 3, 2, 4, 10, 6, 3, 7, 4]
// CHECK: 40
func.func @main() {
  %zero = arith.constant 0 : i32
  %image = arith.constant dense<[[[[1], [2]], [[3], [4]]]]> : tensor<1x2x2x1xi32>
  %filter = arith.constant dense<1> : tensor<2x2x1x1xi32>
  %padded = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : i32
  } : tensor<1x2x2x1xi32> to tensor<1x4x4x1xi32>
  %empty = tensor.empty() : tensor<1x3x3x1xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<1x3x3x1xi32>) -> tensor<1x3x3x1xi32>
  %sums = linalg.conv_2d_nhwc_hwcf ins(%padded, %filter : tensor<1x4x4x1xi32>, tensor<2x2x1x1xi32>)
      outs(%zeros : tensor<1x3x3x1xi32>) -> tensor<1x3x3x1xi32>
  %window = tensor.empty() : tensor<2x2xi32>
  %greatest = linalg.pooling_nhwc_max {strides = dense<1> : vector<2xi64>} ins(%sums, %window : tensor<1x3x3x1xi32>, tensor<2x2xi32>)
      outs(%image : tensor<1x2x2x1xi32>) -> tensor<1x2x2x1xi32>

  %nine = tensor.collapse_shape %sums [[0, 1, 2, 3]] : tensor<1x3x3x1xi32> into tensor<9xi32>
  %four = tensor.collapse_shape %greatest [[0, 1, 2, 3]] : tensor<1x2x2x1xi32> into tensor<4xi32>
  %two = tensor.extract_slice %greatest[0, 1, 0, 0] [1, 1, 2, 1] [1, 1, 1, 1] : tensor<1x2x2x1xi32> to tensor<2xi32>
  %updated = tensor.insert_slice %two into %nine[0] [2] [2] : tensor<2xi32> into tensor<9xi32>
  %start = tensor.from_elements %zero : tensor<i32>
  %total = linalg.reduce { arith.addi } ins(%nine : tensor<9xi32>) outs(%start : tensor<i32>) dimensions = [0]

  %any_nine = tensor.cast %nine : tensor<9xi32> to tensor<*xi32>
  %any_four = tensor.cast %four : tensor<4xi32> to tensor<*xi32>
  %any_updated = tensor.cast %updated : tensor<9xi32> to tensor<*xi32>
  call @printMemrefI32(%any_nine) : (tensor<*xi32>) -> ()
  call @printMemrefI32(%any_four) : (tensor<*xi32>) -> ()
  call @printMemrefI32(%any_updated) : (tensor<*xi32>) -> ()
  call @printMemrefI32(%any_nine) : (tensor<*xi32>) -> ()
  %number = tensor.extract %total[] : tensor<i32>
  vector.print %number : i32
  return
}
func.func private @printMemrefI32(tensor<*xi32>)
