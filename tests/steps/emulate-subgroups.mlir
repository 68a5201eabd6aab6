// A shuffle stays where the target has shuffles, and the kernel notes how many lanes it needs.
// Elsewhere the threads meet in workgroup memory.
// RUN: spirel opt %s --spirel-set-target=target=vulkan1.1 --spirel-emulate-subgroups | FileCheck %s --check-prefix=HAS
// RUN: spirel opt %s --spirel-set-target=target=vulkan1.0 --spirel-emulate-subgroups | FileCheck %s --check-prefix=LACKS

// HAS: spirel.subgroups = {min_size = 16 : i32}
// HAS: gpu.shuffle

// LACKS: spirel.subgroups = {emulated_size = 32 : i32}
// LACKS-NOT: gpu.shuffle
// LACKS: memref.store %{{.*}}Workgroup
// LACKS: gpu.barrier
// LACKS: memref.load %{{.*}}Workgroup
// LACKS-NOT: gpu.shuffle
gpu.module @m {
  gpu.func @k(%data: memref<64xf32>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<64xf32>
    %offset = arith.constant 8 : i32
    %width = arith.constant 16 : i32
    %y, %valid = gpu.shuffle xor %x, %offset, %width : f32
    memref.store %y, %data[%i] : memref<64xf32>
    gpu.return
  }
}
