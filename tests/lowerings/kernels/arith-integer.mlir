// Integer arithmetic, on each pair of signs and on the lowest integer. Each thread fills a column.

!rows = memref<37x6xi32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[7, -7, 7, -7, 6, -2147483648]> : vector<6xi32>
    %a = vector.extract %all_a[%i] : i32 from vector<6xi32>
    %all_b = arith.constant dense<[2, 2, -2, -2, 6, 3]> : vector<6xi32>
    %b = vector.extract %all_b[%i] : i32 from vector<6xi32>
    %all_n = arith.constant dense<[0, 1, 2, 7, 30, 31]> : vector<6xi32>
    %n = vector.extract %all_n[%i] : i32 from vector<6xi32>

    %addi = arith.addi %a, %b : i32
    // GIVES: 9, -5, 5, -9, 12, -2147483645
    affine.store %addi, %out[0, %i] : !rows

    %subi = arith.subi %a, %b : i32
    // GIVES: 5, -9, 9, -5, 0, 2147483645
    affine.store %subi, %out[1, %i] : !rows

    %muli = arith.muli %a, %b : i32
    // GIVES: 14, -14, -14, 14, 36, -2147483648
    affine.store %muli, %out[2, %i] : !rows

    %divsi = arith.divsi %a, %b : i32
    // GIVES: 3, -3, -3, 3, 1, -715827882
    affine.store %divsi, %out[3, %i] : !rows

    %divui = arith.divui %a, %b : i32
    // GIVES: 3, 2147483644, 0, 0, 1, 715827882
    affine.store %divui, %out[4, %i] : !rows

    %ceildivsi = arith.ceildivsi %a, %b : i32
    // GIVES: 4, -3, -3, 4, 1, -715827882
    affine.store %ceildivsi, %out[5, %i] : !rows

    %ceildivui = arith.ceildivui %a, %b : i32
    // GIVES: 4, 2147483645, 1, 1, 1, 715827883
    affine.store %ceildivui, %out[6, %i] : !rows

    %floordivsi = arith.floordivsi %a, %b : i32
    // GIVES: 3, -4, -4, 3, 1, -715827883
    affine.store %floordivsi, %out[7, %i] : !rows

    %remsi = arith.remsi %a, %b : i32
    // GIVES: 1, -1, 1, -1, 0, -2
    affine.store %remsi, %out[8, %i] : !rows

    %remui = arith.remui %a, %b : i32
    // GIVES: 1, 1, 7, -7, 0, 2
    affine.store %remui, %out[9, %i] : !rows

    %maxsi = arith.maxsi %a, %b : i32
    // GIVES: 7, 2, 7, -2, 6, 3
    affine.store %maxsi, %out[10, %i] : !rows

    %maxui = arith.maxui %a, %b : i32
    // GIVES: 7, -7, -2, -2, 6, -2147483648
    affine.store %maxui, %out[11, %i] : !rows

    %minsi = arith.minsi %a, %b : i32
    // GIVES: 2, -7, -2, -7, 6, -2147483648
    affine.store %minsi, %out[12, %i] : !rows

    %minui = arith.minui %a, %b : i32
    // GIVES: 2, 2, 7, -7, 6, 3
    affine.store %minui, %out[13, %i] : !rows

    %andi = arith.andi %a, %b : i32
    // GIVES: 2, 0, 6, -8, 6, 0
    affine.store %andi, %out[14, %i] : !rows

    %ori = arith.ori %a, %b : i32
    // GIVES: 7, -5, -1, -1, 6, -2147483645
    affine.store %ori, %out[15, %i] : !rows

    %xori = arith.xori %a, %b : i32
    // GIVES: 5, -5, -7, 7, 0, -2147483645
    affine.store %xori, %out[16, %i] : !rows

    %shli = arith.shli %a, %n : i32
    // GIVES: 7, -14, 28, -896, -2147483648, 0
    affine.store %shli, %out[17, %i] : !rows

    %shrsi = arith.shrsi %a, %n : i32
    // GIVES: 7, -4, 1, -1, 0, -1
    affine.store %shrsi, %out[18, %i] : !rows

    %shrui = arith.shrui %a, %n : i32
    // GIVES: 7, 2147483644, 1, 33554431, 0, 1
    affine.store %shrui, %out[19, %i] : !rows

    %eq = arith.cmpi eq, %a, %b : i32
    %eq_i32 = arith.extui %eq : i1 to i32
    // GIVES: 0, 0, 0, 0, 1, 0
    affine.store %eq_i32, %out[20, %i] : !rows

    %ne = arith.cmpi ne, %a, %b : i32
    %ne_i32 = arith.extui %ne : i1 to i32
    // GIVES: 1, 1, 1, 1, 0, 1
    affine.store %ne_i32, %out[21, %i] : !rows

    %slt = arith.cmpi slt, %a, %b : i32
    %slt_i32 = arith.extui %slt : i1 to i32
    // GIVES: 0, 1, 0, 1, 0, 1
    affine.store %slt_i32, %out[22, %i] : !rows

    %sle = arith.cmpi sle, %a, %b : i32
    %sle_i32 = arith.extui %sle : i1 to i32
    // GIVES: 0, 1, 0, 1, 1, 1
    affine.store %sle_i32, %out[23, %i] : !rows

    %sgt = arith.cmpi sgt, %a, %b : i32
    %sgt_i32 = arith.extui %sgt : i1 to i32
    // GIVES: 1, 0, 1, 0, 0, 0
    affine.store %sgt_i32, %out[24, %i] : !rows

    %sge = arith.cmpi sge, %a, %b : i32
    %sge_i32 = arith.extui %sge : i1 to i32
    // GIVES: 1, 0, 1, 0, 1, 0
    affine.store %sge_i32, %out[25, %i] : !rows

    %ult = arith.cmpi ult, %a, %b : i32
    %ult_i32 = arith.extui %ult : i1 to i32
    // GIVES: 0, 0, 1, 1, 0, 0
    affine.store %ult_i32, %out[26, %i] : !rows

    %ule = arith.cmpi ule, %a, %b : i32
    %ule_i32 = arith.extui %ule : i1 to i32
    // GIVES: 0, 0, 1, 1, 1, 0
    affine.store %ule_i32, %out[27, %i] : !rows

    %ugt = arith.cmpi ugt, %a, %b : i32
    %ugt_i32 = arith.extui %ugt : i1 to i32
    // GIVES: 1, 1, 0, 0, 0, 1
    affine.store %ugt_i32, %out[28, %i] : !rows

    %uge = arith.cmpi uge, %a, %b : i32
    %uge_i32 = arith.extui %uge : i1 to i32
    // GIVES: 1, 1, 0, 0, 1, 1
    affine.store %uge_i32, %out[29, %i] : !rows

    %select = arith.select %ult, %n, %b : i32
    // GIVES: 2, 2, 2, 7, 6, 3
    affine.store %select, %out[30, %i] : !rows

    %sum, %carry = arith.addui_extended %a, %b : i32, i1
    // GIVES: 9, -5, 5, -9, 12, -2147483645
    affine.store %sum, %out[31, %i] : !rows
    %carry_i32 = arith.extui %carry : i1 to i32
    // GIVES: 0, 0, 1, 1, 0, 0
    affine.store %carry_i32, %out[32, %i] : !rows

    %slow, %shigh = arith.mulsi_extended %a, %b : i32
    // GIVES: 14, -14, -14, 14, 36, -2147483648
    affine.store %slow, %out[33, %i] : !rows
    // GIVES: 0, -1, -1, 0, 0, -2
    affine.store %shigh, %out[34, %i] : !rows

    %ulow, %uhigh = arith.mului_extended %a, %b : i32
    // GIVES: 14, -14, -14, 14, 36, -2147483648
    affine.store %ulow, %out[35, %i] : !rows
    // GIVES: 0, 1, 6, -9, 0, 1
    affine.store %uhigh, %out[36, %i] : !rows
    gpu.return
  }
}
