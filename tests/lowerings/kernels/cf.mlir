// Calls, and branches that the compiler must give a structure. Each thread fills a column.

!rows = memref<3x4xi32>
gpu.module @kernels {
  func.func @steps_to_one(%start: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    cf.br ^test(%start, %zero : i32, i32)
  ^test(%x: i32, %count: i32):
    %is_done = arith.cmpi eq, %x, %one : i32
    cf.cond_br %is_done, ^done, ^halve
  ^halve:
    %half = arith.shrui %x, %one : i32
    %more = arith.addi %count, %one : i32
    cf.br ^test(%half, %more : i32, i32)
  ^done:
    return %count : i32
  }

  func.func @pick(%key: i32, %first: i32, %second: i32) -> i32 {
    cf.switch %key : i32, [default: ^done(%key : i32), 1: ^done(%first : i32), 8: ^done(%second : i32), 9: ^never]
  ^never:
    ub.unreachable
  ^done(%picked: i32):
    return %picked : i32
  }

  gpu.func @kernel(%out: !rows) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %all_a = arith.constant dense<[1, 5, 8, 100]> : vector<4xi32>
    %a = vector.extract %all_a[%i] : i32 from vector<4xi32>
    %ten = arith.constant 10 : i32

    %steps = func.call @steps_to_one(%a) : (i32) -> i32
    // GIVES: 0, 2, 3, 6
    affine.store %steps, %out[0, %i] : !rows

    %picked = func.call @pick(%a, %ten, %steps) : (i32, i32, i32) -> i32
    // GIVES: 10, 5, 3, 100
    affine.store %picked, %out[1, %i] : !rows

    // Poison that is not chosen does no harm.
    %holds = arith.cmpi ne, %a, %ten : i32
    cf.assert %holds, "no input is ten"
    %poison = ub.poison : i32
    %chosen = arith.select %holds, %a, %poison : i32
    // GIVES: 1, 5, 8, 100
    affine.store %chosen, %out[2, %i] : !rows
    gpu.return
  }
}
