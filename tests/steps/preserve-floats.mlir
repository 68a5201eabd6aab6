// The target can keep 16- and 32-bit floats, and the kernel uses 32- and 64-bit ones.
// RUN: spirel compile %s --target %S/tiny.json --emit mlir | FileCheck %s
// RUN: spirel compile %s --target %S/tiny.json | spirv-val --target-env vulkan1.1 -
// RUN: spirel compile %s --target %S/tiny.json --fast-math --emit mlir | FileCheck %s --check-prefix=FAST

// CHECK: requires {{.*}}SignedZeroInfNanPreserve{{.*}}SPV_KHR_float_controls
// CHECK-NOT: "SignedZeroInfNanPreserve", 16
// CHECK: spirv.ExecutionMode @k "SignedZeroInfNanPreserve", 32
// CHECK-NOT: "SignedZeroInfNanPreserve"
// FAST-NOT: "SignedZeroInfNanPreserve"
gpu.module @m {
  gpu.func @k(%in: memref<f32>, %out: memref<f64>) kernel {
    %x = memref.load %in[] : memref<f32>
    %y = arith.extf %x : f32 to f64
    memref.store %y, %out[] : memref<f64>
    gpu.return
  }
}
