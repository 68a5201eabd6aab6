// Four aligned neighbours are one vector. A window that starts anywhere stays four numbers.
// RUN: spirel opt %s --spirel-lower-interface --spirel-legalize-vectors --spirel-flatten-memrefs --spirel-simplify --spirel-coalesce-accesses | FileCheck %s

// CHECK: gpu.func @k(%arg0: memref<16xvector<4xf32>, {{.*}}%arg1: memref<64xf32, {{.*}}%arg2: memref<16xvector<4xf32>,
// CHECK: memref.load %arg0
// CHECK-NOT: memref.load %arg0
// CHECK: memref.store {{.*}}, %arg2
// CHECK-NOT: memref.store
gpu.module @m {
  gpu.func @k(%aligned: memref<16x4xf32>, %sliding: memref<64xf32>, %out: memref<16x4xf32>) kernel attributes {spirel.coalesce} {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %a = vector.load %aligned[%i, %c0] : memref<16x4xf32>, vector<4xf32>
    %b = vector.load %sliding[%i] : memref<64xf32>, vector<4xf32>
    %sum = arith.addf %a, %b : vector<4xf32>
    vector.store %sum, %out[%i, %c0] : memref<16x4xf32>, vector<4xf32>
    gpu.return
  }
}
