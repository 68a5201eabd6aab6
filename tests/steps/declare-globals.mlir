// A global comes back flat, and is no argument any more.
// RUN: spirel opt %s --spirel-lower-interface --spirel-flatten-memrefs --spirel-simplify --spirel-declare-globals | FileCheck %s

// CHECK: memref.global constant @table : memref<4xi32, #spirv.storage_class<Private>> = dense<[1, 2, 3, 4]>
// CHECK-NOT: spirel.global
// CHECK: memref.get_global @table : memref<4xi32,
gpu.module @m {
  memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
  gpu.func @k(%out: memref<i32>) kernel {
    %i = gpu.global_id x
    %table = memref.get_global @table : memref<2x2xi32>
    %x = memref.load %table[%i, %i] : memref<2x2xi32>
    memref.store %x, %out[] : memref<i32>
    gpu.return
  }
}
