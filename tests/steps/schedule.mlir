// A thread keeps a tile of sums, whose factors are staged and whose products may be fused.
// Without `optimize` it has one sum.
// RUN: spirel opt %s --spirel-set-target --spirel-bufferize --spirel-parallelize --spirel-choose-launches --spirel-fit-bindings --spirel-outline-loops --spirel-schedule | FileCheck %s
// RUN: spirel opt %s --spirel-set-target --spirel-bufferize --spirel-parallelize --spirel-choose-launches --spirel-fit-bindings --spirel-outline-loops --spirel-schedule=optimize=false | FileCheck %s --check-prefix=PLAIN

// CHECK-NOT: scf.parallel
// CHECK: memref.alloc() : memref<16x{{.*}}workgroup
// CHECK: scf.for {{.*}} -> (f32, f32
// CHECK: gpu.barrier
// CHECK: arith.mulf {{.*}} fastmath<contract>
// PLAIN: blocks in (%c64{{.*}} threads in (%c64
// PLAIN: scf.for {{.*}} -> (f32) {
// PLAIN-NOT: fastmath
func.func @product(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  linalg.matmul ins(%a, %b : memref<64x64xf32>, memref<64x64xf32>) outs(%c : memref<64x64xf32>)
  return
}
