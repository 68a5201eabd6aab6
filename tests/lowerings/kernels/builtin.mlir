// Casts that cancel each other. Each thread fills a column.
// The interpreter runs no such cast.
// UNSUPPORTED: interpreter

!rows = memref<1x4xi32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_n = arith.constant dense<[3, -256, 384, 65536]> : vector<4xi32>
    %n = vector.extract %all_n[%i] : i32 from vector<4xi32>

    %signed = builtin.unrealized_conversion_cast %n : i32 to si32
    %back = builtin.unrealized_conversion_cast %signed : si32 to i32
    // GIVES: 3, -256, 384, 65536
    affine.store %back, %out[0, %i] : !rows
    gpu.return
  }
}
