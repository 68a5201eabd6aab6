// A host loop that moves to the device keeps its 64-bit `index`.
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel opt %s --spirel-set-target --spirel-parallelize --spirel-choose-launches | FileCheck %s --check-prefix=MOVED

// MOVED-COUNT-3: spirel.launch
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %large = arith.constant 3000000000 : index

  // In arithmetic, and in a buffer.
  // CHECK: 9000000000
  %products = memref.alloc() : memref<4xindex>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %product = arith.muli %i, %large : index
    memref.store %product, %products[%i] : memref<4xindex>
  }
  %last = memref.load %products[%c3] : memref<4xindex>
  vector.print %last : index

  // CHECK-NEXT: ( 0, 1, 2, 3 )
  %quotients = memref.alloc() : memref<4xi32>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %product = memref.load %products[%i] : memref<4xindex>
    %quotient = arith.divui %product, %large : index
    %narrow = arith.index_cast %quotient : index to i32
    memref.store %narrow, %quotients[%i] : memref<4xi32>
  }
  %all = vector.load %quotients[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>

  // In the bounds.
  // CHECK-NEXT: ( 3000000000, 6000000000, 9000000000, 12000000000 )
  %counters = memref.alloc() : memref<4xi64>
  %end = arith.constant 15000000000 : index
  scf.parallel (%i) = (%large) to (%end) step (%large) {
    %number = arith.divui %i, %large : index
    %at = arith.subi %number, %c1 : index
    %counter = arith.index_cast %i : index to i64
    memref.store %counter, %counters[%at] : memref<4xi64>
  }
  %counted = vector.load %counters[%c0] : memref<4xi64>, vector<4xi64>
  vector.print %counted : vector<4xi64>
  return
}
