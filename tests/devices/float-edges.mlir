// Arithmetic with a constant 0 keeps NaN and the sign of zero, and complex numbers keep their range.
// REQUIRES: vulkan
// RUN: spirel run %s --device 0 | FileCheck %s
// RUN: spirel run %s --device interpreter | FileCheck %s

// Infinity * 0 is NaN, -3 * 0 is -0, and -0 + 0 is 0.
// CHECK: ( 1, -2147483648, 0 )
// (4e30 + 2e30 i) / (1e30 + 1e30 i), and tanh(100 + i).
// CHECK: ( 3, -1, 1, {{-?}}0 )

memref.global "private" @in : memref<3xf32> = dense<[0x7F800000, -3.0, -0.0]>
memref.global "private" @pairs : memref<3xcomplex<f32>> =
    dense<[(4.0e+30, 2.0e+30), (1.0e+30, 1.0e+30), (100.0, 1.0)]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %in = memref.get_global @in : memref<3xf32>
  %pairs = memref.get_global @pairs : memref<3xcomplex<f32>>
  %bits = memref.alloc() : memref<3xi32>
  %parts = memref.alloc() : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0.0 : f32
    %infinity = memref.load %in[%c0] : memref<3xf32>
    %negative = memref.load %in[%c1] : memref<3xf32>
    %negative_zero = memref.load %in[%c2] : memref<3xf32>
    %nan = arith.mulf %infinity, %zero : f32
    %product = arith.mulf %negative, %zero : f32
    %sum = arith.addf %negative_zero, %zero : f32
    %is_nan = arith.cmpf uno, %nan, %nan : f32
    %0 = arith.extui %is_nan : i1 to i32
    %1 = arith.bitcast %product : f32 to i32
    %2 = arith.bitcast %sum : f32 to i32
    %words = vector.from_elements %0, %1, %2 : vector<3xi32>
    vector.store %words, %bits[%c0] : memref<3xi32>, vector<3xi32>

    %a = memref.load %pairs[%c0] : memref<3xcomplex<f32>>
    %b = memref.load %pairs[%c1] : memref<3xcomplex<f32>>
    %c = memref.load %pairs[%c2] : memref<3xcomplex<f32>>
    %quotient = complex.div %a, %b : complex<f32>
    %tanh = complex.tanh %c : complex<f32>
    %3 = complex.re %quotient : complex<f32>
    %4 = complex.im %quotient : complex<f32>
    %5 = complex.re %tanh : complex<f32>
    %6 = complex.im %tanh : complex<f32>
    %floats = vector.from_elements %3, %4, %5, %6 : vector<4xf32>
    vector.store %floats, %parts[%c0] : memref<4xf32>, vector<4xf32>
    gpu.terminator
  }
  %words = vector.load %bits[%c0] : memref<3xi32>, vector<3xi32>
  vector.print %words : vector<3xi32>
  %floats = vector.load %parts[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %floats : vector<4xf32>
  return
}
