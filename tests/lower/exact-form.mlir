// What `compile` emits is lean, and says how each buffer is used.
// RUN: spirel compile %s --emit mlir -o - | FileCheck %s
// RUN: spirel compile %s --target vulkan1.0 -o %t.spv
// RUN: spirv-val --target-env vulkan1.0 %t.spv
// RUN: spirel compile %s --target opencl2.2 -o %t.cl.spv
// RUN: spirv-val --target-env opencl2.2 %t.cl.spv

// CHECK-DAG: !spirv.array<192 x f32, stride=4> [0, NonWritable]
// CHECK-DAG: !spirv.array<64 x f32, stride=4> [0, NonReadable]
// CHECK: spirv.func @halve
// CHECK-NOT: spirv.Variable
// CHECK: %{{.*}} = spirv.mlir.loop -> f32
// CHECK: spirv.FMul {{.*}} {no_contraction}
// CHECK: spirv.FAdd %{{[0-9]+}}, %{{[a-z0-9_]+}} : f32
// CHECK: spirv.ControlBarrier
// CHECK: DebugPrintf
gpu.module @kernels {
  gpu.func @halve(%points: memref<64xvector<3xf32>>, %out: memref<64xf32>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %half = arith.constant 0.5 : f32
    %limit = arith.constant 4.0 : f32
    %i = gpu.global_id x
    %point = memref.load %points[%i] : memref<64xvector<3xf32>>
    %start = vector.extract %point[2] : f32 from vector<3xf32>
    %small = scf.while (%x = %start) : (f32) -> f32 {
      %rest = arith.remf %x, %start : f32
      %is_large = arith.cmpf ogt, %rest, %limit : f32
      scf.condition(%is_large) %x : f32
    } do {
    ^bb0(%x: f32):
      %product = arith.mulf %x, %half : f32
      %sum = arith.addf %product, %half fastmath<contract> : f32
      scf.yield %sum : f32
    }
    gpu.barrier
    gpu.printf "thread %d has %f\n", %i, %small : index, f32
    memref.store %small, %out[%i] : memref<64xf32>
    gpu.return
  }
}
