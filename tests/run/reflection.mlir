// A binary runs with its reflection, whatever sizes it leaves open.
// REQUIRES: vulkan
// RUN: spirel run %s --entry inputs --device interpreter --out-dir %t
// RUN: spirel compile %s -o %t.spv --reflect %t.json --push-constants
// RUN: spirel run %t.spv --reflection %t.json --kernel transpose --groups 2,3 --arg 10 --arg %t/result0.npy --arg %t/result1.npy --out-dir %t
// RUN: spirel run %s --entry show --device interpreter --arg %t/arg2.npy | FileCheck %s
// RUN: not spirel run %t.spv --reflection %t.json --groups 1 2>&1 | FileCheck %s --check-prefix=SEVERAL
// RUN: spirel compile %s -o %t.spv --kernel transpose
// RUN: not spirel run %t.spv --reflection %t.json --kernel transpose --groups 1 2>&1 | FileCheck %s --check-prefix=STALE

// CHECK: {{\[}}[10, 40],
// CHECK-NEXT: [20, 50],
// CHECK-NEXT: [30, 60]]
// SEVERAL: name one of the reflection's entry points: transpose, nothing
// STALE: the reflection is not that of this binary: no argument fits binding 0 of set 0

!any = memref<?x?xi16, strided<[?, 1], offset: ?>>

gpu.module @kernels {
  gpu.func @transpose(%factor: i16, %x: !any, %y: memref<?x?xi16>) kernel {
    %i = gpu.block_id x
    %j = gpu.block_id y
    %value = memref.load %x[%i, %j] : !any
    %scaled = arith.muli %value, %factor : i16
    memref.store %scaled, %y[%j, %i] : memref<?x?xi16>
    gpu.return
  }

  gpu.func @nothing() kernel {
    gpu.return
  }
}

func.func @inputs() -> (tensor<2x3xi16>, tensor<3x2xi16>) {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>
  %y = arith.constant dense<0> : tensor<3x2xi16>
  return %x, %y : tensor<2x3xi16>, tensor<3x2xi16>
}

func.func @show(%y: tensor<3x2xi16>) -> tensor<3x2xi16> {
  return %y : tensor<3x2xi16>
}
