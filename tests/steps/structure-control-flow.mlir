// Branches become regions, and an assertion goes.
// RUN: spirel opt %s --spirel-structure-control-flow | FileCheck %s

// CHECK-NOT: cf.assert
// CHECK: scf.if
// CHECK-NEXT: memref.store
// CHECK-NOT: cf.{{br|cond_br|assert}}
gpu.module @m {
  gpu.func @k(%data: memref<f32>, %x: f32, %which: i1) kernel {
    cf.assert %which, "always"
    cf.cond_br %which, ^store, ^end
  ^store:
    memref.store %x, %data[] : memref<f32>
    cf.br ^end
  ^end:
    gpu.return
  }
}
