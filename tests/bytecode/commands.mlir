// Each command reads bytecode, and can write it.
// RUN: spirel opt %s --emit-bytecode -o %t.mlirbc
// RUN: spirel run %t.mlirbc --device interpreter | FileCheck %s
// RUN: spirel opt %s --emit-bytecode --emit-bytecode-version=0 | spirel run --device interpreter | FileCheck %s
// RUN: spirel compile %t.mlirbc --emit bytecode | spirel opt | FileCheck %s --check-prefix=SPIRV
// RUN: spirel compile %t.mlirbc --emit bytecode | spirel translate --serialize-spirv | spirel translate --deserialize-spirv --emit-bytecode | spirel opt | FileCheck %s --check-prefix=SPIRV

// CHECK: [14, 516]
// SPIRV: spirv.IAdd
memref.global "private" constant @weights : memref<2xi32> = dense_resource<weights>

func.func @main() {
  %weights = memref.get_global @weights : memref<2xi32>
  %twice = memref.alloc() : memref<2xi32>
  linalg.add ins(%weights, %weights : memref<2xi32>, memref<2xi32>) outs(%twice : memref<2xi32>)
  %shown = memref.cast %twice : memref<2xi32> to memref<*xi32>
  call @printMemrefI32(%shown) : (memref<*xi32>) -> ()
  return
}

func.func private @printMemrefI32(memref<*xi32>)

{-# dialect_resources: { builtin: { weights: "0x040000000700000002010000" } } #-}
