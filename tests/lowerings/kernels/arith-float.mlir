// Float arithmetic and comparisons, with a NaN on either side. Each thread fills a column.

!rows = memref<24x6xf32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[7.5, -7.5, 0.25, 2.0, 0x7FC00000, 1.0]> : vector<6xf32>
    %a = vector.extract %all_a[%i] : f32 from vector<6xf32>
    %all_b = arith.constant dense<[2.0, 2.0, -4.0, 2.0, 1.0, 0x7FC00000]> : vector<6xf32>
    %b = vector.extract %all_b[%i] : f32 from vector<6xf32>

    %addf = arith.addf %a, %b : f32
    // GIVES: 9.5, -5.5, -3.75, 4, NaN, NaN
    affine.store %addf, %out[0, %i] : !rows

    %subf = arith.subf %a, %b : f32
    // GIVES: 5.5, -9.5, 4.25, 0, NaN, NaN
    affine.store %subf, %out[1, %i] : !rows

    %mulf = arith.mulf %a, %b : f32
    // GIVES: 15, -15, -1, 4, NaN, NaN
    affine.store %mulf, %out[2, %i] : !rows

    %divf = arith.divf %a, %b : f32
    // GIVES: 3.75, -3.75, -0.0625, 1, NaN, NaN
    affine.store %divf, %out[3, %i] : !rows

    %remf = arith.remf %a, %b : f32
    // GIVES: 1.5, -1.5, 0.25, 0, NaN, NaN
    affine.store %remf, %out[4, %i] : !rows

    %maximumf = arith.maximumf %a, %b : f32
    // GIVES: 7.5, 2, 0.25, 2, NaN, NaN
    affine.store %maximumf, %out[5, %i] : !rows

    %minimumf = arith.minimumf %a, %b : f32
    // GIVES: 2, -7.5, -4, 2, NaN, NaN
    affine.store %minimumf, %out[6, %i] : !rows

    %maxnumf = arith.maxnumf %a, %b : f32
    // GIVES: 7.5, 2, 0.25, 2, 1, 1
    affine.store %maxnumf, %out[7, %i] : !rows

    %minnumf = arith.minnumf %a, %b : f32
    // GIVES: 2, -7.5, -4, 2, 1, 1
    affine.store %minnumf, %out[8, %i] : !rows

    %negf = arith.negf %a : f32
    // GIVES: -7.5, 7.5, -0.25, -2, NaN, -1
    affine.store %negf, %out[9, %i] : !rows

    %oeq = arith.cmpf oeq, %a, %b : f32
    %oeq_f32 = arith.uitofp %oeq : i1 to f32
    // GIVES: 0, 0, 0, 1, 0, 0
    affine.store %oeq_f32, %out[10, %i] : !rows

    %ueq = arith.cmpf ueq, %a, %b : f32
    %ueq_f32 = arith.uitofp %ueq : i1 to f32
    // GIVES: 0, 0, 0, 1, 1, 1
    affine.store %ueq_f32, %out[11, %i] : !rows

    %one = arith.cmpf one, %a, %b : f32
    %one_f32 = arith.uitofp %one : i1 to f32
    // GIVES: 1, 1, 1, 0, 0, 0
    affine.store %one_f32, %out[12, %i] : !rows

    %une = arith.cmpf une, %a, %b : f32
    %une_f32 = arith.uitofp %une : i1 to f32
    // GIVES: 1, 1, 1, 0, 1, 1
    affine.store %une_f32, %out[13, %i] : !rows

    %olt = arith.cmpf olt, %a, %b : f32
    %olt_f32 = arith.uitofp %olt : i1 to f32
    // GIVES: 0, 1, 0, 0, 0, 0
    affine.store %olt_f32, %out[14, %i] : !rows

    %ult = arith.cmpf ult, %a, %b : f32
    %ult_f32 = arith.uitofp %ult : i1 to f32
    // GIVES: 0, 1, 0, 0, 1, 1
    affine.store %ult_f32, %out[15, %i] : !rows

    %ole = arith.cmpf ole, %a, %b : f32
    %ole_f32 = arith.uitofp %ole : i1 to f32
    // GIVES: 0, 1, 0, 1, 0, 0
    affine.store %ole_f32, %out[16, %i] : !rows

    %ule = arith.cmpf ule, %a, %b : f32
    %ule_f32 = arith.uitofp %ule : i1 to f32
    // GIVES: 0, 1, 0, 1, 1, 1
    affine.store %ule_f32, %out[17, %i] : !rows

    %ogt = arith.cmpf ogt, %a, %b : f32
    %ogt_f32 = arith.uitofp %ogt : i1 to f32
    // GIVES: 1, 0, 1, 0, 0, 0
    affine.store %ogt_f32, %out[18, %i] : !rows

    %ugt = arith.cmpf ugt, %a, %b : f32
    %ugt_f32 = arith.uitofp %ugt : i1 to f32
    // GIVES: 1, 0, 1, 0, 1, 1
    affine.store %ugt_f32, %out[19, %i] : !rows

    %oge = arith.cmpf oge, %a, %b : f32
    %oge_f32 = arith.uitofp %oge : i1 to f32
    // GIVES: 1, 0, 1, 1, 0, 0
    affine.store %oge_f32, %out[20, %i] : !rows

    %uge = arith.cmpf uge, %a, %b : f32
    %uge_f32 = arith.uitofp %uge : i1 to f32
    // GIVES: 1, 0, 1, 1, 1, 1
    affine.store %uge_f32, %out[21, %i] : !rows

    %ord = arith.cmpf ord, %a, %b : f32
    %ord_f32 = arith.uitofp %ord : i1 to f32
    // GIVES: 1, 1, 1, 1, 0, 0
    affine.store %ord_f32, %out[22, %i] : !rows

    %uno = arith.cmpf uno, %a, %b : f32
    %uno_f32 = arith.uitofp %uno : i1 to f32
    // GIVES: 0, 0, 0, 0, 1, 1
    affine.store %uno_f32, %out[23, %i] : !rows
    gpu.return
  }
}
