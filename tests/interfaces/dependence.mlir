// Dependence analysis sees through any view, and into any counted loop.
// RUN: spirel opt %s --spirel-parallelize | FileCheck %s

// Each tile stays within its four elements, so the outer loop is parallel too.
// CHECK-LABEL: @parallel_tiles
// CHECK-NOT: scf.for
// CHECK: scf.parallel
func.func @parallel_tiles(%out: memref<32xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  scf.for %tile = %c0 to %c32 step %c4 {
    scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
      %at = arith.addi %tile, %i : index
      memref.store %x, %out[%at] : memref<32xf32>
    }
  }
  return
}

// CHECK-LABEL: @overlapping_tiles
// CHECK-NOT: scf.parallel
// CHECK: scf.for
// CHECK: scf.parallel
func.func @overlapping_tiles(%out: memref<36xindex>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  scf.for %tile = %c0 to %c32 step %c4 {
    scf.forall (%i) in (5) {
      %at = arith.addi %tile, %i : index
      memref.store %tile, %out[%at] : memref<36xindex>
    }
  }
  return
}

// CHECK-LABEL: @views_of_two_buffers
// CHECK: scf.parallel
func.func @views_of_two_buffers(%in: memref<8xf32>, %out: memref<8xf32>) {
  %from, %to = memref.distinct_objects %in, %out : memref<8xf32>, memref<8xf32>
  affine.for %i = 0 to 8 {
    %x = affine.load %from[7 - %i] : memref<8xf32>
    affine.store %x, %to[%i] : memref<8xf32>
  }
  return
}

// CHECK-LABEL: @views_of_one_buffer
// CHECK-NOT: scf.parallel
// CHECK: return
func.func @views_of_one_buffer(%both: memref<8xf32>) {
  %from = memref.assume_alignment %both, 4 : memref<8xf32>
  affine.for %i = 0 to 8 {
    %x = affine.load %from[7 - %i] : memref<8xf32>
    affine.store %x, %both[%i] : memref<8xf32>
  }
  return
}
