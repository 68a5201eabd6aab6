// Each version, in both directions, on the parts of the format that differ between them.
// RUN: spirel opt %s --emit-bytecode --emit-bytecode-version=0 | mlir-opt-22 | SameAs %s
// RUN: mlir-opt-22 %s --emit-bytecode --emit-bytecode-version=0 | spirel opt | SameAs %s
// RUN: spirel opt %s --emit-bytecode --emit-bytecode-version=1 | mlir-opt-22 | SameAs %s
// RUN: mlir-opt-22 %s --emit-bytecode --emit-bytecode-version=1 | spirel opt | SameAs %s
// RUN: spirel opt %s --emit-bytecode --emit-bytecode-version=2 | mlir-opt-22 | SameAs %s
// RUN: mlir-opt-22 %s --emit-bytecode --emit-bytecode-version=2 | spirel opt | SameAs %s
// RUN: spirel opt %s --emit-bytecode --emit-bytecode-version=3 | mlir-opt-22 | SameAs %s
// RUN: mlir-opt-22 %s --emit-bytecode --emit-bytecode-version=3 | spirel opt | SameAs %s
// RUN: spirel opt %s --emit-bytecode --emit-bytecode-version=4 | mlir-opt-22 | SameAs %s
// RUN: mlir-opt-22 %s --emit-bytecode --emit-bytecode-version=4 | spirel opt | SameAs %s
// RUN: spirel opt %s --emit-bytecode --emit-bytecode-version=5 | mlir-opt-22 | SameAs %s
// RUN: mlir-opt-22 %s --emit-bytecode --emit-bytecode-version=5 | spirel opt | SameAs %s
// RUN: spirel opt %s --emit-bytecode --emit-bytecode-version=6 | mlir-opt-22 | SameAs %s
// RUN: mlir-opt-22 %s --emit-bytecode --emit-bytecode-version=6 | spirel opt | SameAs %s

module {
  func.func @sum(%arg0: memref<?xf32>, %arg1: index, %arg2: f32) -> f32 {
    %subview = memref.subview %arg0[%arg1] [4] [1] {note} : memref<?xf32> to memref<4xf32, strided<[1], offset: ?>>
    %0 = scf.for %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2) -> (f32) {
      %1 = memref.load %subview[%arg3] {nontemporal = true} : memref<4xf32, strided<[1], offset: ?>>
      %2 = arith.addf %arg4, %1 fastmath<fast> : f32
      scf.yield %2 : f32
    }
    return %0 : f32
  }
}
