// A memref becomes a view of a flat buffer, whose open size is a push constant.
// RUN: spirel opt %s --spirel-lower-interface | FileCheck %s
// RUN: spirel opt %s --spirel-lower-interface=push-constants | FileCheck %s --check-prefix=PUSHED
// RUN: spirel opt %s --spirel-set-target=target=opencl2.2 --spirel-lower-interface | FileCheck %s --check-prefix=OPENCL

// CHECK: gpu.func @k(%arg0: memref<?xf32, #spirv.storage_class<StorageBuffer>> {{.*}}(0, 0)>}, %arg1: memref<1xf32, {{.*}}(0, 1)>}, %arg2: memref<1xi32, #spirv.storage_class<PushConstant>>)
// CHECK: memref.reinterpret_cast %arg0 to offset: [0], sizes: [%{{.*}}, 4], strides: [4, 1]
// PUSHED: gpu.func @k(%arg0: {{.*}}(0, 0)>}, %arg1: memref<2xi32, #spirv.storage_class<PushConstant>>)
// PUSHED: arith.bitcast %{{.*}} : i32 to f32
// OPENCL: gpu.func @k(%arg0: memref<?xf32, #spirv.storage_class<CrossWorkgroup>>, %arg1: f32, %arg2: index)
gpu.module @m {
  gpu.func @k(%data: memref<?x4xf32>, %x: f32) kernel {
    %i = gpu.global_id x
    memref.store %x, %data[%i, %i] : memref<?x4xf32>
    gpu.return
  }
}
