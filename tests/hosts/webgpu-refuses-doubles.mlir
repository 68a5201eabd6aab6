// RUN: not spirel compile %s --target webgpu -o %t 2>&1 | FileCheck %s

// CHECK: .mlir:5:{{.*}}--f64-as-f32
gpu.module @kernels {
  gpu.func @refused(%x: memref<1xf64>) kernel {
    gpu.return
  }
}
