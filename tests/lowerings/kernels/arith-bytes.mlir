// The same arithmetic on bytes, which some targets keep in 32 bits. Each thread fills a column.

!rows = memref<22x6xi32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[7, -7, 7, -7, 100, -128]> : vector<6xi8>
    %a = vector.extract %all_a[%i] : i8 from vector<6xi8>
    %all_b = arith.constant dense<[2, 2, -2, -2, 100, 3]> : vector<6xi8>
    %b = vector.extract %all_b[%i] : i8 from vector<6xi8>
    %all_n = arith.constant dense<[0, 1, 2, 3, 6, 7]> : vector<6xi8>
    %n = vector.extract %all_n[%i] : i8 from vector<6xi8>

    %addi = arith.addi %a, %b : i8
    %addi_i32 = arith.extsi %addi : i8 to i32
    // GIVES: 9, -5, 5, -9, -56, -125
    affine.store %addi_i32, %out[0, %i] : !rows

    %subi = arith.subi %a, %b : i8
    %subi_i32 = arith.extsi %subi : i8 to i32
    // GIVES: 5, -9, 9, -5, 0, 125
    affine.store %subi_i32, %out[1, %i] : !rows

    %muli = arith.muli %a, %b : i8
    %muli_i32 = arith.extsi %muli : i8 to i32
    // GIVES: 14, -14, -14, 14, 16, -128
    affine.store %muli_i32, %out[2, %i] : !rows

    %divsi = arith.divsi %a, %b : i8
    %divsi_i32 = arith.extsi %divsi : i8 to i32
    // GIVES: 3, -3, -3, 3, 1, -42
    affine.store %divsi_i32, %out[3, %i] : !rows

    %divui = arith.divui %a, %b : i8
    %divui_i32 = arith.extsi %divui : i8 to i32
    // GIVES: 3, 124, 0, 0, 1, 42
    affine.store %divui_i32, %out[4, %i] : !rows

    %ceildivsi = arith.ceildivsi %a, %b : i8
    %ceildivsi_i32 = arith.extsi %ceildivsi : i8 to i32
    // GIVES: 4, -3, -3, 4, 1, -42
    affine.store %ceildivsi_i32, %out[5, %i] : !rows

    %ceildivui = arith.ceildivui %a, %b : i8
    %ceildivui_i32 = arith.extsi %ceildivui : i8 to i32
    // GIVES: 4, 125, 1, 1, 1, 43
    affine.store %ceildivui_i32, %out[6, %i] : !rows

    %floordivsi = arith.floordivsi %a, %b : i8
    %floordivsi_i32 = arith.extsi %floordivsi : i8 to i32
    // GIVES: 3, -4, -4, 3, 1, -43
    affine.store %floordivsi_i32, %out[7, %i] : !rows

    %remsi = arith.remsi %a, %b : i8
    %remsi_i32 = arith.extsi %remsi : i8 to i32
    // GIVES: 1, -1, 1, -1, 0, -2
    affine.store %remsi_i32, %out[8, %i] : !rows

    %remui = arith.remui %a, %b : i8
    %remui_i32 = arith.extsi %remui : i8 to i32
    // GIVES: 1, 1, 7, -7, 0, 2
    affine.store %remui_i32, %out[9, %i] : !rows

    %maxsi = arith.maxsi %a, %b : i8
    %maxsi_i32 = arith.extsi %maxsi : i8 to i32
    // GIVES: 7, 2, 7, -2, 100, 3
    affine.store %maxsi_i32, %out[10, %i] : !rows

    %maxui = arith.maxui %a, %b : i8
    %maxui_i32 = arith.extsi %maxui : i8 to i32
    // GIVES: 7, -7, -2, -2, 100, -128
    affine.store %maxui_i32, %out[11, %i] : !rows

    %minsi = arith.minsi %a, %b : i8
    %minsi_i32 = arith.extsi %minsi : i8 to i32
    // GIVES: 2, -7, -2, -7, 100, -128
    affine.store %minsi_i32, %out[12, %i] : !rows

    %minui = arith.minui %a, %b : i8
    %minui_i32 = arith.extsi %minui : i8 to i32
    // GIVES: 2, 2, 7, -7, 100, 3
    affine.store %minui_i32, %out[13, %i] : !rows

    %andi = arith.andi %a, %b : i8
    %andi_i32 = arith.extsi %andi : i8 to i32
    // GIVES: 2, 0, 6, -8, 100, 0
    affine.store %andi_i32, %out[14, %i] : !rows

    %ori = arith.ori %a, %b : i8
    %ori_i32 = arith.extsi %ori : i8 to i32
    // GIVES: 7, -5, -1, -1, 100, -125
    affine.store %ori_i32, %out[15, %i] : !rows

    %xori = arith.xori %a, %b : i8
    %xori_i32 = arith.extsi %xori : i8 to i32
    // GIVES: 5, -5, -7, 7, 0, -125
    affine.store %xori_i32, %out[16, %i] : !rows

    %shli = arith.shli %a, %n : i8
    %shli_i32 = arith.extsi %shli : i8 to i32
    // GIVES: 7, -14, 28, -56, 0, 0
    affine.store %shli_i32, %out[17, %i] : !rows

    %shrsi = arith.shrsi %a, %n : i8
    %shrsi_i32 = arith.extsi %shrsi : i8 to i32
    // GIVES: 7, -4, 1, -1, 1, -1
    affine.store %shrsi_i32, %out[18, %i] : !rows

    %shrui = arith.shrui %a, %n : i8
    %shrui_i32 = arith.extsi %shrui : i8 to i32
    // GIVES: 7, 124, 1, 31, 1, 1
    affine.store %shrui_i32, %out[19, %i] : !rows

    %wrapped = arith.cmpi slt, %addi, %b : i8
    %wrapped_i32 = arith.extui %wrapped : i1 to i32
    // GIVES: 0, 1, 0, 1, 1, 1
    affine.store %wrapped_i32, %out[20, %i] : !rows

    %extui = arith.extui %a : i8 to i32
    // GIVES: 7, 249, 7, 249, 100, 128
    affine.store %extui, %out[21, %i] : !rows
    gpu.return
  }
}
