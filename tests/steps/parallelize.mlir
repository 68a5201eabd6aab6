// A loop is parallel if its iterations touch different elements.
// RUN: spirel opt %s --spirel-parallelize | FileCheck %s

// CHECK: func.func @independent
// CHECK: scf.parallel
func.func @independent(%data: memref<64xf32>, %x: f32) {
  affine.for %i = 0 to 64 {
    affine.store %x, %data[%i] : memref<64xf32>
  }
  return
}

// CHECK: func.func @dependent
// CHECK-NOT: scf.parallel
func.func @dependent(%data: memref<64xf32>) {
  affine.for %i = 1 to 64 {
    %before = affine.load %data[%i - 1] : memref<64xf32>
    affine.store %before, %data[%i] : memref<64xf32>
  }
  return
}
