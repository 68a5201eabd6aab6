// A driver that runs on the CPU may call the C library for math on f16.
// REQUIRES: vulkan
// RUN: spirel run %s | FileCheck %s

// CHECK: 2.71
module attributes {gpu.container_module} {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1.0 : f16
    %data = memref.alloc() : memref<2xf16>
    memref.store %one, %data[%c0] : memref<2xf16>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %x = memref.load %data[%tx] : memref<2xf16>
      %e = math.exp %x : f16
      memref.store %e, %data[%tx] : memref<2xf16>
      gpu.terminator
    }
    %half = memref.load %data[%c0] : memref<2xf16>
    %single = arith.extf %half : f16 to f32
    vector.print %single : f32
    return
  }
}
