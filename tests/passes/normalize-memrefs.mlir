// A layout moves from the type into the accesses.
// RUN: spirel opt %s --normalize-memrefs -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir | FileCheck %s --check-prefix=OUT

!tiled = memref<10xindex, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!viewed = memref<4xi32, strided<[2]>>

// CHECK: @squares(%arg0: memref<3x4xindex>)
// CHECK: affine.store %{{.*}}, %arg0[(-%arg1 + 9) floordiv 4, (-%arg1 + 9) mod 4]
func.func @squares(%out: !tiled) {
  affine.for %i = 0 to 10 {
    %square = arith.muli %i, %i : index
    affine.store %square, %out[9 - %i] : !tiled
  }
  return
}

// A view of it needs the layout.
// CHECK: @stays(%arg0: memref<4xi32, strided<[2]>>)
func.func @stays(%x: !viewed) {
  %part = memref.subview %x[0] [2] [1] : !viewed to memref<2xi32, strided<[2]>>
  return
}

// OUT: 16
func.func @main() {
  %c5 = arith.constant 5 : index
  %buffer = memref.alloc() : !tiled
  call @squares(%buffer) : (!tiled) -> ()
  %x = memref.load %buffer[%c5] : !tiled
  vector.print %x : index
  memref.dealloc %buffer : !tiled
  return
}
