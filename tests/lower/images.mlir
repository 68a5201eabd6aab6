// Images are sampled where only read, and have 32-bit sampled types of their format's signedness.
// RUN: spirel compile %s --emit mlir -o - | FileCheck %s
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv

// CHECK-DAG: image<f32, Dim3D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
// CHECK-DAG: image<f32, Dim1D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rg16f>
// CHECK-DAG: image<si32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8i>
// CHECK-DAG: image<i32, Dim1D, NoDepth, NonArrayed, SingleSampled, NoSampler, R16ui>
// CHECK: spirv.ImageFetch
// CHECK: spirv.ImageWrite
// CHECK: spirv.ControlBarrier {{.*}}ImageMemory
// CHECK: spirv.ImageRead
!volume = memref<2x3x4xvector<2xf16>, #spirv.storage_class<Image>>
!line = memref<4xvector<2xf16>, #spirv.storage_class<Image>>
!colours = memref<3x4xvector<4xi8>, #spirv.storage_class<Image>>
!counts = memref<4xui16, #spirv.storage_class<Image>>
gpu.module @kernels {
  gpu.func @texels(%volume: !volume, %line: !line, %colours: !colours, %counts: !counts)
      kernel attributes {known_block_size = array<i32: 4, 3, 2>} {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    %pair = memref.load %volume[%z, %y, %x] : !volume
    memref.store %pair, %line[%x] : !line
    gpu.barrier
    %colour = memref.load %colours[%y, %x] : !colours
    %brighter = arith.addi %colour, %colour : vector<4xi8>
    memref.store %brighter, %colours[%y, %x] : !colours
    %count = memref.load %counts[%y] : !counts
    memref.store %count, %counts[%x] : !counts
    gpu.return
  }
}
