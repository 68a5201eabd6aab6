// Reads through views of a grid, whose elements spell their row and column. Each thread fills a column.

!rows = memref<13x4xi32>
gpu.module @kernels {
  memref.global "private" constant @grid : memref<4x6xi32> =
    dense<[[0, 1, 2, 3, 4, 5], [10, 11, 12, 13, 14, 15], [20, 21, 22, 23, 24, 25], [30, 31, 32, 33, 34, 35]]>

  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c6 = arith.constant 6 : index
    %grid = memref.get_global @grid : memref<4x6xi32>

    %subview = memref.subview %grid[1, 1] [2, 4] [2, 1] : memref<4x6xi32> to memref<2x4xi32, strided<[12, 1], offset: 7>>
    %in_subview = memref.load %subview[%c1, %i] : memref<2x4xi32, strided<[12, 1], offset: 7>>
    // GIVES: 31, 32, 33, 34
    affine.store %in_subview, %out[0, %i] : !rows

    %cast = memref.cast %grid : memref<4x6xi32> to memref<?x?xi32>
    %in_cast = memref.load %cast[%i, %c2] : memref<?x?xi32>
    // GIVES: 2, 12, 22, 32
    affine.store %in_cast, %out[1, %i] : !rows

    %later = arith.addi %i, %c4 : index
    %collapse_shape = memref.collapse_shape %grid [[0, 1]] : memref<4x6xi32> into memref<24xi32>
    %in_collapse_shape = memref.load %collapse_shape[%later] : memref<24xi32>
    // GIVES: 4, 5, 10, 11
    affine.store %in_collapse_shape, %out[2, %i] : !rows

    %expand_shape = memref.expand_shape %grid [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xi32> into memref<4x2x3xi32>
    %in_expand_shape = memref.load %expand_shape[%i, %c1, %c2] : memref<4x2x3xi32>
    // GIVES: 5, 15, 25, 35
    affine.store %in_expand_shape, %out[3, %i] : !rows

    %reinterpret_cast = memref.reinterpret_cast %grid to offset: [2], sizes: [4], strides: [5] : memref<4x6xi32> to memref<4xi32, strided<[5], offset: 2>>
    %in_reinterpret_cast = memref.load %reinterpret_cast[%i] : memref<4xi32, strided<[5], offset: 2>>
    // GIVES: 2, 11, 20, 25
    affine.store %in_reinterpret_cast, %out[4, %i] : !rows

    %transpose = memref.transpose %grid (r, c) -> (c, r) : memref<4x6xi32> to memref<6x4xi32, strided<[1, 6]>>
    %in_transpose = memref.load %transpose[%i, %c2] : memref<6x4xi32, strided<[1, 6]>>
    // GIVES: 20, 21, 22, 23
    affine.store %in_transpose, %out[5, %i] : !rows

    %assume_alignment = memref.assume_alignment %grid, 4 : memref<4x6xi32>
    %in_assume_alignment = memref.load %assume_alignment[%i, %i] : memref<4x6xi32>
    // GIVES: 0, 11, 22, 33
    affine.store %in_assume_alignment, %out[6, %i] : !rows

    %distinct_objects = memref.distinct_objects %grid : memref<4x6xi32>
    %in_distinct_objects = memref.load %distinct_objects[%c1, %i] : memref<4x6xi32>
    // GIVES: 10, 11, 12, 13
    affine.store %in_distinct_objects, %out[7, %i] : !rows

    %memory_space_cast = memref.memory_space_cast %grid : memref<4x6xi32> to memref<4x6xi32, 1>
    %in_memory_space_cast = memref.load %memory_space_cast[%i, %c0] : memref<4x6xi32, 1>
    // GIVES: 0, 10, 20, 30
    affine.store %in_memory_space_cast, %out[8, %i] : !rows

    %shape = memref.alloca() : memref<2xindex>
    memref.store %c6, %shape[%c0] : memref<2xindex>
    memref.store %c4, %shape[%c1] : memref<2xindex>
    %reshape = memref.reshape %grid(%shape) : (memref<4x6xi32>, memref<2xindex>) -> memref<6x4xi32>
    %in_reshape = memref.load %reshape[%i, %c1] : memref<6x4xi32>
    // GIVES: 1, 5, 13, 21
    affine.store %in_reshape, %out[9, %i] : !rows

    %part = memref.subview %grid[%i, 2] [1, %i] [1, 1] : memref<4x6xi32> to memref<?xi32, strided<[1], offset: ?>>
    %dim = memref.dim %part, %c0 : memref<?xi32, strided<[1], offset: ?>>
    %dim_i32 = arith.index_cast %dim : index to i32
    // GIVES: 0, 1, 2, 3
    affine.store %dim_i32, %out[10, %i] : !rows

    %base, %offset, %size, %stride = memref.extract_strided_metadata %part
      : memref<?xi32, strided<[1], offset: ?>> -> memref<i32>, index, index, index
    %offset_i32 = arith.index_cast %offset : index to i32
    // GIVES: 2, 8, 14, 20
    affine.store %offset_i32, %out[11, %i] : !rows

    %rank = memref.rank %grid : memref<4x6xi32>
    %rank_i32 = arith.index_cast %rank : index to i32
    // GIVES: 2, 2, 2, 2
    affine.store %rank_i32, %out[12, %i] : !rows
    gpu.return
  }
}
