// Affine maps, accesses and loops. Each thread fills a column.

!rows = memref<13x4xi32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[7, -7, 0, 22]> : vector<4xindex>
    %a = vector.extract %all_a[%i] : index from vector<4xindex>
    %all_x = arith.constant dense<[3, -5, 8, 100]> : vector<4xi32>
    %x = vector.extract %all_x[%i] : i32 from vector<4xi32>

    %sum = affine.apply affine_map<(d)[s] -> (d * 3 + s)>(%a)[%i]
    %sum_i32 = arith.index_cast %sum : index to i32
    // GIVES: 21, -20, 2, 69
    affine.store %sum_i32, %out[0, %i] : !rows

    %floor = affine.apply affine_map<(d)[s] -> (d floordiv 4)>(%a)[%i]
    %floor_i32 = arith.index_cast %floor : index to i32
    // GIVES: 1, -2, 0, 5
    affine.store %floor_i32, %out[1, %i] : !rows

    %ceiling = affine.apply affine_map<(d)[s] -> (d ceildiv 4)>(%a)[%i]
    %ceiling_i32 = arith.index_cast %ceiling : index to i32
    // GIVES: 2, -1, 0, 6
    affine.store %ceiling_i32, %out[2, %i] : !rows

    %modulus = affine.apply affine_map<(d)[s] -> (d mod 4)>(%a)[%i]
    %modulus_i32 = arith.index_cast %modulus : index to i32
    // GIVES: 3, 1, 0, 2
    affine.store %modulus_i32, %out[3, %i] : !rows

    %min = affine.min affine_map<(d, e) -> (d, e, 2)>(%a, %i)
    %min_i32 = arith.index_cast %min : index to i32
    // GIVES: 0, -7, 0, 2
    affine.store %min_i32, %out[4, %i] : !rows

    %max = affine.max affine_map<(d, e) -> (d, e, 2)>(%a, %i)
    %max_i32 = arith.index_cast %max : index to i32
    // GIVES: 7, 2, 2, 22
    affine.store %max_i32, %out[5, %i] : !rows

    %linear = affine.linearize_index disjoint [%i, %modulus] by (4, 6) : index
    %linear_i32 = arith.index_cast %linear : index to i32
    // GIVES: 3, 7, 12, 20
    affine.store %linear_i32, %out[6, %i] : !rows

    %row, %column = affine.delinearize_index %linear into (5, 5) : index, index
    %row_i32 = arith.index_cast %row : index to i32
    // GIVES: 0, 1, 2, 4
    affine.store %row_i32, %out[7, %i] : !rows
    %column_i32 = arith.index_cast %column : index to i32
    // GIVES: 3, 2, 2, 0
    affine.store %column_i32, %out[8, %i] : !rows

    %for = affine.for %k = 0 to affine_map<()[s] -> (s * 2)>()[%i] step 2 iter_args(%y = %x) -> i32 {
      %twice = arith.addi %y, %y : i32
      affine.yield %twice : i32
    }
    // GIVES: 3, -10, 32, 800
    affine.store %for, %out[9, %i] : !rows

    %if = affine.if affine_set<(d) : (d >= 0, 10 - d >= 0)>(%a) -> i32 {
      affine.yield %x : i32
    } else {
      affine.yield %for : i32
    }
    // GIVES: 3, -10, 8, 800
    affine.store %if, %out[10, %i] : !rows

    %own = memref.alloca() : memref<8xi32>
    affine.vector_store %all_x, %own[0] : memref<8xi32>, vector<4xi32>
    %pair = affine.vector_load %own[1] : memref<8xi32>, vector<2xi32>
    affine.vector_store %pair, %own[4] : memref<8xi32>, vector<2xi32>
    affine.prefetch %own[%i], read, locality<1>, data : memref<8xi32>
    %load = affine.load %own[%i + 2] : memref<8xi32>
    // GIVES: 8, 100, -5, 8
    affine.store %load, %out[11, %i] : !rows

    %parallel = affine.parallel (%k) = (0) to (symbol(%i) + 1) reduce ("addi") -> i32 {
      %term = affine.load %own[%k] : memref<8xi32>
      affine.yield %term : i32
    }
    // GIVES: 3, -2, 6, 106
    affine.store %parallel, %out[12, %i] : !rows
    gpu.return
  }
}
