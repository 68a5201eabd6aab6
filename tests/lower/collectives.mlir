// Reductions and exchanges among four lanes, which any subgroup holds, and across a workgroup.
// REQUIRES: vulkan
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel run %s --device 0 | FileCheck %s

// CHECK: ( ( 1, 1, 5, 5 ), ( 2, 4, 2, 4 ), ( 1, 2, 3, -1 ), ( 1, 2, 3, 0 ), ( 2, 2, 2, 2 ),
// CHECK-SAME: ( 4950, 4950, 4950, 4950 ), ( 127, 127, 127, 127 ), ( 1, 1, 1, 1 ) )

!rows = memref<8x4xi32>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @lanes(%out: !rows) kernel {
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
      %four = arith.constant 4 : i32
      %none = arith.constant -1 : i32
      %id = gpu.thread_id x
      %n = arith.index_cast %id : index to i32
      %pairs = gpu.subgroup_reduce add %n cluster(size = 2) : (i32) -> i32
      %strided = gpu.subgroup_reduce add %n cluster(size = 2, stride = 2) : (i32) -> i32
      %next, %valid = gpu.shuffle down %n, %one, %four : i32
      %checked = arith.select %valid, %next, %none : i32
      %rotated, %all = gpu.rotate %n, 1, 4 : i32
      %third = gpu.subgroup_broadcast %n, specific_lane %two : i32
      affine.store %pairs, %out[0, symbol(%id)] : !rows
      affine.store %strided, %out[1, symbol(%id)] : !rows
      affine.store %checked, %out[2, symbol(%id)] : !rows
      affine.store %rotated, %out[3, symbol(%id)] : !rows
      affine.store %third, %out[4, symbol(%id)] : !rows
      gpu.return
    }

    gpu.func @workgroup(%out: !rows) kernel {
      %c4 = arith.constant 4 : index
      %id = gpu.thread_id x
      %n = arith.index_cast %id : index to i32
      %sum = gpu.all_reduce add %n uniform {} : (i32) -> i32
      %bits = gpu.all_reduce %n uniform {
      ^bb0(%a: i32, %b: i32):
        %both = arith.ori %a, %b : i32
        gpu.yield %both : i32
      } : (i32) -> i32
      // One thread has a NaN, so all must get one.
      %x = arith.sitofp %n : i32 to f32
      %ratio = arith.divf %x, %x : f32
      %largest = gpu.all_reduce maximumf %ratio uniform {} : (f32) -> f32
      %is_nan = math.isnan %largest : f32
      %flag = arith.extui %is_nan : i1 to i32
      %writes = arith.cmpi ult, %id, %c4 : index
      scf.if %writes {
        affine.store %sum, %out[5, symbol(%id)] : !rows
        affine.store %bits, %out[6, symbol(%id)] : !rows
        affine.store %flag, %out[7, symbol(%id)] : !rows
      }
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c100 = arith.constant 100 : index
    %out = memref.alloc() : !rows
    gpu.launch_func @kernels::@lanes blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%out : !rows)
    gpu.launch_func @kernels::@workgroup blocks in (%c1, %c1, %c1) threads in (%c100, %c1, %c1) args(%out : !rows)
    %all = vector.load %out[%c0, %c0] : !rows, vector<8x4xi32>
    vector.print %all : vector<8x4xi32>
    return
  }
}
