// Atomics on numbers that share a word lose no update, whatever the device has.
// REQUIRES: vulkan
// RUN: spirel run %s --device 0 | FileCheck %s
// RUN: spirel run %s --device 0 --target vulkan1.0 | FileCheck %s

// CHECK: ( 64, 64 )
// CHECK: ( 126, 127 )
// CHECK: ( 64, 64 )

memref.global "private" @sums : memref<2xbf16> = dense<0.0>
memref.global "private" @greatest : memref<2xf16> = dense<-1.0>
memref.global "private" @counts : memref<2xi8> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %sums = memref.get_global @sums : memref<2xbf16>
  %greatest = memref.get_global @greatest : memref<2xf16>
  %counts = memref.get_global @counts : memref<2xi8>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %slot = arith.remui %i, %c2 : index
    %id = arith.index_cast %i : index to i32
    %own = arith.sitofp %id : i32 to f16
    %float = arith.constant 1.0 : bf16
    %byte = arith.constant 1 : i8
    %0 = memref.atomic_rmw addf %float, %sums[%slot] : (bf16, memref<2xbf16>) -> bf16
    %1 = memref.atomic_rmw maximumf %own, %greatest[%slot] : (f16, memref<2xf16>) -> f16
    %2 = memref.atomic_rmw addi %byte, %counts[%slot] : (i8, memref<2xi8>) -> i8
    gpu.terminator
  }
  %0 = vector.load %sums[%c0] : memref<2xbf16>, vector<2xbf16>
  vector.print %0 : vector<2xbf16>
  %1 = vector.load %greatest[%c0] : memref<2xf16>, vector<2xf16>
  vector.print %1 : vector<2xf16>
  %2 = vector.load %counts[%c0] : memref<2xi8>, vector<2xi8>
  vector.print %2 : vector<2xi8>
  return
}
