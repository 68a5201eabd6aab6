// The bits of a complex number, whose real part is the low half. Each thread fills a column.

!rows = memref<2x4xf32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_x = arith.constant dense<[0.75, -1.5, -0.5, 2.0]> : vector<4xf32>
    %x = vector.extract %all_x[%i] : f32 from vector<4xf32>
    %all_y = arith.constant dense<[1.0, 0.5, -0.25, -1.5]> : vector<4xf32>
    %y = vector.extract %all_y[%i] : f32 from vector<4xf32>

    %a = complex.create %x, %y : complex<f32>
    %bits = complex.bitcast %a : complex<f32> to i64
    %low = arith.trunci %bits : i64 to i32
    %real = arith.bitcast %low : i32 to f32
    // GIVES: 0.75, -1.5, -0.5, 2
    affine.store %real, %out[0, %i] : !rows

    %back = complex.bitcast %bits : i64 to complex<f32>
    %imaginary = complex.im %back : complex<f32>
    // GIVES: 1, 0.5, -0.25, -1.5
    affine.store %imaginary, %out[1, %i] : !rows
    gpu.return
  }
}
