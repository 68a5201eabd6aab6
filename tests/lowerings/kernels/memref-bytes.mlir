// Views of another element type: of bytes as floats, and of floats as one vector.

!rows = memref<2x4xf32>
!bytes = memref<32xi8, #gpu.address_space<workgroup>>
!floats = memref<4xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  memref.global "private" constant @table : memref<4xf32> = dense<[5.0, 6.0, 7.0, 8.0]>

  gpu.func @kernel(%out: !rows) workgroup(%bytes: !bytes) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %c3 = arith.constant 3 : index
    %c16 = arith.constant 16 : index
    %number = arith.index_cast %i : index to i32
    %own = arith.sitofp %number : i32 to f32
    %other = arith.subi %c3, %i : index

    %floats = memref.view %bytes[%c16][] : !bytes to !floats
    memref.store %own, %floats[%i] : !floats
    gpu.barrier
    %mirrored = memref.load %floats[%other] : !floats
    // GIVES: 3, 2, 1, 0
    affine.store %mirrored, %out[0, %i] : !rows

    %table = memref.get_global @table : memref<4xf32>
    %whole = vector.type_cast %table : memref<4xf32> to memref<vector<4xf32>>
    %all = memref.load %whole[] : memref<vector<4xf32>>
    %lane = vector.extract %all[%i] : f32 from vector<4xf32>
    // GIVES: 5, 6, 7, 8
    affine.store %lane, %out[1, %i] : !rows
    gpu.return
  }
}
