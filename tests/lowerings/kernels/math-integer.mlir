// Functions of integers. Each thread fills a column.

!rows = memref<5x6xi32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[0, 1, -1, 40, -3, 1073741824]> : vector<6xi32>
    %a = vector.extract %all_a[%i] : i32 from vector<6xi32>
    %all_n = arith.constant dense<[0, 9, 5, 3, 5, 1]> : vector<6xi32>
    %n = vector.extract %all_n[%i] : i32 from vector<6xi32>

    %absi = math.absi %a : i32
    // GIVES: 0, 1, 1, 40, 3, 1073741824
    affine.store %absi, %out[0, %i] : !rows

    %ctlz = math.ctlz %a : i32
    // GIVES: 32, 31, 0, 26, 0, 1
    affine.store %ctlz, %out[1, %i] : !rows

    %cttz = math.cttz %a : i32
    // GIVES: 32, 0, 0, 3, 0, 30
    affine.store %cttz, %out[2, %i] : !rows

    %ctpop = math.ctpop %a : i32
    // GIVES: 0, 1, 32, 2, 31, 1
    affine.store %ctpop, %out[3, %i] : !rows

    %ipowi = math.ipowi %a, %n : i32
    // GIVES: 1, 1, -1, 64000, -243, 1073741824
    affine.store %ipowi, %out[4, %i] : !rows
    gpu.return
  }
}
