// Views become offsets and strides.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --memref-expand --expand-strided-metadata -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

!column = memref<?xi32, strided<[?], offset: ?>>

// CHECK-LABEL: @pick
// CHECK-NOT: {{subview|reshape}}
// CHECK: %[[BASE:[a-z_0-9]+]], {{.*}} = memref.extract_strided_metadata %arg0
// CHECK-NOT: {{subview|reshape|extract_strided_metadata}}
// CHECK: memref.reinterpret_cast %[[BASE]] to offset: [%arg2]
// CHECK-NOT: {{subview|reshape|extract_strided_metadata}}
// CHECK: return %{{.*}}, %{{.*}} : i32, index
func.func @pick(%line: memref<12xi32>, %shape: memref<2xi32>, %i: index) -> (i32, index) {
  %table = memref.reshape %line(%shape) : (memref<12xi32>, memref<2xi32>) -> memref<?x?xi32>
  %c3 = arith.constant 3 : index
  %column = memref.subview %table[0, %i] [%c3, 1] [1, 1] : memref<?x?xi32> to !column
  %base, %offset, %size, %stride = memref.extract_strided_metadata %column
      : !column -> memref<i32>, index, index, index
  %x = memref.load %column[%i] : !column
  return %x, %stride : i32, index
}

memref.global "private" @line : memref<12xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]>
memref.global "private" @shape : memref<2xi32> = dense<[3, 4]>

// OUT: 10
// OUT-NEXT: 4
func.func @main() {
  %c2 = arith.constant 2 : index
  %line = memref.get_global @line : memref<12xi32>
  %shape = memref.get_global @shape : memref<2xi32>
  %x, %stride = call @pick(%line, %shape, %c2) : (memref<12xi32>, memref<2xi32>, index) -> (i32, index)
  vector.print %x : i32
  vector.print %stride : index
  return
}
