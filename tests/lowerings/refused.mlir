// These ops have no lowering in a kernel, and the error names them.
// RUN: not spirel compile %s --kernel cluster_id --workgroup-size 4,1,1 -o %t 2>&1 | FileCheck %s --check-prefix=CLUSTER_ID
// RUN: not spirel compile %s --kernel cluster_dim --workgroup-size 4,1,1 -o %t 2>&1 | FileCheck %s --check-prefix=CLUSTER_DIM
// RUN: not spirel compile %s --kernel cluster_dim_blocks --workgroup-size 4,1,1 -o %t 2>&1 | FileCheck %s --check-prefix=CLUSTER_DIM_BLOCKS
// RUN: not spirel compile %s --kernel cluster_block_id --workgroup-size 4,1,1 -o %t 2>&1 | FileCheck %s --check-prefix=CLUSTER_BLOCK_ID
// RUN: not spirel compile %s --kernel warp_execute_on_lane_0 --workgroup-size 4,1,1 -o %t 2>&1 | FileCheck %s --check-prefix=WARP_EXECUTE_ON_LANE_0
// RUN: not spirel compile %s --kernel ldmatrix --workgroup-size 4,1,1 -o %t 2>&1 | FileCheck %s --check-prefix=LDMATRIX
// RUN: not spirel compile %s --kernel device_async_copy --workgroup-size 4,1,1 -o %t 2>&1 | FileCheck %s --check-prefix=DEVICE_ASYNC_COPY

gpu.module @kernels {
  // CLUSTER_ID: error: `gpu.cluster_id` has no counterpart in SPIR-V
  gpu.func @cluster_id(%out: memref<index>) kernel {
    %r = gpu.cluster_id x
    memref.store %r, %out[] : memref<index>
    gpu.return
  }

  // CLUSTER_DIM: error: `gpu.cluster_dim` has no counterpart in SPIR-V
  gpu.func @cluster_dim(%out: memref<index>) kernel {
    %r = gpu.cluster_dim x
    memref.store %r, %out[] : memref<index>
    gpu.return
  }

  // CLUSTER_DIM_BLOCKS: error: `gpu.cluster_dim_blocks` has no counterpart in SPIR-V
  gpu.func @cluster_dim_blocks(%out: memref<index>) kernel {
    %r = gpu.cluster_dim_blocks x
    memref.store %r, %out[] : memref<index>
    gpu.return
  }

  // CLUSTER_BLOCK_ID: error: `gpu.cluster_block_id` has no counterpart in SPIR-V
  gpu.func @cluster_block_id(%out: memref<index>) kernel {
    %r = gpu.cluster_block_id x
    memref.store %r, %out[] : memref<index>
    gpu.return
  }

  // WARP_EXECUTE_ON_LANE_0: error: `gpu.warp_execute_on_lane_0` has no counterpart in SPIR-V
  gpu.func @warp_execute_on_lane_0(%a: f32, %out: memref<f32>) kernel {
    %lane = gpu.lane_id
    %r = gpu.warp_execute_on_lane_0(%lane)[32] -> (f32) {
      gpu.yield %a : f32
    }
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // LDMATRIX: error: `nvgpu.ldmatrix` takes only vectors of rank 1 that have 2, 3 or 4 elements here
  gpu.func @ldmatrix(%i: index) workgroup(%tile: memref<8x8xf16, 3>) kernel {
    %r = nvgpu.ldmatrix %tile[%i, %i] {numTiles = 1 : i32, transpose = false} : memref<8x8xf16, 3> -> vector<1x2xf16>
    vector.store %r, %tile[%i, %i] : memref<8x8xf16, 3>, vector<1x2xf16>
    gpu.return
  }

  // DEVICE_ASYNC_COPY: error: `nvgpu.device_async_copy` cannot be compiled: it is no view or access that can be folded into an index
  gpu.func @device_async_copy(%in: memref<8x8xf16>, %i: index) workgroup(%tile: memref<8x8xf16, 3>) kernel {
    %token = nvgpu.device_async_copy %in[%i, %i], %tile[%i, %i], 4 : memref<8x8xf16> to memref<8x8xf16, 3>
    gpu.return
  }
}
