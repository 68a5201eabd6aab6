// bf16 is computed in f32, and an integer that the target lacks in i32.
// RUN: spirel opt %s --spirel-emulate-narrow-types | FileCheck %s
// RUN: spirel opt %s --spirel-set-target --spirel-emulate-narrow-types | FileCheck %s --check-prefix=NATIVE

// CHECK: arith.addf %{{.*}} : f32
// CHECK: arith.muli %{{.*}} : i32
// NATIVE: arith.addf %{{.*}} : f32
// NATIVE: arith.muli %{{.*}} : i8
gpu.module @m {
  gpu.func @k(%floats: memref<bf16>, %bytes: memref<i8>) kernel {
    %x = memref.load %floats[] : memref<bf16>
    %sum = arith.addf %x, %x : bf16
    memref.store %sum, %floats[] : memref<bf16>
    %n = memref.load %bytes[] : memref<i8>
    %square = arith.muli %n, %n : i8
    memref.store %square, %bytes[] : memref<i8>
    gpu.return
  }
}
