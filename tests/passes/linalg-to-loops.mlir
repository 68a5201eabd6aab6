// Structured ops on memrefs become loops of three kinds, and affine loops a launch.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --convert-linalg-to-loops -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --convert-linalg-to-parallel-loops -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s --check-prefix=PARALLEL
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --convert-linalg-to-affine-loops -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s --check-prefix=AFFINE
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --convert-linalg-to-affine-loops '--convert-affine-for-to-gpu=gpu-block-dims=1 gpu-thread-dims=2' -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s --check-prefix=GPU
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// CHECK-COUNT-3: scf.for
// CHECK-NOT: linalg

// PARALLEL: scf.parallel (%{{.*}}, %{{.*}}) =
// PARALLEL: scf.for {{.*}} iter_args
// PARALLEL-NOT: linalg

// AFFINE: affine.for %{{.*}} = 0 to %dim
// AFFINE-NEXT: affine.for %{{.*}} = 0 to 2
// AFFINE-NEXT: affine.for %{{.*}} = 0 to 3
// AFFINE-COUNT-3: affine.load
// AFFINE-NOT: linalg

// The third loop sums into one place, so it gets no threads.
// GPU: gpu.launch {{.*}} threads({{.*}}) in (%{{.*}} = %c2, %{{.*}} = %c1{{.*}}, %{{.*}} = %c1
// GPU: affine.for %{{.*}} = 0 to 3
func.func @product(%a: memref<?x3xi32>, %b: memref<3x2xi32>, %c: memref<?x2xi32>) {
  linalg.matmul ins(%a, %b : memref<?x3xi32>, memref<3x2xi32>) outs(%c : memref<?x2xi32>)
  return
}

// RUN: spirel opt %s --canonicalize --convert-linalg-to-parallel-loops | FileCheck %s --check-prefix=PARALLEL
// A view that an earlier pass has removed says nothing of overlap.
func.func @unused_view(%x: memref<?xi32>, %step: index) {
  %view = memref.subview %x[0] [2] [%step] : memref<?xi32> to memref<2xi32, strided<[?]>>
  return
}

memref.global "private" @a : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @b : memref<3x2xi32> = dense<[[1, 0], [10, -1], [100, 2]]>
memref.global "private" @c : memref<2x2xi32> = dense<1>

// OUT: ( ( 322, 5 ), ( 655, 8 ) )
func.func @main() {
  %c0 = arith.constant 0 : index
  %a = memref.get_global @a : memref<2x3xi32>
  %b = memref.get_global @b : memref<3x2xi32>
  %c = memref.get_global @c : memref<2x2xi32>
  %open_a = memref.cast %a : memref<2x3xi32> to memref<?x3xi32>
  %open_c = memref.cast %c : memref<2x2xi32> to memref<?x2xi32>
  call @product(%open_a, %b, %open_c) : (memref<?x3xi32>, memref<3x2xi32>, memref<?x2xi32>) -> ()
  %all = vector.load %c[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  vector.print %all : vector<2x2xi32>
  return
}
