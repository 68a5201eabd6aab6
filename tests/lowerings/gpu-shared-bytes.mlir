// Dynamic shared memory is viewed as floats and as shorts, and a buffer as one vector.
// REQUIRES: vulkan
// RUN: spirel run %s --device 0 --check | FileCheck %s
// RUN: spirel run %s --device 0 --target vulkan1.0 | FileCheck %s

// CHECK: ( 33, 22, 11, 0 )
// CHECK: ( 66, 44, 22, 0 )

!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!floats = memref<4xf32, #gpu.address_space<workgroup>>
!shorts = memref<4xi16, #gpu.address_space<workgroup>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %size = arith.constant 24 : i32
  %out = memref.alloc() : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
             dynamic_shared_memory_size %size {
    %c3 = arith.constant 3 : index
    %c16 = arith.constant 16 : index
    %ten = arith.constant 10 : i16
    %bytes = gpu.dynamic_shared_memory : !bytes
    %floats = memref.view %bytes[%c0][] : !bytes to !floats
    %shorts = memref.view %bytes[%c16][] : !bytes to !shorts
    %own = arith.index_cast %i : index to i16
    %float = arith.sitofp %own : i16 to f32
    %short = arith.muli %own, %ten : i16
    memref.store %float, %floats[%i] : !floats
    memref.store %short, %shorts[%i] : !shorts
    gpu.barrier
    %other = arith.subi %c3, %i : index
    %x = memref.load %floats[%other] : !floats
    %n = memref.load %shorts[%other] : !shorts
    %y = arith.sitofp %n : i16 to f32
    %sum = arith.addf %x, %y : f32
    memref.store %sum, %out[%i] : memref<4xf32>
    gpu.terminator
  }
  %sums = vector.load %out[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %sums : vector<4xf32>

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %whole = vector.type_cast %out : memref<4xf32> to memref<vector<4xf32>>
    %all = memref.load %whole[] : memref<vector<4xf32>>
    %twice = arith.addf %all, %all : vector<4xf32>
    memref.store %twice, %whole[] : memref<vector<4xf32>>
    gpu.terminator
  }
  %doubled = vector.load %out[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %doubled : vector<4xf32>
  return
}
