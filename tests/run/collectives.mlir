// RUN: spirel run %s --groups 1 --device interpreter --check | FileCheck %s

// CHECK: 0: sum 6, partner 1, pair 1
// CHECK-NEXT: 1: sum 6, partner 0, pair 1
// CHECK-NEXT: 2: sum 6, partner 3, pair 5
// CHECK-NEXT: 3: sum 6, partner 2, pair 5
gpu.module @kernels {
  gpu.func @kernel() kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %i = gpu.thread_id x
    %id = arith.index_cast %i : index to i32
    %sum = gpu.all_reduce %id {
    ^combine(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      gpu.yield %both : i32
    } : (i32) -> i32
    %partner, %valid = gpu.shuffle xor %id, %one, %four : i32
    %pair = gpu.subgroup_reduce add %id cluster(size = 2) : (i32) -> i32
    gpu.printf "%d: sum %d, partner %d, pair %d\n", %id, %sum, %partner, %pair : i32, i32, i32, i32
    gpu.return
  }
}
