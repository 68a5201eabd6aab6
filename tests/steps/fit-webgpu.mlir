// RUN: spirel compile %s --target webgpu | spirv-val --target-env vulkan1.1 -
// RUN: spirel compile %s --emit wgsl | FileCheck %s
// RUN: spirel compile %s --emit wgsl -o %t --reflect - | FileCheck %s --check-prefix=JSON
// RUN: not spirel compile %s --emit wgsl --target vulkan1.1 2>&1 | FileCheck %s --check-prefix=OTHER

// CHECK: var<storage> {{.*}}
// CHECK: var<storage, read_write> {{.*}}
// CHECK: @binding(3)
// CHECK-NEXT: var<uniform>
// CHECK: (bitcast<i32>({{.*}}) / bitcast<i32>(
// CHECK: atomicExchange
// CHECK: fn divide2(
// CHECK: fn loop_(
// JSON: "entry_point": "divide2"
// JSON: "push_constant_binding": {
// JSON-NEXT: "set": 0,
// JSON-NEXT: "binding": 3
// JSON: "entry_point": "loop_"
// OTHER: only the target `webgpu` can be written as WGSL
gpu.module @kernels {
  memref.global constant @table : memref<3xf32> = dense<[1.0, 0x7F800000, 0xFF800000]>
  gpu.func @divide2(%in: memref<?xi32>, %out: memref<4xi32>, %total: memref<1xf32>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.block_id x
    %size = memref.dim %in, %c0 : memref<?xi32>
    %divisor = arith.index_cast %size : index to i32
    %x = memref.load %in[%i] : memref<?xi32>
    %quotient = arith.divsi %x, %divisor : i32
    memref.store %quotient, %out[%i] : memref<4xi32>
    %table = memref.get_global @table : memref<3xf32>
    %term = memref.load %table[%i] : memref<3xf32>
    %old = memref.atomic_rmw addf %term, %total[%c0] : (f32, memref<1xf32>) -> f32
    gpu.return
  }
  gpu.func @loop() kernel {
    gpu.return
  }
}
