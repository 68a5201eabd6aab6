// bf16 is computed in f32 and stored as its bits. Integers are left to the conversion.
// RUN: spirel opt %s --spirel-emulate-narrow-types | FileCheck %s

// CHECK: memref.load %{{.*}} : memref<i16>
// CHECK: arith.addf %{{.*}} : f32
// CHECK: memref.store %{{.*}} : memref<i16>
// CHECK: arith.muli %{{.*}} : i8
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
