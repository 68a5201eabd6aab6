// Each client has its own instruction for `gpu.printf`.
// RUN: spirel compile %s --target vulkan1.3 --emit mlir | FileCheck %s --check-prefix=VULKAN
// RUN: spirel compile %s --target vulkan1.3 | spirv-val --target-env vulkan1.3 -
// RUN: spirel compile %s --target opencl2.2 --emit mlir | FileCheck %s --check-prefix=OPENCL
// RUN: spirel compile %s --target opencl2.2 | spirv-val --target-env opencl2.2 -

// VULKAN: spirv.op "NonSemantic.DebugPrintf"
// OPENCL: spirv.CL.printf
gpu.module @kernels {
  gpu.func @print(%number: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.printf "%d\n", %number : i32
    gpu.return
  }
}
