// Five parts are reduced by a launch of their own, of which the last leaves out what it repeats.
// A short reduction stays whole, and so does one with results enough for a device.
// RUN: spirel opt %s --spirel-set-target --spirel-fuse --spirel-bufferize --spirel-choose-launches --spirel-split-reductions | FileCheck %s

// CHECK-LABEL: @long
// CHECK: %[[PARTS:.*]] = memref.alloc() : memref<2x5xf32>
// CHECK: scf.for {{.*}} to %c4096
// CHECK: arith.select
// CHECK: memref.store {{.*}}, %[[PARTS]]
// CHECK: scf.for {{.*}} to %c5
// CHECK-NEXT: memref.load %[[PARTS]]
// CHECK: memref.dealloc %[[PARTS]]
func.func @long(%rows: tensor<2x20000xf32>, %sums: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.reduce { arith.addf } ins(%rows : tensor<2x20000xf32>) outs(%sums : tensor<2xf32>) dimensions = [1]
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @whole
// CHECK-NOT: parts of
func.func @whole(%short: tensor<2x2000xf32>, %few: tensor<2xf32>, %long: tensor<500x20000xf32>, %many: tensor<500xf32>)
    -> (tensor<2xf32>, tensor<500xf32>) {
  %0 = linalg.reduce { arith.addf } ins(%short : tensor<2x2000xf32>) outs(%few : tensor<2xf32>) dimensions = [1]
  %1 = linalg.reduce { arith.addf } ins(%long : tensor<500x20000xf32>) outs(%many : tensor<500xf32>) dimensions = [1]
  return %0, %1 : tensor<2xf32>, tensor<500xf32>
}
