// Of three tensors between kernels, the third takes the place of the first. The result is the caller's.
// RUN: spirel opt %s --spirel-bufferize --spirel-parallelize --spirel-choose-launches --spirel-fit-bindings --spirel-outline-loops --spirel-share-arenas | FileCheck %s

// CHECK: %[[ARENA:.*]] = memref.alloc() {spirel.scratch} : memref<2048xi8>
// CHECK: memref.view %[[ARENA]][%c0]
// CHECK: memref.view %[[ARENA]][%c1024]
// CHECK: memref.alloc() : memref<256xf32>
// CHECK: memref.dealloc %[[ARENA]]
func.func @chain(%0: tensor<256xf32>) -> tensor<256xf32> {
  %1 = math.exp %0 : tensor<256xf32>
  %2 = math.exp %1 : tensor<256xf32>
  %3 = math.exp %2 : tensor<256xf32>
  %4 = math.exp %3 : tensor<256xf32>
  return %4 : tensor<256xf32>
}
