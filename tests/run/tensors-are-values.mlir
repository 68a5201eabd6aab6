// The interpreter updates a tensor in place only if nothing can see the old one.
// RUN: spirel run %s --device interpreter | FileCheck %s

!row = tensor<2xi32>

func.func @print(%row: !row) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %lanes = vector.transfer_read %row[%c0], %zero : !row, vector<2xi32>
  vector.print %lanes : vector<2xi32>
  return
}

func.func @increment(%row: !row) -> !row {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %old = tensor.extract %row[%c0] : !row
  %new = arith.addi %old, %one : i32
  %updated = tensor.insert %new into %row[%c0] : !row
  return %updated : !row
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %constant = arith.constant dense<[10, 20]> : !row

  // A reshaped tensor shares the buffer, and outlives the update.
  // CHECK: ( 12, 20 )
  // CHECK-NEXT: ( 11, 20 )
  %first = call @increment(%constant) : (!row) -> !row
  %matrix = tensor.expand_shape %first [[0, 1]] output_shape [1, 2] : !row into tensor<1x2xi32>
  %second = call @increment(%first) : (!row) -> !row
  call @print(%second) : (!row) -> ()
  %flat = tensor.collapse_shape %matrix [[0, 1]] : tensor<1x2xi32> into !row
  call @print(%flat) : (!row) -> ()

  // A loop swaps two values that start as one, and uses a third in each iteration.
  // CHECK-NEXT: ( 13, 20 )
  // CHECK-NEXT: ( 13, 20 )
  // CHECK-NEXT: ( 13, 20 )
  // CHECK-NEXT: ( 12, 20 )
  // CHECK-NEXT: ( 13, 20 )
  %swapped:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %flat, %b = %flat) -> (!row, !row) {
    %again = func.call @increment(%second) : (!row) -> !row
    func.call @print(%again) : (!row) -> ()
    %next = func.call @increment(%a) : (!row) -> !row
    scf.yield %b, %next : !row, !row
  }
  call @print(%swapped#0) : (!row) -> ()
  call @print(%swapped#1) : (!row) -> ()
  cf.br ^loop(%c0, %constant : index, !row)

  // A branch leaves with the value from before the last update.
  // CHECK-NEXT: ( 13, 20 )
  // CHECK-NEXT: ( 10, 20 )
^loop(%i: index, %old: !row):
  %new = call @increment(%old) : (!row) -> !row
  %next = arith.addi %i, %c1 : index
  %goes_on = arith.cmpi ult, %i, %c3 : index
  cf.cond_br %goes_on, ^loop(%next, %new : index, !row), ^end
^end:
  call @print(%old) : (!row) -> ()
  call @print(%constant) : (!row) -> ()

  // Copying the tensor for each insert would move a terabyte.
  // CHECK-NEXT: 99998
  %count = arith.constant 100000 : index
  %empty = tensor.empty() : tensor<2000000xindex>
  %filled = scf.for %k = %c0 to %count step %c1 iter_args(%all = %empty) -> tensor<2000000xindex> {
    %is_odd = arith.index_cast %k : index to i1
    %updated = scf.if %is_odd -> tensor<2000000xindex> {
      scf.yield %all : tensor<2000000xindex>
    } else {
      %inserted = tensor.insert %k into %all[%k] : tensor<2000000xindex>
      scf.yield %inserted : tensor<2000000xindex>
    }
    scf.yield %updated : tensor<2000000xindex>
  }
  %position = arith.constant 99998 : index
  %element = tensor.extract %filled[%position] : tensor<2000000xindex>
  vector.print %element : index
  return
}
