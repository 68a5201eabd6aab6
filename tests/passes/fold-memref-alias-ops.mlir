// RUN: spirel opt %s --fold-memref-alias-ops --mlir-print-local-scope | FileCheck %s
// RUN: spirel opt %s --affine-fold-memref-alias-ops --mlir-print-local-scope | FileCheck %s --check-prefix=AFFINE

!row = memref<4xi32, strided<[2], offset: ?>>
!window = memref<3xi32, strided<[1], offset: 2>>

// CHECK-LABEL: @atomic_through_a_strided_row
// CHECK-NEXT: %[[COLUMN:.*]] = affine.apply affine_map<()[s0] -> (s0 * 2 + 1)>()[%arg2]
// CHECK-NEXT: memref.atomic_rmw addi %arg3, %arg0[%arg1, %[[COLUMN]]]
func.func @atomic_through_a_strided_row(%grid: memref<8x8xi32>, %y: index, %x: index, %n: i32) {
  %row = memref.subview %grid[%y, 1] [1, 4] [1, 2] : memref<8x8xi32> to !row
  %old = memref.atomic_rmw addi %n, %row[%x] : (i32, !row) -> i32
  return
}

// CHECK-LABEL: @dynamic_collapse
// CHECK: %[[AT:.*]]:2 = affine.delinearize_index %arg1 into (%arg0, 5)
// CHECK-NEXT: memref.load %alloc[%[[AT]]#0, %[[AT]]#1]
func.func @dynamic_collapse(%rows: index, %i: index) -> f32 {
  %grid = memref.alloc(%rows) : memref<?x5xf32>
  %flat = memref.collapse_shape %grid [[0, 1]] : memref<?x5xf32> into memref<?xf32>
  %x = memref.load %flat[%i] : memref<?xf32>
  return %x : f32
}

// Padding starts at the end of the view, so only a view that ends with its source is folded.
// CHECK-LABEL: @padding
// CHECK: vector.transfer_read %subview[%arg2]
// CHECK: vector.transfer_read %arg1[
func.func @padding(%long: memref<8xi32>, %short: memref<5xi32>, %i: index, %pad: i32) -> (vector<4xi32>, vector<4xi32>) {
  %middle = memref.subview %long[2] [3] [1] : memref<8xi32> to !window
  %tail = memref.subview %short[2] [3] [1] : memref<5xi32> to !window
  %0 = vector.transfer_read %middle[%i], %pad : !window, vector<4xi32>
  %1 = vector.transfer_read %tail[%i], %pad : !window, vector<4xi32>
  return %0, %1 : vector<4xi32>, vector<4xi32>
}

// CHECK-LABEL: @rows_that_the_source_lacks
// CHECK: vector.load %expand_shape
func.func @rows_that_the_source_lacks(%grid: memref<4x4xi32>, %i: index) -> vector<2x2xi32> {
  %pairs = memref.expand_shape %grid [[0], [1, 2]] output_shape [4, 2, 2] : memref<4x4xi32> into memref<4x2x2xi32>
  %0 = vector.load %pairs[%i, %i, %i] : memref<4x2x2xi32>, vector<2x2xi32>
  return %0 : vector<2x2xi32>
}

// CHECK-LABEL: @masked
// CHECK-NEXT: %[[AT:.*]] = affine.apply
// CHECK-NEXT: vector.mask %arg3 { vector.transfer_write %arg2, %arg0[%[[AT]]]
func.func @masked(%all: memref<8xi32>, %i: index, %v: vector<2xi32>, %mask: vector<2xi1>) {
  %part = memref.subview %all[2] [3] [1] : memref<8xi32> to !window
  vector.mask %mask { vector.transfer_write %v, %part[%i] {in_bounds = [true]} : vector<2xi32>, !window } : vector<2xi1>
  return
}

// AFFINE-LABEL: @affine_store
// AFFINE-NEXT: affine.for %[[X:.*]] = 0 to 3
// AFFINE-NEXT: %[[COLUMN:.*]] = affine.apply affine_map<(d0) -> (d0 * 2 + 3)>(%[[X]])
// AFFINE-NEXT: affine.store %arg2, %arg0[%arg1, %[[COLUMN]]]
func.func @affine_store(%grid: memref<8x8xi32>, %y: index, %n: i32) {
  %row = memref.subview %grid[%y, 1] [1, 4] [1, 2] : memref<8x8xi32> to !row
  affine.for %x = 0 to 3 {
    affine.store %n, %row[%x + 1] : !row
  }
  return
}
