// Structured loops and branches, which take each thread its own way. Each thread fills a column.

!rows = memref<7x4xi32>
gpu.module @kernels {
  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[3, -5, 8, 100]> : vector<4xi32>
    %a = vector.extract %all_a[%i] : i32 from vector<4xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %one = arith.constant 1 : i32
    %limit = arith.constant 50 : i32

    // The first thread's loop does not run, and gives its initial value.
    %for = scf.for %k = %c0 to %i step %c1 iter_args(%x = %one) -> i32 {
      %next = arith.muli %x, %a : i32
      scf.yield %next : i32
    }
    // GIVES: 1, -5, 64, 1000000
    affine.store %for, %out[0, %i] : !rows

    %while = scf.while (%x = %a) : (i32) -> i32 {
      %is_small = arith.cmpi slt, %x, %limit : i32
      scf.condition(%is_small) %x : i32
    } do {
    ^bb0(%x: i32):
      %square = arith.muli %x, %x : i32
      scf.yield %square : i32
    }
    // GIVES: 81, 625, 64, 100
    affine.store %while, %out[1, %i] : !rows

    %is_early = arith.cmpi ult, %i, %c2 : index
    %if = scf.if %is_early -> i32 {
      scf.yield %a : i32
    } else {
      scf.yield %for : i32
    }
    // GIVES: 3, -5, 64, 1000000
    affine.store %if, %out[2, %i] : !rows

    %switch = scf.index_switch %i -> i32
    case 1 {
      scf.yield %one : i32
    }
    case 3 {
      scf.yield %limit : i32
    }
    default {
      scf.yield %a : i32
    }
    // GIVES: 3, 1, 8, 50
    affine.store %switch, %out[3, %i] : !rows

    %region = scf.execute_region -> i32 {
      cf.cond_br %is_early, ^early, ^late
    ^early:
      scf.yield %limit : i32
    ^late:
      scf.yield %a : i32
    }
    // GIVES: 50, 50, 8, 100
    affine.store %region, %out[4, %i] : !rows

    // A parallel loop that is already in a kernel runs in order.
    %parallel = scf.parallel (%k) = (%c0) to (%i) step (%c1) init (%a) -> i32 {
      %term = arith.index_cast %k : index to i32
      scf.reduce(%term : i32) {
      ^bb0(%left: i32, %right: i32):
        %sum = arith.addi %left, %right : i32
        scf.reduce.return %sum : i32
      }
    }
    // GIVES: 3, -5, 9, 103
    affine.store %parallel, %out[5, %i] : !rows

    %own = memref.alloca() : memref<4xi32>
    scf.forall (%k) in (4) {
      %term = arith.index_cast %k : index to i32
      %product = arith.muli %term, %a : i32
      memref.store %product, %own[%k] : memref<4xi32>
    }
    %forall = memref.load %own[%i] : memref<4xi32>
    // GIVES: 0, -5, 16, 300
    affine.store %forall, %out[6, %i] : !rows
    gpu.return
  }
}
