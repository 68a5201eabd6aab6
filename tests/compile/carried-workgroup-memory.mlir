// Other threads may be any number of iterations behind, so no number of instances is enough.
// RUN: not spirel compile %s 2>&1 | FileCheck %s

!shared = memref<4xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @kernel(%count: index, %out: memref<4xi32>) workgroup(%start: !shared)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %id = gpu.thread_id x
    %last = scf.for %i = %c0 to %count step %c1 iter_args(%old = %start) -> !shared {
      // CHECK: :[[@LINE+1]]:{{.*}} needs new workgroup memory in each iteration
      %new = memref.alloc() : !shared
      %x = memref.load %old[%c0] : !shared
      memref.store %x, %new[%id] : !shared
      gpu.barrier
      scf.yield %new : !shared
    }
    %x = memref.load %last[%id] : !shared
    memref.store %x, %out[%id] : memref<4xi32>
    gpu.return
  }
}
