// SPIR-V has no vector of 8, so its lanes become a dimension of the memref.
// RUN: spirel opt %s --spirel-expose-lanes | FileCheck %s

// CHECK: unrealized_conversion_cast %arg0 : memref<2xvector<8xf32>> to memref<2x8xf32>
// CHECK: vector.load %{{.*}} : memref<2x8xf32>, vector<8xf32>
gpu.module @m {
  gpu.func @k(%data: memref<2xvector<8xf32>>) kernel {
    %i = gpu.global_id x
    %row = memref.load %data[%i] : memref<2xvector<8xf32>>
    memref.store %row, %data[%i] : memref<2xvector<8xf32>>
    gpu.return
  }
}
