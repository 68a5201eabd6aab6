// out = factor * in, for any length.
gpu.module @kernels {
  gpu.func @scale(%factor: f32, %in: memref<?xf32>, %out: memref<?xf32>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %length = memref.dim %out, %c0 : memref<?xf32>
    %is_inside = arith.cmpi ult, %i, %length : index
    scf.if %is_inside {
      %x = memref.load %in[%i] : memref<?xf32>
      %scaled = arith.mulf %factor, %x : f32
      memref.store %scaled, %out[%i] : memref<?xf32>
    }
    gpu.return
  }
}
