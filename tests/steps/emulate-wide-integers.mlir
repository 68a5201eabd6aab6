// Without Int64, a buffer holds words and an op works on two. An atomic sum carries between them.
// RUN: spirel opt %s --spirel-emulate-wide-integers | FileCheck %s

!buffer = memref<4xi64, #spirv.storage_class<StorageBuffer>>

// CHECK: gpu.func @k(%{{.*}}: memref<8xi32,
// CHECK-NOT: i64
// CHECK: arith.mului_extended %{{.*}} : i32
// CHECK-NOT: i64
// CHECK: memref.atomic_rmw addi %{{.*}} -> i32
// CHECK: memref.atomic_rmw addi %{{.*}} -> i32
// CHECK-NOT: i64
gpu.module @m {
  gpu.func @k(%data: !buffer) kernel {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : !buffer
    %square = arith.muli %x, %x : i64
    %unused = memref.atomic_rmw addi %square, %data[%i] : (i64, !buffer) -> i64
    gpu.return
  }
}
