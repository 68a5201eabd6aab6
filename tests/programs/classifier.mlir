// The example model gives PyTorch's numbers: from its export, and as a compiled program.
// REQUIRES: vulkan
// RUN: spirel run %S/../../examples/classifier.mlir --arg %S/../../examples/points.npy --check --out-dir %t.source
// RUN: Values %s %t.source
// RUN: spirel compile %S/../../examples/classifier.mlir --emit program -o %t.mlirbc
// RUN: spirel run %t.mlirbc --arg %S/../../examples/points.npy --out-dir %t.program --repeat 8 | FileCheck %s
// RUN: Values %s %t.program

// NEAR: 0.9508, 0.0303, 0.0189
// NEAR: 0.0454, 0.9364, 0.0182
// NEAR: 0.0681, 0.0438, 0.8880

// The profile of a program still has the ops and the lines of the export.
// CHECK: ms, the median of 5 launches {{.*}}% classifier.mlir:{{[0-9]+}} linalg.matmul{{.*}}, ?x3
// CHECK: a run takes {{.*}} ms in {{[0-9]+}} launches
