// What the OpenCL SPIR-V environment specification asks, and what PoCL can link.
// RUN: spirel compile %s --target opencl1.2 -o %t.spv
// RUN: spirv-val --target-env spv1.0 %t.spv
// RUN: spirel compile %s --target opencl1.2 --emit mlir | FileCheck %s

// CHECK: spirv.func @fit(%{{.*}}: i8, %{{.*}}: i16, %{{.*}}: i8,
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <SequentiallyConsistent|WorkgroupMemory|CrossWorkgroupMemory>
// CHECK: spirv.AtomicIAdd <Device> <None>
// CHECK-NOT: MulExtended
// CHECK: u_mul_hi
// CHECK: spirv.CL.exp %{{.*}} : f32
// CHECK: expm1
// CHECK: log1p
gpu.module @kernels {
  gpu.func @fit(%flag: i1, %half: f16, %nibble: i4, %words: memref<2xi32>, %halves: memref<1xf16>, %floats: memref<1xf32>)
      workgroup(%count: memref<1xi32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.extui %flag : i1 to i32
    %small = arith.extsi %nibble : i4 to i32
    gpu.barrier
    %old = memref.atomic_rmw addi %one, %count[%c0] : (i32, memref<1xi32, #gpu.address_space<workgroup>>) -> i32
    %low, %high = arith.mului_extended %old, %small : i32
    memref.store %high, %words[%c0] : memref<2xi32>
    %power = math.exp %half : f16
    memref.store %power, %halves[%c0] : memref<1xf16>
    %x = memref.load %floats[%c0] : memref<1xf32>
    %y = math.expm1 %x : f32
    %z = math.log1p %y : f32
    memref.store %z, %floats[%c0] : memref<1xf32>
    gpu.return
  }
}
