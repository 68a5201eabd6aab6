// The indices of a thread, and the ops among the four threads of one subgroup. Each thread fills a column.
// The named OpenCL targets lack the capabilities of subgroups.
// UNSUPPORTED: opencl

!rows = memref<22x4xi32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[3, -5, 8, 100]> : vector<4xi32>
    %a = vector.extract %all_a[%i] : i32 from vector<4xi32>
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    %four = arith.constant 4 : i32

    %global_id = gpu.global_id x
    %global_id_i32 = arith.index_cast %global_id : index to i32
    // GIVES: 0, 1, 2, 3
    affine.store %global_id_i32, %out[0, %i] : !rows

    %block_id = gpu.block_id y
    %block_id_i32 = arith.index_cast %block_id : index to i32
    // GIVES: 0, 0, 0, 0
    affine.store %block_id_i32, %out[1, %i] : !rows

    %block_dim = gpu.block_dim x
    %block_dim_i32 = arith.index_cast %block_dim : index to i32
    // GIVES: 4, 4, 4, 4
    affine.store %block_dim_i32, %out[2, %i] : !rows

    %grid_dim = gpu.grid_dim z
    %grid_dim_i32 = arith.index_cast %grid_dim : index to i32
    // GIVES: 1, 1, 1, 1
    affine.store %grid_dim_i32, %out[3, %i] : !rows

    %lane_id = gpu.lane_id
    %lane_id_i32 = arith.index_cast %lane_id : index to i32
    // GIVES: 0, 1, 2, 3
    affine.store %lane_id_i32, %out[4, %i] : !rows

    %subgroup_id = gpu.subgroup_id : index
    %subgroup_id_i32 = arith.index_cast %subgroup_id : index to i32
    // GIVES: 0, 0, 0, 0
    affine.store %subgroup_id_i32, %out[5, %i] : !rows

    %num_subgroups = gpu.num_subgroups : index
    %num_subgroups_i32 = arith.index_cast %num_subgroups : index to i32
    // GIVES: 1, 1, 1, 1
    affine.store %num_subgroups_i32, %out[6, %i] : !rows

    %size = gpu.subgroup_size : index
    %fits = arith.cmpi uge, %size, %block_dim : index
    %fits_i32 = arith.extui %fits : i1 to i32
    // GIVES: 1, 1, 1, 1
    affine.store %fits_i32, %out[7, %i] : !rows

    %sum = gpu.subgroup_reduce add %a : (i32) -> i32
    // GIVES: 106, 106, 106, 106
    affine.store %sum, %out[8, %i] : !rows

    %neighbours = gpu.subgroup_reduce maxsi %a cluster(size = 2) : (i32) -> i32
    // GIVES: 3, 3, 100, 100
    affine.store %neighbours, %out[9, %i] : !rows

    %strided = gpu.subgroup_reduce add %a cluster(size = 2, stride = 2) : (i32) -> i32
    // GIVES: 11, 95, 11, 95
    affine.store %strided, %out[10, %i] : !rows

    %least = gpu.all_reduce minsi %a uniform {} : (i32) -> i32
    // GIVES: -5, -5, -5, -5
    affine.store %least, %out[11, %i] : !rows

    %bits = gpu.all_reduce %a uniform {
    ^bb0(%left: i32, %right: i32):
      %both = arith.xori %left, %right : i32
      gpu.yield %both : i32
    } : (i32) -> i32
    // GIVES: -108, -108, -108, -108
    affine.store %bits, %out[12, %i] : !rows

    %xor, %xor_valid = gpu.shuffle xor %a, %one, %four : i32
    // GIVES: -5, 3, 100, 8
    affine.store %xor, %out[13, %i] : !rows

    %idx, %idx_valid = gpu.shuffle idx %a, %two, %four : i32
    // GIVES: 8, 8, 8, 8
    affine.store %idx, %out[14, %i] : !rows

    // A lane with no source keeps its value.
    %up, %up_valid = gpu.shuffle up %a, %one, %four : i32
    // GIVES: 3, 3, -5, 8
    affine.store %up, %out[15, %i] : !rows
    %up_valid_i32 = arith.extui %up_valid : i1 to i32
    // GIVES: 0, 1, 1, 1
    affine.store %up_valid_i32, %out[16, %i] : !rows

    %down, %down_valid = gpu.shuffle down %a, %two, %four : i32
    // GIVES: 8, 100, 8, 100
    affine.store %down, %out[17, %i] : !rows
    %down_valid_i32 = arith.extui %down_valid : i1 to i32
    // GIVES: 1, 1, 0, 0
    affine.store %down_valid_i32, %out[18, %i] : !rows

    %rotate, %rotate_valid = gpu.rotate %a, 1, 4 : i32
    // GIVES: -5, 8, 100, 3
    affine.store %rotate, %out[19, %i] : !rows

    %second = gpu.subgroup_broadcast %a, specific_lane %one : i32
    // GIVES: -5, -5, -5, -5
    affine.store %second, %out[20, %i] : !rows

    %first = gpu.subgroup_broadcast %a, first_active_lane : i32
    // GIVES: 3, 3, 3, 3
    affine.store %first, %out[21, %i] : !rows
    gpu.return
  }
}
