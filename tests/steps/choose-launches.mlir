// A loop on the device computes what it would on the host.
// RUN: spirel opt %s --spirel-set-target --spirel-choose-launches | FileCheck %s

// An address needs only the low bits of its index.
// CHECK: func.func @addresses
// CHECK-NOT: i64
// CHECK: spirel.launch
func.func @addresses(%data: memref<?xf32>, %stride: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %at = arith.muli %i, %stride : index
    memref.store %x, %data[%at] : memref<?xf32>
  }
  return
}

// CHECK: func.func @quotients
// CHECK: arith.index_cast %arg1 : index to i64
// CHECK: scf.parallel
// CHECK: arith.divsi {{.*}} : i64
func.func @quotients(%data: memref<?xf32>, %large: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c1) to (%c8) step (%c1) {
    %at = arith.divsi %large, %i : index
    memref.store %x, %data[%at] : memref<?xf32>
  }
  return
}

// CHECK: func.func @checked
// CHECK: cf.assert {{.*}}at most 2147483647 iterations
// CHECK: scf.parallel
// CHECK: scf.if %arg2
// CHECK-NEXT: memref.store
// CHECK: memref.atomic_rmw maxu
// CHECK: spirel.launch
// CHECK: cf.assert {{.*}}"it must hold"
func.func @checked(%data: memref<?xf32>, %n: index, %holds: i1, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    cf.assert %holds, "it must hold"
    memref.store %x, %data[%i] : memref<?xf32>
  }
  return
}
