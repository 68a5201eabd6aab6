// A pad's loop is longer than its source, so the source's windows end early, or have no row at all.
// REQUIRES: vulkan
// RUN: spirel run %s --device 0 --arg 300 | FileCheck %s
// RUN: spirel run %s --device 0 --arg 300 --target %S/small-bindings.json | FileCheck %s

// CHECK: ( 299, -1, -1 )
// CHECK: ( 299, -1, -1 )
func.func @main(%length: index) {
  %dynamic = tensor.generate %length {
  ^bb0(%i: index):
    %number = arith.index_cast %i : index to i32
    tensor.yield %number : i32
  } : tensor<?xi32>
  %static = tensor.cast %dynamic : tensor<?xi32> to tensor<300xi32>
  %first = call @pad_dynamic(%dynamic) : (tensor<?xi32>) -> tensor<?xi32>
  call @show(%first) : (tensor<?xi32>) -> ()
  %second = call @pad_static(%static) : (tensor<300xi32>) -> tensor<700xi32>
  %any = tensor.cast %second : tensor<700xi32> to tensor<?xi32>
  call @show(%any) : (tensor<?xi32>) -> ()
  return
}

func.func @pad_dynamic(%source: tensor<?xi32>) -> tensor<?xi32> {
  %padding = arith.constant -1 : i32
  %padded = tensor.pad %source low[0] high[400] {
  ^bb0(%i: index):
    tensor.yield %padding : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %padded : tensor<?xi32>
}

func.func @pad_static(%source: tensor<300xi32>) -> tensor<700xi32> {
  %padding = arith.constant -1 : i32
  %padded = tensor.pad %source low[0] high[400] {
  ^bb0(%i: index):
    tensor.yield %padding : i32
  } : tensor<300xi32> to tensor<700xi32>
  return %padded : tensor<700xi32>
}

func.func @show(%padded: tensor<?xi32>) {
  %c299 = arith.constant 299 : index
  %c300 = arith.constant 300 : index
  %c699 = arith.constant 699 : index
  %last = tensor.extract %padded[%c299] : tensor<?xi32>
  %next = tensor.extract %padded[%c300] : tensor<?xi32>
  %end = tensor.extract %padded[%c699] : tensor<?xi32>
  %all = vector.from_elements %last, %next, %end : vector<3xi32>
  vector.print %all : vector<3xi32>
  return
}
