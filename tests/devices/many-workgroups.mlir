// A launch with more workgroups than an axis allows is several dispatches, and a kernel cannot tell.
// REQUIRES: vulkan
// RUN: spirel run %s --device 0 | FileCheck %s
// RUN: spirel compile %s --emit program -o %t.program
// RUN: spirel run %t.program --device 0 | FileCheck %s

// The last workgroup's y and z, the grid's y, its last thread's y, and how many threads ran.
// CHECK: ( 69999, 1, 70000, 139999, 280000 )

memref.global "private" @seen : memref<5xi32> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %rows = arith.constant 70000 : index
  %seen = memref.get_global @seen : memref<5xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %rows, %gz = %c2)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c2, %sz = %c1) {
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %one = arith.constant 1 : i32
    %global = gpu.global_id y
    %y = arith.index_cast %by : index to i32
    %z = arith.index_cast %bz : index to i32
    %height = arith.index_cast %gy : index to i32
    %row = arith.index_cast %global : index to i32
    %0 = memref.atomic_rmw maxs %y, %seen[%c0] : (i32, memref<5xi32>) -> i32
    %1 = memref.atomic_rmw maxs %z, %seen[%c1] : (i32, memref<5xi32>) -> i32
    %2 = memref.atomic_rmw maxs %height, %seen[%c2] : (i32, memref<5xi32>) -> i32
    %3 = memref.atomic_rmw maxs %row, %seen[%c3] : (i32, memref<5xi32>) -> i32
    %4 = memref.atomic_rmw addi %one, %seen[%c4] : (i32, memref<5xi32>) -> i32
    gpu.terminator
  }
  %all = vector.load %seen[%c0] : memref<5xi32>, vector<5xi32>
  vector.print %all : vector<5xi32>
  return
}
