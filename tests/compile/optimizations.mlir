// REQUIRES: vulkan
// RUN: spirel compile %s --emit mlir | FileCheck %s --check-prefix=CODE
// RUN: spirel compile %s --emit mlir -O0 | FileCheck %s --check-prefix=PLAIN
// RUN: spirel run %s --check | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // Short loops are unrolled, one that never runs too.
    // CODE-LABEL: spirv.func @unrolled
    // CODE-NOT: spirv.mlir.loop
    // PLAIN-LABEL: spirv.func @unrolled
    // PLAIN: spirv.mlir.loop
    gpu.func @unrolled(%in: memref<40xf32>, %out: memref<4xf32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c7 = arith.constant 7 : index
      %one = arith.constant 1.0 : f32
      %two = arith.constant 2.0 : f32
      %a, %b = scf.for %i = %c2 to %c7 step %c2 iter_args(%x = %one, %y = %two) -> (f32, f32) {
        %item = memref.load %in[%i] : memref<40xf32>
        %sum = arith.addf %x, %item : f32
        scf.yield %y, %sum : f32, f32
      }
      %kept = scf.for %i = %c7 to %c2 step %c1 iter_args(%x = %b) -> f32 {
        scf.yield %two : f32
      }
      memref.store %a, %out[%c0] : memref<4xf32>
      memref.store %kept, %out[%c1] : memref<4xf32>
      gpu.return
    }

    // A running maximum that starts as a number stays one, so it needs no test for a NaN. One that
    // starts as a loaded value does.
    // CODE-LABEL: spirv.func @extrema
    // CODE-NOT: spirv.IsNan
    // CODE: spirv.FOrdGreaterThan
    // CODE: spirv.IsNan
    gpu.func @extrema(%in: memref<40xf32>, %out: memref<4xf32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %c40 = arith.constant 40 : index
      %lowest = arith.constant 0xFF800000 : f32
      %most = scf.for %i = %c0 to %c40 step %c1 iter_args(%best = %lowest) -> f32 {
        %item = memref.load %in[%i] : memref<40xf32>
        %next = arith.maxnumf %item, %best : f32
        scf.yield %next : f32
      }
      %first = memref.load %in[%c0] : memref<40xf32>
      %least = scf.for %i = %c0 to %c40 step %c1 iter_args(%best = %first) -> f32 {
        %item = memref.load %in[%i] : memref<40xf32>
        %next = arith.minnumf %best, %item : f32
        scf.yield %next : f32
      }
      memref.store %most, %out[%c2] : memref<4xf32>
      memref.store %least, %out[%c3] : memref<4xf32>
      gpu.return
    }
  }

  // The input is 0 to 39, with a NaN at each end.
  // CHECK: [6, 9, 38, 1]
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c39 = arith.constant 39 : index
    %nan = arith.constant 0x7FC00000 : f32
    %in = memref.alloc() : memref<40xf32>
    %out = memref.alloc() : memref<4xf32>
    scf.for %i = %c1 to %c39 step %c1 {
      %int = arith.index_cast %i : index to i32
      %number = arith.sitofp %int : i32 to f32
      memref.store %number, %in[%i] : memref<40xf32>
    }
    memref.store %nan, %in[%c0] : memref<40xf32>
    memref.store %nan, %in[%c39] : memref<40xf32>
    gpu.launch_func @kernels::@unrolled blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%in : memref<40xf32>, %out : memref<4xf32>)
    gpu.launch_func @kernels::@extrema blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%in : memref<40xf32>, %out : memref<4xf32>)
    %any = memref.cast %out : memref<4xf32> to memref<*xf32>
    func.call @printMemrefF32(%any) : (memref<*xf32>) -> ()
    return
  }

  func.func private @printMemrefF32(memref<*xf32>)
}
