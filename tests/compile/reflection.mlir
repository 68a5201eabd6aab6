// RUN: spirel compile %s -o %t.spv --push-constants --reflect - | FileCheck %s

// CHECK: "version": 1,
// CHECK: "entry_point": "say \"hi\"",
// CHECK: "push_constant_bytes": 16,
// CHECK: "kind": "scalar",
// CHECK: "push_constant": 0
// CHECK: "scalar": "f64",
// CHECK: "kind": "buffer",
// CHECK: "set": 2,
// CHECK-NEXT: "binding": 5
// CHECK: "shape": [
// CHECK: "push_constant": 8
// CHECK: "static": 4
// CHECK: "offset": {
// CHECK: "push_constant": 12
// CHECK: "written": true
!view = memref<?x4xf64, strided<[8, 1], offset: ?>>
gpu.module @kernels {
  gpu.func @"say \"hi\""(%x: f64, %m: !view {spirv.interface_var_abi = #spirv.interface_var_abi<(2, 5)>}) kernel {
    %i = gpu.block_id x
    memref.store %x, %m[%i, %i] : !view
    gpu.return
  }
}
