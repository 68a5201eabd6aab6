// A vector that is passed by value is packed as an element of a buffer is.
// REQUIRES: vulkan
// RUN: spirel run %s --check | FileCheck %s
// CHECK: ( 1, -2, 7 )
func.func @main() {
  %one = arith.constant 1 : index
  %bytes = arith.constant dense<[1, -2, 7]> : vector<3xi8>
  %nibbles = arith.trunci %bytes : vector<3xi8> to vector<3xi4>
  %out = memref.alloc() : memref<vector<3xi32>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    %wide = arith.extsi %nibbles : vector<3xi4> to vector<3xi32>
    memref.store %wide, %out[] : memref<vector<3xi32>>
    gpu.terminator
  }
  %result = memref.load %out[] : memref<vector<3xi32>>
  vector.print %result : vector<3xi32>
  return
}
