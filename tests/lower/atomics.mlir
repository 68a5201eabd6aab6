// Sixty-four threads update the same few elements, by instruction or by compare-and-swap.
// REQUIRES: vulkan
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel run %s --device 0 | FileCheck %s

// CHECK: ( 2016, 63, 64, 0, 128, 7 )
// CHECK: ( 2016, 63, 1.84467e+19, 32 )
// CHECK: ( 64, -32, 5, 63 )
// CHECK: ( 64, 5 )

!image = memref<2xi32, #spirv.storage_class<Image>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @update(%ints: memref<6xi32>, %floats: memref<4xf32>, %bytes: memref<4xi8>, %texels: !image) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %c4 = arith.constant 4 : index
      %c5 = arith.constant 5 : index
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
      %seven = arith.constant 7 : i32
      %id = gpu.thread_id x
      %n = arith.index_cast %id : index to i32
      %i0 = memref.atomic_rmw addi %n, %ints[%c0] : (i32, memref<6xi32>) -> i32
      %i1 = memref.atomic_rmw maxs %n, %ints[%c1] : (i32, memref<6xi32>) -> i32
      %m = arith.addi %n, %one : i32
      %i2 = memref.atomic_rmw xori %m, %ints[%c2] : (i32, memref<6xi32>) -> i32
      %i3 = memref.atomic_rmw muli %n, %ints[%c3] : (i32, memref<6xi32>) -> i32
      %i4 = memref.generic_atomic_rmw %ints[%c4] : memref<6xi32> {
      ^bb0(%old: i32):
        %new = arith.addi %old, %two : i32
        memref.atomic_yield %new : i32
      }
      %i5 = memref.atomic_rmw assign %seven, %ints[%c5] : (i32, memref<6xi32>) -> i32

      %x = arith.sitofp %n : i32 to f32
      %twice = arith.constant 2.0 : f32
      %half = arith.constant 0.5 : f32
      %f0 = memref.atomic_rmw addf %x, %floats[%c0] : (f32, memref<4xf32>) -> f32
      %f1 = memref.atomic_rmw maximumf %x, %floats[%c1] : (f32, memref<4xf32>) -> f32
      %f2 = memref.atomic_rmw mulf %twice, %floats[%c2] : (f32, memref<4xf32>) -> f32
      %f3 = memref.generic_atomic_rmw %floats[%c3] : memref<4xf32> {
      ^bb0(%old: f32):
        %new = arith.addf %old, %half : f32
        memref.atomic_yield %new : f32
      }

      %byte = arith.trunci %n : i32 to i8
      %unit = arith.constant 1 : i8
      %middle = arith.constant 32 : i8
      %centred = arith.subi %byte, %middle : i8
      %b0 = memref.atomic_rmw addi %unit, %bytes[%c0] : (i8, memref<4xi8>) -> i8
      %b1 = memref.atomic_rmw mins %centred, %bytes[%c1] : (i8, memref<4xi8>) -> i8
      %b3 = memref.atomic_rmw maxu %byte, %bytes[%c3] : (i8, memref<4xi8>) -> i8

      %t0 = memref.atomic_rmw addi %one, %texels[%c0] : (i32, !image) -> i32
      %t1 = memref.atomic_rmw muli %one, %texels[%c1] : (i32, !image) -> i32
      gpu.return
    }
  }

  memref.global @ints : memref<6xi32> = dense<[0, -9, 0, 3, 0, 0]>
  memref.global @floats : memref<4xf32> = dense<[0.0, -1.0, 1.0, 0.0]>
  memref.global @bytes : memref<4xi8> = dense<[0, 0, 5, 0]>
  memref.global @texels : !image = dense<[0, 5]>

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %ints = memref.get_global @ints : memref<6xi32>
    %floats = memref.get_global @floats : memref<4xf32>
    %bytes = memref.get_global @bytes : memref<4xi8>
    %texels = memref.get_global @texels : !image
    gpu.launch_func @kernels::@update blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1)
        args(%ints : memref<6xi32>, %floats : memref<4xf32>, %bytes : memref<4xi8>, %texels : !image)
    %i = vector.load %ints[%c0] : memref<6xi32>, vector<6xi32>
    %f = vector.load %floats[%c0] : memref<4xf32>, vector<4xf32>
    %b = vector.load %bytes[%c0] : memref<4xi8>, vector<4xi8>
    %t = vector.load %texels[%c0] : !image, vector<2xi32>
    vector.print %i : vector<6xi32>
    vector.print %f : vector<4xf32>
    vector.print %b : vector<4xi8>
    vector.print %t : vector<2xi32>
    return
  }
}
