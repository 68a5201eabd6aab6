// Kernels, the ops among their threads, and the host's side of a launch.

module attributes {gpu.container_module} {
  gpu.module @device [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
    gpu.func @kernel(%arg0: f32) workgroup(%arg1 : memref<8xf32, #gpu.address_space<workgroup>>) private(%arg2 : memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      %0 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "%f\0A", %arg0 : f32
      gpu.return
    }
    gpu.func @helper(%arg0: f32) -> f32 {
      gpu.return %arg0 : f32
    }
  }

  func.func @ids() {
    %thread_id_x = gpu.thread_id  x
    %block_id_y = gpu.block_id  y
    %global_id_z = gpu.global_id  z
    %block_dim_x = gpu.block_dim  x
    %grid_dim_y = gpu.grid_dim  y
    %cluster_id_z = gpu.cluster_id  z
    %cluster_dim_x = gpu.cluster_dim  x
    %cluster_block_id_y = gpu.cluster_block_id  y
    %cluster_dim_blocks_z = gpu.cluster_dim_blocks  z
    %thread_id_y = gpu.thread_id  y upper_bound 64
    %0 = gpu.lane_id
    %1 = gpu.subgroup_id : index
    %2 = gpu.num_subgroups : index
    %3 = gpu.subgroup_size upper_bound 32 : index
    return
  }

  func.func @collectives(%arg0: f32, %arg1: i32, %arg2: i32, %arg3: index) {
    gpu.barrier
    %0 = gpu.all_reduce  add %arg0 uniform {
    } : (f32) -> f32
    %1 = gpu.all_reduce  %arg0 {
    ^bb0(%arg4: f32, %arg5: f32):
      gpu.yield %arg5 : f32
    } : (f32) -> f32
    %2 = gpu.subgroup_reduce  mul %arg0 cluster(size = 4, stride = 2) : (f32) -> f32
    %shuffleResult, %valid = gpu.shuffle  down %arg0, %arg1, %arg2 : f32
    %rotateResult, %valid_0 = gpu.rotate %arg0, 1, 4 : f32
    %3 = gpu.subgroup_broadcast %arg0,  specific_lane %arg1 : f32
    %4 = gpu.subgroup_broadcast %arg0,  first_active_lane : f32
    %5 = gpu.warp_execute_on_lane_0(%arg3)[32] args(%arg0 : f32) -> (f32) {
    ^bb0(%arg4: f32):
      gpu.yield %arg4 : f32
    }
    return
  }

  func.func @matrices(%arg0: memref<8x8xf32>, %arg1: index, %arg2: f32) {
    %0 = gpu.subgroup_mma_load_matrix %arg0[%arg1, %arg1] {leadDimension = 8 : index} : memref<8x8xf32> -> !gpu.mma_matrix<8x8xf32, "AOp">
    %1 = gpu.subgroup_mma_load_matrix %arg0[%arg1, %arg1] {leadDimension = 8 : index, transpose} : memref<8x8xf32> -> !gpu.mma_matrix<8x8xf32, "BOp">
    %2 = gpu.subgroup_mma_constant_matrix %arg2 : !gpu.mma_matrix<8x8xf32, "COp">
    %3 = gpu.subgroup_mma_compute %0, %1, %2 : !gpu.mma_matrix<8x8xf32, "AOp">, !gpu.mma_matrix<8x8xf32, "BOp"> -> !gpu.mma_matrix<8x8xf32, "COp">
    %4 = gpu.subgroup_mma_elementwise  subf %3, %2 : (!gpu.mma_matrix<8x8xf32, "COp">, !gpu.mma_matrix<8x8xf32, "COp">) -> !gpu.mma_matrix<8x8xf32, "COp">
    %5 = gpu.subgroup_mma_extract_thread_local %3[%arg1] : !gpu.mma_matrix<8x8xf32, "COp"> -> f32
    %6 = gpu.subgroup_mma_insert_thread_local %arg2, %3[%arg1] : f32, !gpu.mma_matrix<8x8xf32, "COp"> -> !gpu.mma_matrix<8x8xf32, "COp">
    gpu.subgroup_mma_store_matrix %3, %arg0[%arg1, %arg1] {leadDimension = 8 : index} : !gpu.mma_matrix<8x8xf32, "COp">, memref<8x8xf32>
    return
  }

  func.func @host(%arg0: index, %arg1: i32, %arg2: f32, %arg3: memref<?xf32>, %arg4: memref<*xf32>) {
    gpu.set_default_device %arg1
    gpu.host_register %arg4 : memref<*xf32>
    gpu.host_unregister %arg4 : memref<*xf32>
    %0 = gpu.wait async
    %memref, %asyncToken = gpu.alloc async [%0] (%arg0) : memref<?xf32>
    %memref_0 = gpu.alloc  host_shared () : memref<4xf32>
    gpu.memset  %memref, %arg2 : memref<?xf32>, f32
    %1 = gpu.memcpy async [%asyncToken] %arg3, %memref : memref<?xf32>, memref<?xf32>
    gpu.wait [%1]
    gpu.dealloc  %memref : memref<?xf32>
    gpu.launch_func  @device::@kernel blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  dynamic_shared_memory_size %arg1 args(%arg2 : f32)
    gpu.launch blocks(%arg5, %arg6, %arg7) in (%arg11 = %arg0, %arg12 = %arg0, %arg13 = %arg0) threads(%arg8, %arg9, %arg10) in (%arg14 = %arg0, %arg15 = %arg0, %arg16 = %arg0) {
      gpu.terminator
    }
    return
  }
}
