// Transfers are split into rows, or into elements where those are not adjacent.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --convert-vector-to-scf -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// CHECK-LABEL: @corner
// CHECK: scf.if
// CHECK-NEXT: vector.transfer_read {{.*}} memref<?x3xi32>, vector<3xi32>
// CHECK: scf.if
// CHECK-NEXT: vector.transfer_read {{.*}} memref<?x3xi32>, vector<3xi32>
// CHECK-NOT: vector.transfer_read
// CHECK-COUNT-6: memref.store
// CHECK-LABEL: @main
func.func @corner(%table: memref<?x3xi32>, %i: index, %mask: vector<3x2xi1>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %box = vector.transfer_read %table[%i, %i], %pad : memref<?x3xi32>, vector<2x3xi32>
  vector.transfer_write %box, %table[%c0, %c0], %mask {permutation_map = affine_map<(i, j) -> (j, i)>}
      : vector<2x3xi32>, memref<?x3xi32>
  return
}

memref.global "private" @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

// OUT: ( ( 5, -1, 3 ), ( 6, 5, 6 ) )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %mask = arith.constant dense<[[true, true], [true, false], [true, true]]> : vector<3x2xi1>
  %table = memref.get_global @table : memref<2x3xi32>
  %open = memref.cast %table : memref<2x3xi32> to memref<?x3xi32>
  call @corner(%open, %c1, %mask) : (memref<?x3xi32>, index, vector<3x2xi1>) -> ()
  %all = vector.load %table[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
  vector.print %all : vector<2x3xi32>
  return
}
