// A loop swaps two different buffers, and a copy and a wide vector element go through views.
// REQUIRES: vulkan
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel run %s --check --push-constants | FileCheck %s

// CHECK: [4, 8, 12, 16]
// CHECK: [8, 16, 24, 32]
// CHECK: ( 2, 2, 2, 2, 2, 2, 2, 2 )
!four = memref<4xi32>
!wide = memref<2xvector<8xi32>>
memref.global "private" @a : !four = dense<[1, 2, 3, 4]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = memref.get_global @a : !four
  %b = memref.alloc() : !four
  %wide = memref.alloc() : !wide
  %ones = arith.constant dense<1> : vector<8xi32>
  memref.store %ones, %wide[%c0] : !wide
  %rounds = memref.dim %a, %c0 : !four
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %end:2 = scf.for %round = %c1 to %rounds step %c1 iter_args(%from = %a, %to = %b) -> (!four, !four) {
      %cell = memref.subview %from[%i] [1] [1] : !four to memref<i32, strided<[], offset: ?>>
      %own = memref.alloca() : memref<i32>
      memref.copy %cell, %own : memref<i32, strided<[], offset: ?>> to memref<i32>
      %x = memref.load %own[] : memref<i32>
      %twice = arith.addi %x, %x : i32
      memref.store %twice, %to[%i] : !four
      scf.yield %to, %from : !four, !four
    }
    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.if %is_first {
      %v = memref.load %wide[%c0] : !wide
      %w = arith.addi %v, %v : vector<8xi32>
      memref.store %w, %wide[%c1] : !wide
    }
    gpu.terminator
  }
  %any_a = memref.cast %a : !four to memref<*xi32>
  %any_b = memref.cast %b : !four to memref<*xi32>
  call @printMemrefI32(%any_a) : (memref<*xi32>) -> ()
  call @printMemrefI32(%any_b) : (memref<*xi32>) -> ()
  %doubled = memref.load %wide[%c1] : !wide
  vector.print %doubled : vector<8xi32>
  return
}
func.func private @printMemrefI32(memref<*xi32>)
