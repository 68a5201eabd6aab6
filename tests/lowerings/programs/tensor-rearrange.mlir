// Elements that move into tiles, to and from coordinates, and to another type.

// GIVES: 1, 6, 2, 7, 3, 8, 11, -1, 12, -1, 13, -1, 4, 9, 5, 10, -1, -1, 14, -1, 15, -1, -1, -1
// GIVES: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
func.func private @pack() -> (tensor<2x2x3x2xi32>, tensor<3x5xi32>) {
  %x = arith.constant dense<[[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14, 15]]> : tensor<3x5xi32>
  %padding = arith.constant -1 : i32
  %tiles = tensor.empty() : tensor<2x2x3x2xi32>
  %packed = linalg.pack %x padding_value(%padding : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
    inner_tiles = [3, 2] into %tiles : tensor<3x5xi32> -> tensor<2x2x3x2xi32>
  %rows = tensor.empty() : tensor<3x5xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
    inner_tiles = [3, 2] into %rows : tensor<2x2x3x2xi32> -> tensor<3x5xi32>
  return %packed, %unpacked : tensor<2x2x3x2xi32>, tensor<3x5xi32>
}

// Three dimensions tell a permutation from its inverse.
// GIVES: 0, 1, 4, 5, 8, 9, 12, 13, 16, 17, 20, 21, 2, 3, 6, 7, 10, 11, 14, 15, 18, 19, 22, 23
// GIVES: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23
func.func private @dynamic_pack() -> (tensor<?x?x?x?xi32>, tensor<?x?x?xi32>) {
  %x_static = arith.constant dense<[[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], [[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]]>
    : tensor<2x3x4xi32>
  %x = tensor.cast %x_static : tensor<2x3x4xi32> to tensor<?x?x?xi32>
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %tiles = tensor.empty(%two, %two, %three, %two) : tensor<?x?x?x?xi32>
  %packed = linalg.pack %x outer_dims_perm = [2, 0, 1] inner_dims_pos = [2]
    inner_tiles = [%two] into %tiles : tensor<?x?x?xi32> -> tensor<?x?x?x?xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [2, 0, 1] inner_dims_pos = [2]
    inner_tiles = [%two] into %x : tensor<?x?x?x?xi32> -> tensor<?x?x?xi32>
  return %packed, %unpacked : tensor<?x?x?x?xi32>, tensor<?x?x?xi32>
}

// GIVES: 6, 8, 10, 1, 3, 5
// GIVES: 6, 8, 10, 1, 3, 5
func.func private @gather() -> (tensor<2x1x3x1xi32>, tensor<2x?xi32>) {
  %x = arith.constant dense<[[[0, 1], [2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]]> : tensor<2x3x2xi32>
  %at = arith.constant dense<[[1, 0], [0, 1]]> : tensor<2x2xi32>
  %full = tensor.gather %x[%at] gather_dims([0, 2]) : (tensor<2x3x2xi32>, tensor<2x2xi32>) -> tensor<2x1x3x1xi32>
  %any = tensor.cast %x : tensor<2x3x2xi32> to tensor<?x?x?xi32>
  %reduced = tensor.gather %any[%at] gather_dims([0, 2]) : (tensor<?x?x?xi32>, tensor<2x2xi32>) -> tensor<2x?xi32>
  return %full, %reduced : tensor<2x1x3x1xi32>, tensor<2x?xi32>
}

// GIVES: -4, 1, -1, -5, 4, -2, -6, 7, -3
func.func private @scatter() -> tensor<3x3xi32> {
  %x = arith.constant dense<[[0, 1, 2], [3, 4, 5], [6, 7, 8]]> : tensor<3x3xi32>
  %columns = arith.constant dense<[[-1, -2, -3], [-4, -5, -6]]> : tensor<2x3xi32>
  %at = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %y = tensor.scatter %columns into %x[%at] scatter_dims([1]) unique
    : (tensor<2x3xi32>, tensor<3x3xi32>, tensor<2x1xindex>) -> tensor<3x3xi32>
  return %y : tensor<3x3xi32>
}

// GIVES: 1016, 3072
func.func private @bitcast() -> tensor<2xi32> {
  %x = arith.constant dense<[1.0, -2.0]> : tensor<2xf32>
  %unsigned = tensor.bitcast %x : tensor<2xf32> to tensor<?xui32>
  %y = tensor.bitcast %unsigned : tensor<?xui32> to tensor<2xi32>
  %shift = arith.constant dense<20> : tensor<2xi32>
  %high = arith.shrui %y, %shift : tensor<2xi32>
  return %high : tensor<2xi32>
}

func.func @main() -> (
  tensor<2x2x3x2xi32>, tensor<3x5xi32>,
  tensor<?x?x?x?xi32>, tensor<?x?x?xi32>,
  tensor<2x1x3x1xi32>, tensor<2x?xi32>,
  tensor<3x3xi32>,
  tensor<2xi32>
) {
  %0:2 = call @pack() : () -> (tensor<2x2x3x2xi32>, tensor<3x5xi32>)
  %1:2 = call @dynamic_pack() : () -> (tensor<?x?x?x?xi32>, tensor<?x?x?xi32>)
  %2:2 = call @gather() : () -> (tensor<2x1x3x1xi32>, tensor<2x?xi32>)
  %3 = call @scatter() : () -> tensor<3x3xi32>
  %4 = call @bitcast() : () -> tensor<2xi32>
  return %0#0, %0#1, %1#0, %1#1, %2#0, %2#1, %3, %4 :
    tensor<2x2x3x2xi32>, tensor<3x5xi32>,
    tensor<?x?x?x?xi32>, tensor<?x?x?xi32>,
    tensor<2x1x3x1xi32>, tensor<2x?xi32>,
    tensor<3x3xi32>,
    tensor<2xi32>
}
