// Allocations, copies and atomics. Each thread fills a column.

!rows = memref<13x4xi32>
!shared = memref<4xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[3, -5, 8, 100]> : vector<4xi32>
    %a = vector.extract %all_a[%i] : i32 from vector<4xi32>
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index

    %mirrored = arith.subi %c3, %i : index
    %tile = memref.alloc() : !shared
    memref.store %a, %tile[%i] : !shared
    gpu.barrier
    memref.prefetch %tile[%mirrored], read, locality<3>, data : !shared
    %load = memref.load %tile[%mirrored] : !shared
    // GIVES: 100, 8, -5, 3
    affine.store %load, %out[0, %i] : !rows

    %copied = memref.alloca_scope -> i32 {
      %own = memref.alloca() : memref<4xi32>
      memref.copy %tile, %own : !shared to memref<4xi32>
      %element = memref.load %own[%mirrored] : memref<4xi32>
      memref.alloca_scope.return %element : i32
    }
    gpu.barrier
    // GIVES: 100, 8, -5, 3
    affine.store %copied, %out[1, %i] : !rows

    // Each atomic gives what the one before it left.
    %six = arith.constant 6 : i32

    %addi = memref.atomic_rmw addi %six, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 3, -5, 8, 100
    affine.store %addi, %out[2, %i] : !rows

    %muli = memref.atomic_rmw muli %a, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 9, 1, 14, 106
    affine.store %muli, %out[3, %i] : !rows

    %xori = memref.atomic_rmw xori %six, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 27, -5, 112, 10600
    affine.store %xori, %out[4, %i] : !rows

    %mins = memref.atomic_rmw mins %a, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 29, -3, 118, 10606
    affine.store %mins, %out[5, %i] : !rows

    %maxu = memref.atomic_rmw maxu %six, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 3, -5, 8, 100
    affine.store %maxu, %out[6, %i] : !rows

    %ori = memref.atomic_rmw ori %a, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 6, -5, 8, 100
    affine.store %ori, %out[7, %i] : !rows

    %maxs = memref.atomic_rmw maxs %six, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 7, -5, 8, 100
    affine.store %maxs, %out[8, %i] : !rows

    %andi = memref.atomic_rmw andi %a, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 7, 6, 8, 100
    affine.store %andi, %out[9, %i] : !rows

    %minu = memref.atomic_rmw minu %six, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 3, 2, 8, 100
    affine.store %minu, %out[10, %i] : !rows

    %assign = memref.atomic_rmw assign %a, %tile[%i] : (i32, !shared) -> i32
    // GIVES: 3, 2, 6, 6
    affine.store %assign, %out[11, %i] : !rows

    // Here all threads meet on one element.
    gpu.barrier
    %old = memref.generic_atomic_rmw %tile[%c0] : !shared {
    ^bb0(%held: i32):
      %product = arith.muli %held, %a : i32
      memref.atomic_yield %product : i32
    }
    gpu.barrier
    %last = memref.load %tile[%i] : !shared
    // GIVES: -36000, -5, 8, 100
    affine.store %last, %out[12, %i] : !rows
    memref.dealloc %tile : !shared
    gpu.return
  }
}
