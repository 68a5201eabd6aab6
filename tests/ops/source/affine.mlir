// Affine maps, accesses and loops.

module {
  func.func @maps(%arg0: index, %arg1: index) {
    %0 = affine.apply affine_map<(d0)[s0] -> (d0 * 3 + s0 floordiv 2)>(%arg0)[%arg1]
    %1 = affine.min affine_map<(d0)[s0] -> (d0, s0, 8)>(%arg0)[%arg1]
    %2 = affine.max affine_map<(d0, d1) -> (d0 mod 4, d1 ceildiv 2)>(%arg0, %arg1)
    %3:2 = affine.delinearize_index %arg0 into (4, %arg1) : index, index
    %4:2 = affine.delinearize_index %arg0 into (6) : index, index
    %5 = affine.linearize_index [%arg0, %arg1] by (4, %arg1) : index
    %6 = affine.linearize_index disjoint [%arg0, %arg1] by (6) : index
    return
  }

  func.func @accesses(%arg0: memref<8x?xf32>, %arg1: index) {
    %0 = affine.load %arg0[1, symbol(%arg1) + 1] : memref<8x?xf32>
    affine.store %0, %arg0[%arg1 mod 8, 0] : memref<8x?xf32>
    %1 = affine.vector_load %arg0[2, %arg1] : memref<8x?xf32>, vector<2xf32>
    affine.vector_store %1, %arg0[3, %arg1] : memref<8x?xf32>, vector<2xf32>
    affine.prefetch %arg0[0, %arg1], write, locality<2>, data : memref<8x?xf32>
    return
  }

  func.func @control(%arg0: index, %arg1: f32) {
    affine.for %arg2 = max affine_map<()[s0] -> (0, s0 - 4)>()[%arg0] to %arg0 step 2 {
      affine.if affine_set<(d0)[s0] : (-d0 + s0 >= 0)>(%arg2)[%arg0] {
      }
    }
    %0 = affine.for %arg2 = 0 to 8 iter_args(%arg3 = %arg1) -> (f32) {
      affine.yield %arg3 : f32
    }
    %1 = affine.if affine_set<(d0) : (d0 - 5 == 0)>(%arg0) -> f32 {
      affine.yield %arg1 : f32
    } else {
      affine.yield %arg1 : f32
    }
    %2 = affine.parallel (%arg2, %arg3) = (0, max(%arg0, 2)) to (8, symbol(%arg0)) step (1, 4) reduce ("addf") -> (f32) {
      affine.yield %arg1 : f32
    }
    return
  }
}
