// Row 2, column 3 of a view from [1, 1] on is element 3 * 8 + 4.
// RUN: spirel opt %s --spirel-lower-interface --spirel-flatten-memrefs --spirel-simplify | FileCheck %s
// RUN: not spirel opt %s --spirel-flatten-memrefs 2>&1 | FileCheck %s --check-prefix=EARLY

// CHECK-NOT: memref.subview
// CHECK: %[[AT:.*]] = arith.constant 28 : index
// CHECK: memref.store %{{.*}}, %arg0[%[[AT]]] : memref<64xf32,
// EARLY: needs `--spirel-lower-interface` first
gpu.module @m {
  gpu.func @k(%data: memref<8x8xf32>) kernel {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %x = arith.constant 1.0 : f32
    %view = memref.subview %data[1, 1] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32, strided<[8, 1], offset: 9>>
    memref.store %x, %view[%c2, %c3] : memref<4x4xf32, strided<[8, 1], offset: 9>>
    gpu.return
  }
}
