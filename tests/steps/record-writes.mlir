// A store and an atomic write, and a load does not.
// RUN: spirel opt %s --spirel-lower-interface --spirel-flatten-memrefs --spirel-simplify --spirel-record-writes | FileCheck %s

// CHECK: spirel.written = array<i32: 1, 2>
gpu.module @m {
  gpu.func @k(%in: memref<i32>, %out: memref<i32>, %count: memref<i32>) kernel {
    %x = memref.load %in[] : memref<i32>
    memref.store %x, %out[] : memref<i32>
    %old = memref.atomic_rmw addi %x, %count[] : (i32, memref<i32>) -> i32
    gpu.return
  }
}
