// The flags that show what a pipeline does.
// RUN: spirel opt %s -p 'builtin.module(func.func(cse,sccp))' --mlir-print-ir-after-all --mlir-print-ir-after-change -o %t 2>&1 | FileCheck %s --check-prefix=CHANGE
// RUN: spirel opt %s -p 'builtin.module(func.func(cse))' --mlir-print-ir-before=cse --mlir-print-ir-module-scope -o %t 2>&1 | FileCheck %s --check-prefix=SCOPE
// RUN: not spirel opt %s --scf-forall-to-parallel --mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=FAILURE
// RUN: spirel opt %s -p 'builtin.module(func.func(cse,canonicalize{max-iterations=2}),sccp)' --dump-pass-pipeline -o %t 2>&1 | FileCheck %s --check-prefix=PIPELINE
// RUN: spirel opt %s --verify-roundtrip --mlir-elide-elementsattrs-if-larger=2 --mlir-elide-resource-strings-if-larger=19 | FileCheck %s --check-prefix=SHORT
// RUN: spirel opt %s --mlir-print-elementsattrs-with-hex-if-larger=2 --mlir-elide-resource-strings-if-larger=20 | FileCheck %s --check-prefix=HEX
// RUN: spirel opt --list-passes | FileCheck %s --check-prefix=LIST

// CHANGE: IR Dump After CSE (cse)
// CHANGE-NEXT: func.func @twice
// CHANGE-NOT: IR Dump

// SCOPE: IR Dump Before CSE (cse)
// SCOPE-NEXT: module {
// SCOPE-NOT: IR Dump

// FAILURE: IR Dump After {{.*}} (scf-forall-to-parallel) Failed
// FAILURE: "scf.forall"

// PIPELINE: builtin.module(
// PIPELINE-NEXT: func.func(
// PIPELINE-NEXT: cse,
// PIPELINE-NEXT: canonicalize{max-iterations=2}
// PIPELINE-NEXT: ),
// PIPELINE-NEXT: sccp

// SHORT: dense_resource<__elided__> : vector<3xi8>
// SHORT: dense<7> : vector<3xi8>
// SHORT-NOT: dialect_resources

// HEX: dense<"0x010203">
// HEX: bytes: "0x0100000001020304"

// LIST: --mem2reg

func.func @twice(%x: i32) -> (i32, i32) {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  return %a, %b : i32, i32
}

func.func @constants() -> (vector<3xi8>, vector<3xi8>, tensor<4xi8>) {
  %list = arith.constant dense<[1, 2, 3]> : vector<3xi8>
  %splat = arith.constant dense<7> : vector<3xi8>
  %bytes = arith.constant dense_resource<bytes> : tensor<4xi8>
  %same = scf.forall (%i) in (2) shared_outs(%out = %bytes) -> tensor<4xi8> {
    scf.forall.in_parallel {}
  }
  return %list, %splat, %same : vector<3xi8>, vector<3xi8>, tensor<4xi8>
}

{-# dialect_resources: { builtin: { bytes: "0x0100000001020304" } } #-}
