// The sizes of a reshape are read from whichever buffer control flow chose.
// REQUIRES: vulkan
// RUN: spirel compile %s | spirv-val --target-env vulkan1.3 -
// RUN: spirel run %s --check | FileCheck %s

// Row 1 starts at 3 in four rows of three, and at 6 in two rows of six.
// CHECK: ( 3, 6 )
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @main(%in: memref<12xi32>, %tall: memref<2xindex>, %wide: memref<2xindex>, %out: memref<2xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %t = gpu.thread_id x
      %is_first = arith.cmpi eq, %t, %c0 : index
      %shape = arith.select %is_first, %tall, %wide : memref<2xindex>
      %rows = memref.reshape %in(%shape) : (memref<12xi32>, memref<2xindex>) -> memref<?x?xi32>
      %x = memref.load %rows[%c1, %c0] : memref<?x?xi32>
      memref.store %x, %out[%t] : memref<2xi32>
      gpu.return
    }
  }

  memref.global "private" constant @numbers : memref<12xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]>
  memref.global "private" constant @tall : memref<2xindex> = dense<[4, 3]>
  memref.global "private" constant @wide : memref<2xindex> = dense<[2, 6]>

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %in = memref.get_global @numbers : memref<12xi32>
    %tall = memref.get_global @tall : memref<2xindex>
    %wide = memref.get_global @wide : memref<2xindex>
    %out = memref.alloc() : memref<2xi32>
    gpu.launch_func @kernels::@main blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1) args(%in : memref<12xi32>, %tall : memref<2xindex>, %wide : memref<2xindex>, %out : memref<2xi32>)
    %starts = vector.load %out[%c0] : memref<2xi32>, vector<2xi32>
    vector.print %starts : vector<2xi32>
    return
  }
}
