// Elementwise ops, pads and named ops become `linalg.generic`s, and those are fused.
// RUN: spirel run %s --device interpreter | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --convert-elementwise-to-linalg --convert-tensor-to-linalg -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT
// RUN: spirel opt %s --convert-elementwise-to-linalg --linalg-generalize-named-ops --linalg-fuse-elementwise-ops -o %t.mlir
// RUN: mlir-opt-22 %t.mlir | FileCheck %s --check-prefix=FUSED
// RUN: spirel run %t.mlir --check | FileCheck %s --check-prefix=OUT

// CHECK-LABEL: @layer
// CHECK: arith.muli %in, %in_{{.*}} : i32
// CHECK: linalg.transpose
// CHECK: arith.select %arg1, %in
// CHECK-NOT: tensor.pad
// CHECK: linalg.index 0
// CHECK: tensor.insert_slice

// All that leads to the sum is one op.
// FUSED-LABEL: @layer
// FUSED: linalg.generic {{.*}}"reduction"]} ins(%arg0 : tensor<2x?xi32>)
// FUSED-NOT: linalg.{{generic|transpose|reduce}}
// FUSED: tensor.pad
func.func @layer(%x: tensor<2x?xi32>, %flag: i1, %columns: index) -> tensor<?xi32> {
  %square = arith.muli %x, %x : tensor<2x?xi32>
  %sum = arith.addi %square, %x : tensor<2x?xi32>
  %both = arith.addi %sum, %square : tensor<2x?xi32>
  %empty = tensor.empty(%columns) : tensor<?x2xi32>
  %turned = linalg.transpose ins(%both : tensor<2x?xi32>) outs(%empty : tensor<?x2xi32>) permutation = [1, 0]
  %chosen = arith.select %flag, %turned, %turned : tensor<?x2xi32>
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero[%columns] : tensor<?xi32>
  %totals = linalg.reduce { arith.addi } ins(%chosen : tensor<?x2xi32>) outs(%zeros : tensor<?xi32>) dimensions = [1]
  %padded = tensor.pad %totals low[1] high[2] {
  ^bb0(%i: index):
    %position = arith.index_cast %i : index to i32
    tensor.yield %position : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %padded : tensor<?xi32>
}

// OUT: ( 0, 39, 65, 99, 4, 5 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %true = arith.constant true
  %fixed = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %x = tensor.cast %fixed : tensor<2x3xi32> to tensor<2x?xi32>
  %y = call @layer(%x, %true, %c3) : (tensor<2x?xi32>, i1, index) -> tensor<?xi32>
  %all = vector.transfer_read %y[%c0], %zero : tensor<?xi32>, vector<6xi32>
  vector.print %all : vector<6xi32>
  return
}
