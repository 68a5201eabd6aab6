// Accesses to vectors, with masks and past the edge. One thread fills a row for each.
// Its index is zero, which hides the inputs from the folder.

!rows = memref<11x4xi32>
gpu.module @kernels {
  memref.global "private" constant @grid : memref<4x6xi32> =
    dense<[[0, 1, 2, 3, 4, 5], [10, 11, 12, 13, 14, 15], [20, 21, 22, 23, 24, 25], [30, 31, 32, 33, 34, 35]]>

  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = gpu.block_id x
    %grid = memref.get_global @grid : memref<4x6xi32>
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %two = arith.addi %i, %c2 : index
    %a = vector.load %grid[%c1, %i] : memref<4x6xi32>, vector<4xi32>
    %b = vector.load %grid[%two, %two] : memref<4x6xi32>, vector<4xi32>
    %padding = arith.constant -1 : i32
    %mask = vector.create_mask %two : vector<4xi1>
    %three = vector.constant_mask [3] : vector<4xi1>
    %odd = arith.trunci %a : vector<4xi32> to vector<4xi1>
    %at = arith.constant dense<[3, 0, 2, 1]> : vector<4xi32>

    %load_2d = vector.load %grid[%two, %c1] : memref<4x6xi32>, vector<2x2xi32>
    %load = vector.shape_cast %load_2d : vector<2x2xi32> to vector<4xi32>
    // GIVES: 21, 22, 31, 32
    affine.vector_store %load, %out[0, 0] : !rows, vector<4xi32>

    %maskedload = vector.maskedload %grid[%c3, %i], %mask, %b : memref<4x6xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    // GIVES: 30, 31, 24, 25
    affine.vector_store %maskedload, %out[1, 0] : !rows, vector<4xi32>

    %expandload = vector.expandload %grid[%c3, %i], %odd, %b : memref<4x6xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    // GIVES: 22, 30, 24, 31
    affine.vector_store %expandload, %out[2, 0] : !rows, vector<4xi32>

    %gather = vector.gather %grid[%c3, %two] [%at], %three, %a : memref<4x6xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    // GIVES: 35, 32, 34, 13
    affine.vector_store %gather, %out[3, 0] : !rows, vector<4xi32>

    %right = arith.addi %i, %c3 : index
    %past_edge = vector.transfer_read %grid[%c1, %right], %padding : memref<4x6xi32>, vector<4xi32>
    // GIVES: 13, 14, 15, -1
    affine.vector_store %past_edge, %out[4, 0] : !rows, vector<4xi32>

    %column = vector.transfer_read %grid[%two, %c1], %padding {permutation_map = affine_map<(r, c) -> (r)>} : memref<4x6xi32>, vector<4xi32>
    // GIVES: 21, 31, -1, -1
    affine.vector_store %column, %out[5, 0] : !rows, vector<4xi32>

    %row6 = arith.constant 6 : index
    // GIVES: 22, 23, 24, 25
    vector.store %b, %out[%row6, %i] : !rows, vector<4xi32>

    %row7 = arith.constant 7 : index
    // GIVES: 0, 23, 0, 25
    vector.maskedstore %out[%row7, %i], %odd, %b : !rows, vector<4xi1>, vector<4xi32>

    %row8 = arith.constant 8 : index
    // GIVES: 23, 25, 0, 0
    vector.compressstore %out[%row8, %i], %odd, %b : !rows, vector<4xi1>, vector<4xi32>

    %row9 = arith.constant 9 : index
    // GIVES: 23, 0, 24, 22
    vector.scatter %out[%row9, %i] [%at], %three, %b : !rows, vector<4xi32>, vector<4xi1>, vector<4xi32>

    %row10 = arith.constant 10 : index
    // GIVES: 0, 0, 22, 23
    vector.transfer_write %b, %out[%row10, %two] : vector<4xi32>, !rows
    gpu.return
  }
}
