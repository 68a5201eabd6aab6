// RUN: not spirel compile %s --target webgpu -o %t 2>&1 | FileCheck %s

// CHECK: .mlir:5:{{.*}}images are supported on Vulkan only
gpu.module @kernels {
  gpu.func @refused(%x: memref<4x4xf32, #spirv.storage_class<Image>>) kernel {
    gpu.return
  }
}
