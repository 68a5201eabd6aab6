// A device has limits, and an environment has none that are known.
// RUN: not spirel compile %s -o %t.spv --target %S/tiny.json --kernel deep 2>&1 | FileCheck %s --check-prefix=DEEP
// RUN: not spirel compile %s -o %t.spv --target %S/tiny.json --kernel large 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: not spirel compile %s -o %t.spv --target %S/tiny.json --kernel shared 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: not spirel compile %s -o %t.spv --target %S/tiny.json --kernel pushed 2>&1 | FileCheck %s --check-prefix=PUSHED
// RUN: not spirel compile %s -o %t.spv --target %S/tiny.json --kernel buffers 2>&1 | FileCheck %s --check-prefix=BUFFERS
// RUN: spirel compile %s -o %t.spv --target %S/tiny.json --kernel buffers --push-constants
// RUN: spirel compile %s -o %t.spv --target vulkan1.1

gpu.module @m {
  // DEEP: error: `gpu.func` needs 8 threads along z, but tiny has only 4
  gpu.func @deep() kernel attributes {known_block_size = array<i32: 1, 1, 8>} {
    gpu.return
  }
  // LARGE: error: `gpu.func` needs 128 threads in a workgroup, but tiny has only 64
  gpu.func @large() kernel attributes {known_block_size = array<i32: 16, 8, 1>} {
    gpu.return
  }
  // SHARED: error: `gpu.func` needs 260 bytes of workgroup memory, but tiny has only 256
  gpu.func @shared(%i: index, %x: f32) workgroup(%tile: memref<65xf32, #gpu.address_space<workgroup>>) kernel {
    memref.store %x, %tile[%i] : memref<65xf32, #gpu.address_space<workgroup>>
    gpu.return
  }
  // PUSHED: error: `gpu.func` needs 12 bytes of push constants, but tiny has only 8
  gpu.func @pushed(%data: memref<?x?x?xindex>) kernel {
    %i = gpu.global_id x
    memref.store %i, %data[%i, %i, %i] : memref<?x?x?xindex>
    gpu.return
  }
  // BUFFERS: error: `gpu.func` needs 3 storage buffers, but tiny has only 2
  gpu.func @buffers(%data: memref<4xf32>, %i: index, %x: f32) kernel {
    memref.store %x, %data[%i] : memref<4xf32>
    gpu.return
  }
}
