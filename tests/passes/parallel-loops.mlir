// Parallel loops are fused, tiled, mapped and launched.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --scf-forall-to-parallel --scf-parallel-loop-fusion -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --scf-forall-to-parallel '--scf-parallel-loop-tiling=parallel-loop-tile-sizes=2,3 no-min-max-bounds' -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s --check-prefix=TESTED
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --scf-forall-to-parallel '--scf-parallel-loop-tiling=parallel-loop-tile-sizes=2,3' --gpu-map-parallel-loops=mapping-policy=innermost-first -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s --check-prefix=MAPPED
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --scf-forall-to-parallel '--scf-parallel-loop-tiling=parallel-loop-tile-sizes=2,3' --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --gpu-kernel-outlining -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s --check-prefix=GPU
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: not spirel opt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=0 2>&1 | FileCheck %s --check-prefix=ZERO

// ZERO: a tile size must be a positive 32-bit number

// The last loop reads what other iterations have written.
// CHECK: scf.parallel
// CHECK-NOT: scf.parallel
// CHECK: arith.muli
// CHECK: scf.parallel
// CHECK-NOT: scf.{{parallel|forall}}

// Three divides the columns, so only the row is tested.
// TESTED: scf.parallel
// TESTED-NEXT: scf.parallel
// TESTED: %[[INSIDE:.*]] = arith.cmpi slt
// TESTED-NEXT: scf.if %[[INSIDE]]

// MAPPED: affine.min
// MAPPED: processor = thread_y{{.*}}processor = thread_x
// MAPPED: processor = block_y{{.*}}processor = block_x

// GPU: gpu.launch_func
// GPU: gpu.func {{.*}}known_block_size = array<i32: 2, 3, 1>
// GPU-NOT: scf.parallel
func.func @squares(%size: index, %out: memref<3x3xi32>) {
  %table = memref.alloc() : memref<3x3xi32>
  scf.forall (%i, %j) in (%size, 3) {
    %position = affine.linearize_index [%i, %j] by (3, 3) : index
    %number = arith.index_cast %position : index to i32
    memref.store %number, %table[%i, %j] : memref<3x3xi32>
  }
  scf.forall (%i, %j) in (%size, 3) {
    %number = memref.load %table[%i, %j] : memref<3x3xi32>
    %square = arith.muli %number, %number : i32
    memref.store %square, %table[%i, %j] : memref<3x3xi32>
  }
  scf.forall (%i, %j) in (%size, 3) {
    %square = memref.load %table[%j, %i] : memref<3x3xi32>
    memref.store %square, %out[%i, %j] : memref<3x3xi32>
  }
  return
}

// OUT: ( ( 0, 9, 36 ), ( 1, 16, 49 ), ( 4, 25, 64 ) )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %out = memref.alloc() : memref<3x3xi32>
  call @squares(%c3, %out) : (index, memref<3x3xi32>) -> ()
  call @squares(%c0, %out) : (index, memref<3x3xi32>) -> ()
  %all = vector.load %out[%c0, %c0] : memref<3x3xi32>, vector<3x3xi32>
  vector.print %all : vector<3x3xi32>
  return
}
