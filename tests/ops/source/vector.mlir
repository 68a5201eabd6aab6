// Vectors of any shape.

module {
  func.func @elements(%arg0: vector<4xf32>, %arg1: vector<2x4xf32>, %arg2: f32, %arg3: index) {
    %0 = vector.broadcast %arg2 : f32 to vector<2x4xf32>
    %1 = vector.extract %arg1[1, %arg3] : f32 from vector<2x4xf32>
    %2 = vector.insert %arg0, %arg1 [1] : vector<4xf32> into vector<2x4xf32>
    %3 = vector.from_elements %arg2, %arg2 : vector<2xf32>
    %4:4 = vector.to_elements %arg0 : vector<4xf32>
    %5 = vector.step : vector<4xindex>
    %6 = vector.fma %arg0, %arg0, %arg0 : vector<4xf32>
    vector.print %arg0 : vector<4xf32>
    vector.print %arg2 : f32 punctuation <comma>
    vector.print str "done"
    return
  }

  func.func @rearrange(%arg0: vector<4xf32>, %arg1: vector<4xf32>, %arg2: vector<2x4xf32>, %arg3: vector<2x[4]xf32>) {
    %0 = vector.bitcast %arg0 : vector<4xf32> to vector<8xi16>
    %1 = vector.shape_cast %arg2 : vector<2x4xf32> to vector<8xf32>
    %2 = vector.transpose %arg3, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
    %3 = vector.shuffle %arg0, %arg1 [7, 0, -1] : vector<4xf32>, vector<4xf32>
    %4 = vector.interleave %arg0, %arg1 : vector<4xf32> -> vector<8xf32>
    %res1, %res2 = vector.deinterleave %arg0 : vector<4xf32> -> vector<2xf32>
    %5 = vector.extract_strided_slice %arg0 {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
    %6 = vector.insert_strided_slice %arg0, %arg2 {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
    return
  }

  func.func @reductions(%arg0: vector<4xf32>, %arg1: vector<2x4xf32>, %arg2: f32, %arg3: vector<4xi1>, %arg4: vector<2xf32>) {
    %0 = vector.reduction <add>, %arg0 : vector<4xf32> into f32
    %1 = vector.reduction <maximumf>, %arg0, %arg2 fastmath<nnan> : vector<4xf32> into f32
    %2 = vector.multi_reduction <mul>, %arg1, %arg0 [0] : vector<2x4xf32> to vector<4xf32>
    %3 = vector.outerproduct %arg4, %arg0, %arg1 {kind = #vector.kind<add>} : vector<2xf32>, vector<4xf32>
    %4 = vector.contract {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg1, %arg0, %arg4 : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
    %dest, %accumulated_value = vector.scan <add>, %arg1, %arg0 {inclusive = true, reduction_dim = 0 : i64} : vector<2x4xf32>, vector<4xf32>
    %5 = vector.mask %arg3 { vector.reduction <maxnumf>, %arg0 : vector<4xf32> into f32 } : vector<4xi1> -> f32
    return
  }

  func.func @accesses(%arg0: memref<?x?xf32>, %arg1: index, %arg2: index, %arg3: f32, %arg4: vector<4xi32>, %arg5: memref<4xf32>) {
    %0 = vector.create_mask %arg1 : vector<4xi1>
    %1 = vector.constant_mask [1, 2] : vector<2x4xi1>
    %2 = vector.load %arg0[%arg1, %arg2] : memref<?x?xf32>, vector<4xf32>
    vector.store %2, %arg0[%arg1, %arg2] : memref<?x?xf32>, vector<4xf32>
    %3 = vector.maskedload %arg0[%arg1, %arg2], %0, %2 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %arg0[%arg1, %arg2], %0, %2 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
    %4 = vector.expandload %arg0[%arg1, %arg2], %0, %2 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.compressstore %arg0[%arg1, %arg2], %0, %2 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
    %5 = vector.gather %arg0[%arg1, %arg2] [%arg4], %0, %2 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %arg0[%arg1, %arg2] [%arg4], %0, %2 : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    %6 = vector.transfer_read %arg0[%arg1, %arg2], %arg3, %0 {permutation_map = affine_map<(d0, d1) -> (d0)>} : memref<?x?xf32>, vector<4xf32>
    vector.transfer_write %2, %arg0[%arg1, %arg2] {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32>
    %7 = vector.type_cast %arg5 : memref<4xf32> to memref<vector<4xf32>>
    return
  }
}
