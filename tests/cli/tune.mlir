// What `tune` writes, `run` takes.
// REQUIRES: vulkan
// RUN: spirel tune %s --arg zeros --arg zeros --budget 0 -o %t 2>&1 | FileCheck %s --check-prefix=NOTE
// RUN: spirel run %s --arg zeros --arg zeros --tuning %t --check
// RUN: spirel tune %s --arg zeros --arg zeros --budget 0 | FileCheck %s --check-prefix=FILE
// RUN: not spirel tune %s --device interpreter 2>&1 | FileCheck %s --check-prefix=NO-DEVICE
// NOTE: tried {{[12]}} of {{[0-9]+}} schedules
// FILE: "version": 1
// FILE: "linalg.matmul, 64x64; loop 64 loads 0* 1": "
// NO-DEVICE: error: tuning needs a device

// A file of version 1 still chooses its schedule. One that is none of the compiler's is passed over.
// RUN: spirel compile %s --tuning %S/tuning-1.json --emit mlir | FileCheck %s --check-prefix=STORED
// RUN: spirel compile %s --emit mlir | FileCheck %s --check-prefix=USUAL
// STORED-NOT: ControlBarrier
// USUAL: ControlBarrier
func.func @main(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> (tensor<64x64xf32>, tensor<64x64xf32>) {
  %product = linalg.matmul ins(%a, %b : tensor<64x64xf32>, tensor<64x64xf32>) outs(%a : tensor<64x64xf32>) -> tensor<64x64xf32>
  %root = math.sqrt %b : tensor<64x64xf32>
  return %product, %root : tensor<64x64xf32>, tensor<64x64xf32>
}
