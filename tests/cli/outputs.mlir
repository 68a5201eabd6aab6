// A command that fails leaves each of its outputs as it was.
// RUN: spirel opt %s -o %t.json
// RUN: not spirel compile %s -o %t/no-such-folder/out.spv --reflect %t.json
// RUN: spirel opt %t.json | FileCheck %s

// An output may replace the input.
// RUN: spirel opt %t.json -o %t.json
// RUN: spirel opt %t.json | FileCheck %s

// CHECK: func.func @main
func.func @main(%a: memref<4xi32>, %b: memref<4xi32>) {
  linalg.copy ins(%a : memref<4xi32>) outs(%b : memref<4xi32>)
  return
}
