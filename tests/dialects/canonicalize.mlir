// RUN: spirel opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @sizes
// CHECK: return %arg1, %c8, %c2
func.func @sizes(%m: memref<8x8xf32>, %n: index) -> (index, index, index) {
  %zero = arith.constant 0 : index
  %row = memref.subview %m[0, 0] [1, %n] [1, 1] : memref<8x8xf32> to memref<?xf32, strided<[1]>>
  %vague = memref.cast %m : memref<8x8xf32> to memref<?x?xf32>
  %0 = memref.dim %row, %zero : memref<?xf32, strided<[1]>>
  %1 = memref.dim %vague, %zero : memref<?x?xf32>
  %2 = memref.rank %m : memref<8x8xf32>
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: @lanes
// CHECK-NEXT: return %arg1, %arg2
func.func @lanes(%v: vector<4xf32>, %x: f32, %y: f32) -> (f32, f32) {
  %two = arith.constant 2 : index
  %0 = vector.insert %x, %v[%two] : f32 into vector<4xf32>
  %1 = vector.insert %y, %0[0] : f32 into vector<4xf32>
  %2 = vector.extract %1[2] : f32 from vector<4xf32>
  %3 = vector.from_elements %x, %y : vector<2xf32>
  %4 = vector.extract %3[1] : f32 from vector<2xf32>
  return %2, %4 : f32, f32
}

// CHECK-LABEL: @regions_that_run_once
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %arg0, %arg0
// CHECK-NEXT: return %[[SUM]]
func.func @regions_that_run_once(%x: f32) -> f32 {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %0 = scf.for %i = %zero to %four step %four iter_args(%sum = %x) -> f32 {
    %is_first = arith.cmpi eq, %i, %zero : index
    %1 = scf.if %is_first -> f32 {
      %2 = arith.addf %sum, %x : f32
      scf.yield %2 : f32
    } else {
      scf.yield %sum : f32
    }
    scf.yield %1 : f32
  }
  return %0 : f32
}

// CHECK-LABEL: @maps
// CHECK-NEXT: affine.apply affine_map<()[s0] -> (s0 * 7 + 3)>()[%arg0]
func.func @maps(%n: index) -> index {
  %0 = affine.apply affine_map<(d) -> (d * 2 + 1)>(%n)
  %1 = affine.apply affine_map<(d)[s] -> (d * 3 + s)>(%0)[%n]
  return %1 : index
}

// An index op folds only if targets of 32 and of 64 bits agree on it.
// CHECK-LABEL: @index_widths
// CHECK: %[[QUOTIENT:.*]] = index.divu
// CHECK-NEXT: return %idx4294967298, %[[QUOTIENT]]
func.func @index_widths() -> (index, index) {
  %large = index.constant 4294967296
  %two = index.constant 2
  %0 = index.add %large, %two
  %1 = index.divu %large, %two
  return %0, %1 : index, index
}
