// Equal ops become one, which leaves the loop. Without `optimize`, only dead ops go.
// RUN: spirel opt %s --spirel-simplify | FileCheck %s
// RUN: spirel opt %s --spirel-simplify=optimize=false | FileCheck %s --check-prefix=PLAIN

// CHECK-NOT: arith.subf
// CHECK: %[[SQUARE:.*]] = arith.mulf
// CHECK-NEXT: arith.addf %[[SQUARE]], %[[SQUARE]]
// CHECK-NEXT: scf.for
// PLAIN-NOT: arith.subf
// PLAIN: scf.for
// PLAIN-NEXT: arith.mulf
// PLAIN-NEXT: arith.mulf
gpu.module @m {
  gpu.func @k(%data: memref<?xf32>, %n: index, %x: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %dead = arith.subf %x, %x : f32
    scf.for %i = %c0 to %n step %c1 {
      %a = arith.mulf %x, %x : f32
      %b = arith.mulf %x, %x : f32
      %sum = arith.addf %a, %b : f32
      memref.store %sum, %data[%i] : memref<?xf32>
    }
    gpu.return
  }
}
