// Arithmetic on `index`, which has 32 bits in a kernel. Each thread fills a column.

!rows = memref<34x6xi32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %all_x = arith.constant dense<[7, -7, 7, -7, 6, -2147483648]> : vector<6xi32>
    %x = vector.extract %all_x[%i] : i32 from vector<6xi32>
    %all_y = arith.constant dense<[2, 2, -2, -2, 6, 3]> : vector<6xi32>
    %y = vector.extract %all_y[%i] : i32 from vector<6xi32>
    %all_z = arith.constant dense<[0, 1, 2, 7, 30, 31]> : vector<6xi32>
    %z = vector.extract %all_z[%i] : i32 from vector<6xi32>
    %a = index.casts %x : i32 to index
    %b = arith.index_cast %y : i32 to index
    %n = index.castu %z : i32 to index

    %add = index.add %a, %b
    %add_i32 = arith.index_cast %add : index to i32
    // GIVES: 9, -5, 5, -9, 12, -2147483645
    affine.store %add_i32, %out[0, %i] : !rows

    %sub = index.sub %a, %b
    %sub_i32 = arith.index_cast %sub : index to i32
    // GIVES: 5, -9, 9, -5, 0, 2147483645
    affine.store %sub_i32, %out[1, %i] : !rows

    %mul = index.mul %a, %b
    %mul_i32 = arith.index_cast %mul : index to i32
    // GIVES: 14, -14, -14, 14, 36, -2147483648
    affine.store %mul_i32, %out[2, %i] : !rows

    %divs = index.divs %a, %b
    %divs_i32 = arith.index_cast %divs : index to i32
    // GIVES: 3, -3, -3, 3, 1, -715827882
    affine.store %divs_i32, %out[3, %i] : !rows

    %divu = index.divu %a, %b
    %divu_i32 = arith.index_cast %divu : index to i32
    // GIVES: 3, 2147483644, 0, 0, 1, 715827882
    affine.store %divu_i32, %out[4, %i] : !rows

    %ceildivs = index.ceildivs %a, %b
    %ceildivs_i32 = arith.index_cast %ceildivs : index to i32
    // GIVES: 4, -3, -3, 4, 1, -715827882
    affine.store %ceildivs_i32, %out[5, %i] : !rows

    %ceildivu = index.ceildivu %a, %b
    %ceildivu_i32 = arith.index_cast %ceildivu : index to i32
    // GIVES: 4, 2147483645, 1, 1, 1, 715827883
    affine.store %ceildivu_i32, %out[6, %i] : !rows

    %floordivs = index.floordivs %a, %b
    %floordivs_i32 = arith.index_cast %floordivs : index to i32
    // GIVES: 3, -4, -4, 3, 1, -715827883
    affine.store %floordivs_i32, %out[7, %i] : !rows

    %rems = index.rems %a, %b
    %rems_i32 = arith.index_cast %rems : index to i32
    // GIVES: 1, -1, 1, -1, 0, -2
    affine.store %rems_i32, %out[8, %i] : !rows

    %remu = index.remu %a, %b
    %remu_i32 = arith.index_cast %remu : index to i32
    // GIVES: 1, 1, 7, -7, 0, 2
    affine.store %remu_i32, %out[9, %i] : !rows

    %maxs = index.maxs %a, %b
    %maxs_i32 = arith.index_cast %maxs : index to i32
    // GIVES: 7, 2, 7, -2, 6, 3
    affine.store %maxs_i32, %out[10, %i] : !rows

    %maxu = index.maxu %a, %b
    %maxu_i32 = arith.index_cast %maxu : index to i32
    // GIVES: 7, -7, -2, -2, 6, -2147483648
    affine.store %maxu_i32, %out[11, %i] : !rows

    %mins = index.mins %a, %b
    %mins_i32 = arith.index_cast %mins : index to i32
    // GIVES: 2, -7, -2, -7, 6, -2147483648
    affine.store %mins_i32, %out[12, %i] : !rows

    %minu = index.minu %a, %b
    %minu_i32 = arith.index_cast %minu : index to i32
    // GIVES: 2, 2, 7, -7, 6, 3
    affine.store %minu_i32, %out[13, %i] : !rows

    %and = index.and %a, %b
    %and_i32 = arith.index_cast %and : index to i32
    // GIVES: 2, 0, 6, -8, 6, 0
    affine.store %and_i32, %out[14, %i] : !rows

    %or = index.or %a, %b
    %or_i32 = arith.index_cast %or : index to i32
    // GIVES: 7, -5, -1, -1, 6, -2147483645
    affine.store %or_i32, %out[15, %i] : !rows

    %xor = index.xor %a, %b
    %xor_i32 = arith.index_cast %xor : index to i32
    // GIVES: 5, -5, -7, 7, 0, -2147483645
    affine.store %xor_i32, %out[16, %i] : !rows

    %shl = index.shl %a, %n
    %shl_i32 = arith.index_cast %shl : index to i32
    // GIVES: 7, -14, 28, -896, -2147483648, 0
    affine.store %shl_i32, %out[17, %i] : !rows

    %shrs = index.shrs %a, %n
    %shrs_i32 = arith.index_cast %shrs : index to i32
    // GIVES: 7, -4, 1, -1, 0, -1
    affine.store %shrs_i32, %out[18, %i] : !rows

    %shru = index.shru %a, %n
    %shru_i32 = arith.index_cast %shru : index to i32
    // GIVES: 7, 2147483644, 1, 33554431, 0, 1
    affine.store %shru_i32, %out[19, %i] : !rows

    %eq = index.cmp eq(%a, %b)
    %eq_i32 = arith.extui %eq : i1 to i32
    // GIVES: 0, 0, 0, 0, 1, 0
    affine.store %eq_i32, %out[20, %i] : !rows

    %ne = index.cmp ne(%a, %b)
    %ne_i32 = arith.extui %ne : i1 to i32
    // GIVES: 1, 1, 1, 1, 0, 1
    affine.store %ne_i32, %out[21, %i] : !rows

    %slt = index.cmp slt(%a, %b)
    %slt_i32 = arith.extui %slt : i1 to i32
    // GIVES: 0, 1, 0, 1, 0, 1
    affine.store %slt_i32, %out[22, %i] : !rows

    %sle = index.cmp sle(%a, %b)
    %sle_i32 = arith.extui %sle : i1 to i32
    // GIVES: 0, 1, 0, 1, 1, 1
    affine.store %sle_i32, %out[23, %i] : !rows

    %sgt = index.cmp sgt(%a, %b)
    %sgt_i32 = arith.extui %sgt : i1 to i32
    // GIVES: 1, 0, 1, 0, 0, 0
    affine.store %sgt_i32, %out[24, %i] : !rows

    %sge = index.cmp sge(%a, %b)
    %sge_i32 = arith.extui %sge : i1 to i32
    // GIVES: 1, 0, 1, 0, 1, 0
    affine.store %sge_i32, %out[25, %i] : !rows

    %ult = index.cmp ult(%a, %b)
    %ult_i32 = arith.extui %ult : i1 to i32
    // GIVES: 0, 0, 1, 1, 0, 0
    affine.store %ult_i32, %out[26, %i] : !rows

    %ule = index.cmp ule(%a, %b)
    %ule_i32 = arith.extui %ule : i1 to i32
    // GIVES: 0, 0, 1, 1, 1, 0
    affine.store %ule_i32, %out[27, %i] : !rows

    %ugt = index.cmp ugt(%a, %b)
    %ugt_i32 = arith.extui %ugt : i1 to i32
    // GIVES: 1, 1, 0, 0, 0, 1
    affine.store %ugt_i32, %out[28, %i] : !rows

    %uge = index.cmp uge(%a, %b)
    %uge_i32 = arith.extui %uge : i1 to i32
    // GIVES: 1, 1, 0, 0, 1, 1
    affine.store %uge_i32, %out[29, %i] : !rows

    %constant = index.constant -5
    %constant_i32 = arith.index_cast %constant : index to i32
    // GIVES: -5, -5, -5, -5, -5, -5
    affine.store %constant_i32, %out[30, %i] : !rows

    %bool_constant = index.bool.constant true
    %bool_constant_i32 = arith.extui %bool_constant : i1 to i32
    // GIVES: 1, 1, 1, 1, 1, 1
    affine.store %bool_constant_i32, %out[31, %i] : !rows

    %sizeof = index.sizeof
    %sizeof_i32 = arith.index_cast %sizeof : index to i32
    // GIVES: 32, 32, 32, 32, 32, 32
    affine.store %sizeof_i32, %out[32, %i] : !rows

    %index_castui = arith.index_castui %n : index to i32
    // GIVES: 0, 1, 2, 7, 30, 31
    affine.store %index_castui, %out[33, %i] : !rows
    gpu.return
  }
}
