// Ops that move and combine the elements of vectors. One thread fills a row for each.
// Its index is zero, which hides the inputs from the folder.

!rows = memref<19x4xi32>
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

    // GIVES: 10, 11, 12, 13
    affine.vector_store %a, %out[0, 0] : !rows, vector<4xi32>

    // GIVES: 22, 23, 24, 25
    affine.vector_store %b, %out[1, 0] : !rows, vector<4xi32>

    %x = vector.extract %a[3] : i32 from vector<4xi32>
    %broadcast = vector.broadcast %x : i32 to vector<4xi32>
    // GIVES: 13, 13, 13, 13
    affine.vector_store %broadcast, %out[2, 0] : !rows, vector<4xi32>

    %y = vector.extract %b[%two] : i32 from vector<4xi32>
    %insert = vector.insert %y, %a[1] : i32 into vector<4xi32>
    // GIVES: 10, 24, 12, 13
    affine.vector_store %insert, %out[3, 0] : !rows, vector<4xi32>

    %insert_dynamic = vector.insert %x, %b[%two] : i32 into vector<4xi32>
    // GIVES: 22, 23, 13, 25
    affine.vector_store %insert_dynamic, %out[4, 0] : !rows, vector<4xi32>

    %parts:4 = vector.to_elements %a : vector<4xi32>
    %reversed = vector.from_elements %parts#3, %parts#2, %parts#1, %parts#0 : vector<4xi32>
    // GIVES: 13, 12, 11, 10
    affine.vector_store %reversed, %out[5, 0] : !rows, vector<4xi32>

    %shuffle = vector.shuffle %a, %b [7, 0, 4, 2] : vector<4xi32>, vector<4xi32>
    // GIVES: 25, 10, 22, 12
    affine.vector_store %shuffle, %out[6, 0] : !rows, vector<4xi32>

    %middle = vector.extract_strided_slice %a {offsets = [1], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
    %slice = vector.insert_strided_slice %middle, %b {offsets = [2], strides = [1]} : vector<2xi32> into vector<4xi32>
    // GIVES: 22, 23, 11, 12
    affine.vector_store %slice, %out[7, 0] : !rows, vector<4xi32>

    %even, %odd = vector.deinterleave %b : vector<4xi32> -> vector<2xi32>
    %interleave = vector.interleave %odd, %even : vector<2xi32> -> vector<4xi32>
    // GIVES: 23, 22, 25, 24
    affine.vector_store %interleave, %out[8, 0] : !rows, vector<4xi32>

    %square = vector.shape_cast %a : vector<4xi32> to vector<2x2xi32>
    %transpose_2d = vector.transpose %square, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
    %transpose = vector.shape_cast %transpose_2d : vector<2x2xi32> to vector<4xi32>
    // GIVES: 10, 12, 11, 13
    affine.vector_store %transpose, %out[9, 0] : !rows, vector<4xi32>

    %step = vector.step : vector<4xindex>
    %steps = arith.index_cast %step : vector<4xindex> to vector<4xi32>
    // GIVES: 0, 1, 2, 3
    affine.vector_store %steps, %out[10, 0] : !rows, vector<4xi32>

    %halves = vector.bitcast %middle : vector<2xi32> to vector<4xi16>
    %bitcast = arith.extui %halves : vector<4xi16> to vector<4xi32>
    // GIVES: 11, 0, 12, 0
    affine.vector_store %bitcast, %out[11, 0] : !rows, vector<4xi32>

    %floats = arith.sitofp %a : vector<4xi32> to vector<4xf32>
    %fused = vector.fma %floats, %floats, %floats : vector<4xf32>
    %fma = arith.fptosi %fused : vector<4xf32> to vector<4xi32>
    // GIVES: 110, 132, 156, 182
    affine.vector_store %fma, %out[12, 0] : !rows, vector<4xi32>

    %is_two = arith.cmpi eq, %two, %c2 : index
    %select = arith.select %is_two, %b, %a : vector<4xi32>
    // GIVES: 22, 23, 24, 25
    affine.vector_store %select, %out[13, 0] : !rows, vector<4xi32>

    %mask = vector.create_mask %two : vector<4xi1>
    %sum = vector.reduction <add>, %a : vector<4xi32> into i32
    %product = vector.reduction <mul>, %middle, %y : vector<2xi32> into i32
    %least = vector.reduction <minsi>, %shuffle : vector<4xi32> into i32
    %masked = vector.mask %mask { vector.reduction <add>, %a : vector<4xi32> into i32 } : vector<4xi1> -> i32
    %reductions = vector.from_elements %sum, %product, %least, %masked : vector<4xi32>
    // GIVES: 46, 3168, 10, 21
    affine.vector_store %reductions, %out[14, 0] : !rows, vector<4xi32>

    %by_row = vector.multi_reduction <add>, %square, %even [1] : vector<2x2xi32> to vector<2xi32>
    %by_column = vector.multi_reduction <mul>, %square, %odd [0] : vector<2x2xi32> to vector<2xi32>
    %multi = vector.shuffle %by_row, %by_column [0, 1, 2, 3] : vector<2xi32>, vector<2xi32>
    // GIVES: 43, 49, 2760, 3575
    affine.vector_store %multi, %out[15, 0] : !rows, vector<4xi32>

    %outer_2d = vector.outerproduct %middle, %odd, %square : vector<2xi32>, vector<2xi32>
    %outer = vector.shape_cast %outer_2d : vector<2x2xi32> to vector<4xi32>
    // GIVES: 263, 286, 288, 313
    affine.vector_store %outer, %out[16, 0] : !rows, vector<4xi32>

    %contract_2d = vector.contract {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %square, %outer_2d, %transpose_2d : vector<2x2xi32>, vector<2x2xi32> into vector<2x2xi32>
    %contract = vector.shape_cast %contract_2d : vector<2x2xi32> to vector<4xi32>
    // GIVES: 5808, 6315, 6911, 7514
    affine.vector_store %contract, %out[17, 0] : !rows, vector<4xi32>

    %start = vector.broadcast %x : i32 to vector<i32>
    %scan, %total = vector.scan <add>, %a, %start {inclusive = false, reduction_dim = 0 : i64} : vector<4xi32>, vector<i32>
    // GIVES: 13, 23, 34, 46
    affine.vector_store %scan, %out[18, 0] : !rows, vector<4xi32>
    gpu.return
  }
}
