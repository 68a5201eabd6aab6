// Each buffer is freed once, by the last block that owns it.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --buffer-deallocation-pipeline --convert-bufferization-to-memref -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// The argument is only borrowed, so the caller gets a copy of that.
// CHECK-LABEL: @either
// CHECK-NOT: memref.dealloc
// CHECK: memref.copy
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @either(%flag: i1, %given: memref<1xi32>) -> memref<1xi32> {
  %chosen = scf.if %flag -> memref<1xi32> {
    %new = memref.alloc() : memref<1xi32>
    %seven = arith.constant 7 : i32
    affine.store %seven, %new[0] : memref<1xi32>
    scf.yield %new : memref<1xi32>
  } else {
    scf.yield %given : memref<1xi32>
  }
  return %chosen : memref<1xi32>
}

// Each iteration but the first frees what it got.
// CHECK-LABEL: @doubled
// CHECK: scf.for {{.*}} -> (memref<1xi32>, i1)
// CHECK: scf.if
// CHECK-NEXT: memref.dealloc
// CHECK: scf.yield %alloc, %true
func.func @doubled(%count: index, %start: memref<1xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %count step %c1 iter_args(%old = %start) -> memref<1xi32> {
    %new = memref.alloc() : memref<1xi32>
    %x = memref.load %old[%c0] : memref<1xi32>
    %twice = arith.addi %x, %x : i32
    memref.store %twice, %new[%c0] : memref<1xi32>
    scf.yield %new : memref<1xi32>
  }
  %y = memref.load %last[%c0] : memref<1xi32>
  return %y : i32
}

// A view keeps its buffer alive in a later block.
// CHECK-LABEL: @blocks
// CHECK: memref.copy
// CHECK-NEXT: memref.dealloc
// CHECK: cf.cond_br
// CHECK-COUNT-2: memref.dealloc
func.func @blocks(%flag: i1, %x: i32) -> i32 {
  %small = memref.alloc() : memref<2xi32>
  affine.store %x, %small[1] : memref<2xi32>
  %large = memref.realloc %small : memref<2xi32> to memref<4xi32>
  %view = memref.subview %large[1] [1] [1] : memref<4xi32> to memref<1xi32, strided<[1], offset: 1>>
  cf.cond_br %flag, ^read, ^end(%x : i32)
^read:
  %y = affine.load %view[0] : memref<1xi32, strided<[1], offset: 1>>
  %sum = arith.addi %x, %y : i32
  cf.br ^end(%sum : i32)
^end(%result: i32):
  return %result : i32
}

// OUT: ( 56, 7, 14, 7 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %true = arith.constant true
  %false = arith.constant false
  %own = memref.alloc() : memref<1xi32>
  %new = call @either(%true, %own) : (i1, memref<1xi32>) -> memref<1xi32>
  %same = call @either(%false, %new) : (i1, memref<1xi32>) -> memref<1xi32>
  memref.dealloc %own : memref<1xi32>
  %0 = call @doubled(%c3, %same) : (index, memref<1xi32>) -> i32
  %1 = call @doubled(%c0, %new) : (index, memref<1xi32>) -> i32
  %2 = call @blocks(%true, %1) : (i1, i32) -> i32
  %3 = call @blocks(%false, %1) : (i1, i32) -> i32
  %all = vector.from_elements %0, %1, %2, %3 : vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
