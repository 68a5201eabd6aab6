// MLIR's flags, with one dash or two.
// RUN: spirel opt %s -split-input-file -verify-diagnostics | FileCheck %s
// RUN: not spirel opt %s --split-input-file 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: spirel opt %s --split-input-file --verify-diagnostics -pass-pipeline=builtin.module(func.func(cse)) --mlir-print-ir-before=cse --mlir-timing 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: spirel opt --show-dialects | FileCheck %s --check-prefix=DIALECTS

// CHECK: func.func @first
// CHECK: {{^// -{5}$}}
// TRACE: IR Dump Before CSE (cse)
// TRACE: arith.constant
// TRACE: %)  cse
// DIALECTS: Available Dialects: affine,arith,bufferization,builtin
func.func @first() {
  %unused = arith.constant 1 : i32
  return
}

// -----

// ERROR: opt.mlir:23:8: error: unknown op `arith.adi`; did you mean `arith.addi`?
func.func @second(%x: i32) {
  // expected-error @+1 {{unknown op}}
  %y = arith.adi %x, %x : i32
  return
}
