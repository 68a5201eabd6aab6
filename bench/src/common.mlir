// A kernel with the ops that most kernels have, for `cargo benchmark startup` to trace.
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @common(%flat: memref<4096xf32>, %grid: memref<64x64xf32>, %keys: memref<64xi32>,
                     %quads: memref<64xvector<4xf32>>, %count: i32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c64 = arith.constant 64 : index
      %mask = arith.constant 63 : i32
      %half = arith.constant 0.5 : f32
      %halves = arith.constant dense<0.5> : vector<4xf32>
      %thread = gpu.thread_id x
      %block = gpu.block_id x
      %first = arith.muli %block, %c64 : index
      %global = arith.addi %first, %thread : index
      %i = arith.remui %global, %c64 : index
      %given = arith.index_cast %count : i32 to index
      %n = arith.minui %given, %c64 : index

      %rows = memref.expand_shape %flat [[0, 1]] output_shape [64, 64]
        : memref<4096xf32> into memref<64x64xf32>
      %cells = memref.collapse_shape %grid [[0, 1]] : memref<64x64xf32> into memref<4096xf32>
      %row = memref.subview %rows[%i, 0] [1, 64] [1, 1]
        : memref<64x64xf32> to memref<1x64xf32, strided<[64, 1], offset: ?>>
      %sums:2 = scf.for %k = %c0 to %n step %c1 iter_args(%a = %half, %b = %half) -> (f32, f32) {
        %x = memref.load %row[%c0, %k] : memref<1x64xf32, strided<[64, 1], offset: ?>>
        %next = math.fma %x, %x, %a : f32
        %is_less = arith.cmpf olt, %x, %b : f32
        %least = arith.select %is_less, %x, %b : f32
        scf.yield %next, %least : f32, f32
      }

      %shared = memref.alloc() : memref<64xf32, 3>
      memref.store %sums#0, %shared[%thread] : memref<64xf32, 3>
      gpu.barrier
      scf.for %level = %c0 to %c2 step %c1 {
        %reach = arith.shrui %c2, %level : index
        %is_active = arith.cmpi ult, %thread, %reach : index
        scf.if %is_active {
          %other = memref.load %shared[%reach] : memref<64xf32, 3>
          memref.store %other, %shared[%thread] : memref<64xf32, 3>
        }
        gpu.barrier
      }

      %key = memref.load %keys[%i] : memref<64xi32>
      %mixed = arith.xori %key, %count : i32
      %slot = arith.andi %mixed, %mask : i32
      %number = arith.sitofp %slot : i32 to f32
      %tanh = math.tanh %number : f32
      %log = math.log %sums#1 : f32
      %sin = math.sin %tanh : f32
      %cos = math.cos %log : f32
      %root = math.rsqrt %cos : f32
      %ratio = arith.divf %sin, %root : f32
      memref.store %ratio, %cells[%i] : memref<4096xf32>

      %quad = memref.load %quads[%i] : memref<64xvector<4xf32>>
      %turned = vector.shuffle %quad, %halves [1, 2, 4, 0] : vector<4xf32>, vector<4xf32>
      %grown = math.exp %turned : vector<4xf32>
      %filled = vector.insert %ratio, %grown [2] : f32 into vector<4xf32>
      memref.store %filled, %quads[%i] : memref<64xvector<4xf32>>
      gpu.return
    }
  }
}
