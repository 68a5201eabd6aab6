// Variables become values, through blocks and regions.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --sroa --mem2reg -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// CHECK-LABEL: @across_blocks
// CHECK-NOT: memref
// CHECK: cf.switch
// CHECK: ^{{.*}}(%[[MERGED:[0-9]+]]: i32):
// CHECK-NEXT: return %[[MERGED]]
func.func @across_blocks(%flag: i32) -> i32 {
  %cell = memref.alloca() : memref<i32>
  %ten = arith.constant 10 : i32
  memref.store %flag, %cell[] : memref<i32>
  cf.switch %flag : i32, [default: ^end, 1: ^set, 2: ^end]
^set:
  memref.store %ten, %cell[] : memref<i32>
  cf.br ^end
^never:
  cf.br ^end
^end:
  %x = memref.load %cell[] : memref<i32>
  return %x : i32
}

// The loop carries only the element that it changes, and the branch gains an `else`.
// CHECK-LABEL: @through_regions
// CHECK-NOT: memref
// CHECK: affine.for {{.*}} -> (i32) {
// CHECK: scf.if {{.*}} -> (i32)
// CHECK: else
// CHECK-NOT: memref
// CHECK: return
func.func @through_regions(%limit: i32) -> i32 {
  %cells = memref.alloca() : memref<2x2xi32>
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  affine.store %one, %cells[0, 1] : memref<2x2xi32>
  affine.store %three, %cells[1, 0] : memref<2x2xi32>
  affine.for %i = 0 to 10 {
    %old = affine.load %cells[0, 1] : memref<2x2xi32>
    %is_small = arith.cmpi slt, %old, %limit : i32
    scf.if %is_small {
      %factor = affine.load %cells[1, 0] : memref<2x2xi32>
      %new = arith.muli %old, %factor : i32
      affine.store %new, %cells[0, 1] : memref<2x2xi32>
    }
  }
  %x = affine.load %cells[0, 1] : memref<2x2xi32>
  return %x : i32
}

// One is used at an open index, and one is stored to by other threads.
// CHECK-LABEL: @stays
// CHECK: memref.alloca() : memref<2xi32>
// CHECK: memref.alloca() : memref<i32>
func.func @stays(%i: index, %x: i32) -> i32 {
  %pair = memref.alloca() : memref<2xi32>
  %cell = memref.alloca() : memref<i32>
  memref.store %x, %pair[%i] : memref<2xi32>
  scf.forall (%j) in (1) {
    %y = memref.load %pair[%i] : memref<2xi32>
    memref.store %y, %cell[] : memref<i32>
  }
  %z = memref.load %cell[] : memref<i32>
  return %z : i32
}

// OUT: ( 10, 2, 81, 2 )
func.func @main() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %limit = arith.constant 50 : i32
  %0 = call @across_blocks(%one) : (i32) -> i32
  %1 = call @across_blocks(%two) : (i32) -> i32
  %2 = call @through_regions(%limit) : (i32) -> i32
  %3 = call @stays(%c1, %two) : (index, i32) -> i32
  %all = vector.from_elements %0, %1, %2, %3 : vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
