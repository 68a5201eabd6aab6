// A program that was stored in version 1 still runs. version-1.mlirbc was written from this file,
// and must never be written again.
// REQUIRES: vulkan
// RUN: spirel run %S/version-1.mlirbc --arg 2 | FileCheck %s
// RUN: not spirel run %S/version-1.mlirbc --arg 9 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not spirel run %S/version-1.mlirbc --arg 2 --device interpreter 2>&1 | FileCheck %s --check-prefix=INTERPRETER
// RUN: not spirel run %S/version-1.mlirbc --arg 2 --check 2>&1 | FileCheck %s --check-prefix=INTERPRETER

// CHECK: ( 60, 80, 10, 20 )
// ASSERT: version-1.mlir:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}the shift is too large
// INTERPRETER: error: {{.*}}SPIR-V needs a Vulkan device, and cannot be checked

#same = affine_map<(i) -> (i)>

func.func @main(%shift: index) {
  %table = arith.constant dense_resource<table> : tensor<4xi32>
  %factors = arith.constant dense<[2, 2, 1, 1]> : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %empty = tensor.empty() : tensor<4xi32>
  %rotated = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%factors : tensor<4xi32>) outs(%empty : tensor<4xi32>) {
  ^bb0(%factor: i32, %unused: i32):
    %i = linalg.index 0 : index
    %far = arith.addi %i, %shift : index
    %limit = arith.constant 8 : index
    %is_near = arith.cmpi ult, %far, %limit : index
    cf.assert %is_near, "the shift is too large"
    %at = arith.remui %far, %c4 : index
    %x = tensor.extract %table[%at] : tensor<4xi32>
    %y = arith.muli %x, %factor : i32
    linalg.yield %y : i32
  } -> tensor<4xi32>
  %zero = arith.constant 0 : i32
  %numbers = vector.transfer_read %rotated[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %numbers : vector<4xi32>
  return
}

{-#
  dialect_resources: { builtin: { table: "0x040000000A000000140000001E00000028000000" } }
#-}
