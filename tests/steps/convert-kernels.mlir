// What reflection needs moves from the kernels to the module.
// RUN: spirel opt %s --spirel-set-target --spirel-gather-kernels --spirel-lower-interface --spirel-flatten-memrefs --spirel-simplify --spirel-convert-kernels | FileCheck %s

// CHECK-NOT: gpu.module
// CHECK: spirv.module Logical GLSL450 attributes {spirel.kernels = [{gpu.kernel, spirel.interface = {{.*}}spirel.source = ["m", "k"]
// CHECK: spirv.func @k({{.*}} attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
// CHECK: spirv.Store
gpu.module @m {
  gpu.func @k(%out: memref<f32>) kernel {
    %x = arith.constant 1.0 : f32
    memref.store %x, %out[] : memref<f32>
    gpu.return
  }
}
