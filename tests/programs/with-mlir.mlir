// MLIR reads a program, and what it writes back still runs.
// REQUIRES: vulkan
// RUN: spirel compile %S/kernels.mlir --emit program | mlir-opt-22 --emit-bytecode | spirel run - | FileCheck %s
// RUN: mlir-opt-22 %S/version-1.mlirbc | spirel run - --arg 2 | FileCheck %s --check-prefix=WEIGHTS

// CHECK: ( 12, 22, 31, 41 )
// WEIGHTS: ( 60, 80, 10, 20 )
