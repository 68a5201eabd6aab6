// A lookup runs on the device although it holds a `cf.assert`, and a failure is still reported.
// RUN: spirel run %s --arg 1 | FileCheck %s
// RUN: not spirel run %s --arg 2 2>&1 | FileCheck %s --check-prefix=FAILED --implicit-check-not="( "
// RUN: not spirel run %s --arg 2 --device interpreter 2>&1 | FileCheck %s --check-prefix=FAILED
// RUN: spirel opt %s --spirel-set-target --spirel-bufferize --spirel-parallelize --spirel-choose-launches | FileCheck %s --check-prefix=MOVED

// CHECK: ( 20, 30, 40 )
// MOVED: memref.atomic_rmw
// MOVED: spirel.launch
// MOVED: cf.assert
func.func @main(%first: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %table = arith.constant dense<[10, 20, 30, 40]> : tensor<4xi32>
  %found = tensor.generate {
  ^bb0(%i: index):
    %row = arith.addi %first, %i : index
    %is_inside = arith.cmpi ult, %row, %c4 : index
    // FAILED: :[[@LINE+1]]:{{.*}} the row is outside the table
    cf.assert %is_inside, "the row is outside the table"
    %value = tensor.extract %table[%row] : tensor<4xi32>
    tensor.yield %value : i32
  } : tensor<3xi32>
  %all = vector.transfer_read %found[%c0], %zero : tensor<3xi32>, vector<3xi32>
  vector.print %all : vector<3xi32>
  return
}
