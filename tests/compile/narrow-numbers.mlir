// Odd integer widths, bf16 and complex numbers, none of which the target has.
// REQUIRES: vulkan
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel run %s --check | FileCheck %s

// In 5 bits, 13 + 13 is -6; its half is -3, read as unsigned 29; and it has no leading zero.
// CHECK: [-6, -3, 29, 0]
// 1 + 2^-8 lies halfway between two bf16s. The square of 1 + 2i is -3 + 4i, of length 5.
// CHECK: [1, -3, 4, 5]
memref.global "private" @ints : memref<4xi32> = dense<[13, 2, 0, 0]>
memref.global "private" @floats : memref<4xf32> = dense<[1.0, 2.0, 0.00390625, 0.0]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %ints = memref.get_global @ints : memref<4xi32>
  %floats = memref.get_global @floats : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %v = vector.load %ints[%c0] : memref<4xi32>, vector<2xi32>
    %small = arith.trunci %v : vector<2xi32> to vector<2xi5>
    %x = vector.extract %small[0] : i5 from vector<2xi5>
    %two = vector.extract %small[1] : i5 from vector<2xi5>
    %sum = arith.addi %x, %x : i5
    %half = arith.divsi %sum, %two : i5
    %zeros = math.ctlz %sum : i5
    %r0 = arith.extsi %sum : i5 to i32
    %r1 = arith.extsi %half : i5 to i32
    %r2 = arith.extui %half : i5 to i32
    %r3 = arith.extui %zeros : i5 to i32
    %r = vector.from_elements %r0, %r1, %r2, %r3 : vector<4xi32>
    vector.store %r, %ints[%c0] : memref<4xi32>, vector<4xi32>

    %one = memref.load %floats[%c0] : memref<4xf32>
    %im = memref.load %floats[%c1] : memref<4xf32>
    %tiny = memref.load %floats[%c2] : memref<4xf32>
    %a = arith.truncf %one : f32 to bf16
    %b = arith.truncf %tiny : f32 to bf16
    %tie = arith.addf %a, %b : bf16
    %f0 = arith.extf %tie : bf16 to f32
    %z = complex.create %one, %im : complex<f32>
    %square = complex.mul %z, %z : complex<f32>
    %f1 = complex.re %square : complex<f32>
    %f2 = complex.im %square : complex<f32>
    %f3 = complex.abs %square : complex<f32>
    %f = vector.from_elements %f0, %f1, %f2, %f3 : vector<4xf32>
    vector.store %f, %floats[%c0] : memref<4xf32>, vector<4xf32>
    gpu.terminator
  }
  %any_ints = memref.cast %ints : memref<4xi32> to memref<*xi32>
  %any_floats = memref.cast %floats : memref<4xf32> to memref<*xf32>
  call @printMemrefI32(%any_ints) : (memref<*xi32>) -> ()
  call @printMemrefF32(%any_floats) : (memref<*xf32>) -> ()
  return
}
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefF32(memref<*xf32>)
