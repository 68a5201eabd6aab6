// RUN: not spirel compile %s --target webgpu -o %t 2>&1 | FileCheck %s

// CHECK: .mlir:5:{{.*}}needs 512 threads in a workgroup, but webgpu has only 256
gpu.module @kernels {
  gpu.func @refused() kernel attributes {known_block_size = array<i32: 32, 16, 1>} {
    gpu.return
  }
}
