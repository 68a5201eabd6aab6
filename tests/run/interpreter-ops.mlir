// The expected lines are what mlir-runner prints.
// RUN: spirel run %s --device interpreter | FileCheck %s

// CHECK: ( ( 6, -1 ), ( 7, -1 ), ( 8, -1 ) )
// CHECK: ( 22, -2 )
// CHECK: ( ( 484, -44 ), ( -44, 4 ) )
// CHECK: ( ( 6, -1 ), ( 484, -44 ), ( -44, 4 ) )
// CHECK: ( 22, 0, 0, 0, -2, -1, -1, -1 )
// CHECK: ( 8, 99, 2, 5 )
// CHECK: rank = 3 offset = 0 sizes = [2, 2, 2] strides = [4, 2, 1] data =
// CHECK: {{.+}}8,    2],
// CHECK: [5,    4]],
// CHECK: {{.+}}5,    6],
// CHECK: [7,    8]]]
// CHECK: 6
// CHECK: 384
// CHECK: 25
memref.global @table : memref<2x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %pad = arith.constant -1 : i32
  %table = memref.get_global @table : memref<2x4xi32>
  %turned = vector.transfer_read %table[%c1, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<2x4xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  %ones = arith.constant dense<1> : vector<2xi32>
  %sums = vector.multi_reduction <add>, %turned, %ones [0] : vector<3x2xi32> to vector<2xi32>
  vector.print %sums : vector<2xi32>
  %outer = vector.outerproduct %sums, %sums : vector<2xi32>, vector<2xi32>
  vector.print %outer : vector<2x2xi32>
  %patched = vector.insert_strided_slice %outer, %turned {offsets = [1, 0], strides = [1, 1]}
      : vector<2x2xi32> into vector<3x2xi32>
  vector.print %patched : vector<3x2xi32>
  %bytes = vector.bitcast %sums : vector<2xi32> to vector<8xi8>
  vector.print %bytes : vector<8xi8>

  %flat = memref.collapse_shape %table [[0, 1]] : memref<2x4xi32> into memref<8xi32>
  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %offsets = arith.constant dense<[6, 99, 0, 3]> : vector<4xi32>
  %gathered = vector.gather %flat[%c1][%offsets], %mask, %offsets
      : memref<8xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %gathered : vector<4xi32>
  vector.compressstore %flat[%c0], %mask, %gathered : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 2, 2] : memref<8xi32> into memref<2x2x2xi32>
  %any = memref.cast %cube : memref<2x2x2xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()

  %row, %column = affine.delinearize_index %c7 into (4, 3) : index, index
  %back = affine.linearize_index [%column, %row] by (3, 4) : index
  vector.print %back : index
  %product = affine.parallel (%i) = (0) to (8) step (2) reduce ("muli") -> i32 {
    %x = affine.load %flat[7 - %i] : memref<8xi32>
    affine.yield %x : i32
  }
  vector.print %product : i32
  %z = complex.constant [3.0 : f32, -4.0 : f32] : complex<f32>
  %square = complex.mul %z, %z : complex<f32>
  %length = complex.abs %square : complex<f32>
  vector.print %length : f32
  return
}
func.func private @printMemrefI32(memref<*xi32>)
