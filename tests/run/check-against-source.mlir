// A check compares the whole run with the source as it is written.
// REQUIRES: vulkan
// RUN: not spirel run %s --check --entry returned --arg 33 2>&1 | FileCheck %s --check-prefix=RETURNED
// RUN: not spirel run %s --check --entry printed --arg 33 2>&1 | FileCheck %s --check-prefix=PRINTED
// RUN: spirel run %s --check --entry returned --arg 0
// RUN: spirel run %s --check --entry undefined --arg 33
// RUN: spirel run %s --check --entry long_sum --arg 0.1

// A shift by 33 or more is poison, which is 0 in the interpreter. Drivers shift by the low 5 bits.
// RETURNED: :[[@LINE+1]]:{{.*}} results differ: result 0 of @returned holds 2 at [0] on the device, but 0 in the source as written (4096 such in all)
func.func @returned(%amount: i32) -> tensor<4096xi32> {
  %one = arith.constant 1 : i32
  %all = tensor.generate {
  ^bb0(%i: index):
    %position = arith.index_cast %i : index to i32
    %count = arith.addi %position, %one : i32
    %distance = arith.muli %count, %amount : i32
    %shifted = arith.shli %one, %distance : i32
    tensor.yield %shifted : i32
  } : tensor<4096xi32>
  return %all : tensor<4096xi32>
}

func.func @printed(%amount: i32) {
  %c0 = arith.constant 0 : index
  %all = call @returned(%amount) : (i32) -> tensor<4096xi32>
  %lanes = vector.transfer_read %all[%c0], %amount : tensor<4096xi32>, vector<2xi32>
  // PRINTED: :[[@LINE+1]]:{{.*}} results differ: what this prints holds 2 at [0] on the device
  vector.print %lanes : vector<2xi32>
  return
}

// The same difference is excused where it depends on undefined elements.
func.func @undefined(%amount: i32) -> tensor<4096xi32> {
  %all = call @returned(%amount) : (i32) -> tensor<4096xi32>
  %empty = tensor.empty() : tensor<4096xi32>
  %sum = arith.addi %all, %empty : tensor<4096xi32>
  return %sum : tensor<4096xi32>
}

// In order, this sum stops growing at 256. In parts it gets further.
func.func @long_sum(%term: f16) -> tensor<f16> {
  %terms = tensor.splat %term : tensor<8192xf16>
  %zero = arith.constant dense<0.0> : tensor<f16>
  %sum = linalg.reduce { arith.addf } ins(%terms : tensor<8192xf16>) outs(%zero : tensor<f16>) dimensions = [0]
  return %sum : tensor<f16>
}
