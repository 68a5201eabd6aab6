// Float ops get every flag.
// RUN: spirel opt %s --spirel-allow-fast-math | FileCheck %s

// CHECK: arith.addf %arg0, %arg0 fastmath<fast>
// CHECK: math.exp %arg0 fastmath<fast>
gpu.module @m {
  gpu.func @k(%x: f32) kernel {
    %sum = arith.addf %x, %x : f32
    %power = math.exp %x : f32
    gpu.return
  }
}
