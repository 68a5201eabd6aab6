// Only the launches show which arguments may be one buffer, and how much shared memory there is.
// RUN: spirel opt %s --spirel-annotate-kernels | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @m {
    // CHECK: gpu.func @twice(%{{.*}}: memref<4xf32> {{.*}}Aliased{{.*}}: memref<4xf32> {{.*}}Aliased{{.*}}: memref<4xf32>) kernel
    gpu.func @twice(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<4xf32>) kernel {
      gpu.return
    }
    // CHECK: gpu.func @apart(%{{[^ ]*}}: memref<4xf32>, %{{[^ ]*}}: memref<4xf32>) kernel attributes {spirel.dynamic_shared_bytes = 64 : i64}
    gpu.func @apart(%a: memref<4xf32>, %b: memref<4xf32>) kernel {
      gpu.return
    }
  }

  func.func @main(%x: memref<4xf32>, %y: memref<4xf32>) {
    %c1 = arith.constant 1 : index
    %bytes = arith.constant 64 : i32
    gpu.launch_func @m::@twice blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%x : memref<4xf32>, %x : memref<4xf32>, %y : memref<4xf32>)
    gpu.launch_func @m::@apart blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        dynamic_shared_memory_size %bytes args(%x : memref<4xf32>, %y : memref<4xf32>)
    return
  }
}
