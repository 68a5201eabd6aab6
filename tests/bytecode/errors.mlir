// An error in bytecode names the place that its op came from.
// RUN: spirel opt %s --allow-unregistered-dialect --emit-bytecode -o %t
// RUN: not spirel opt %t 2>&1 | FileCheck %s
// RUN: not spirel opt %t --allow-unregistered-dialect --gpu-module-to-binary 2>&1 | FileCheck %s --check-prefix=PASS

// PASS: errors.mlir:7:1: error: `gpu.module` has no target
gpu.module @kernels {}

// CHECK: model.py:12:3: error: unknown op `other.op`
"other.op"() : () -> () loc("layer"("model.py":12:3))
