// A rule refuses before it builds, so an op that stays has nothing of a replacement around it.
// RUN: spirel opt %s --convert-memref-to-spirv --convert-math-to-spirv --convert-vector-to-spirv | FileCheck %s

// No instruction updates a float in a loop, and an array of floats has no compare-and-swap.
// CHECK-LABEL: @swap
// CHECK-NEXT: memref.atomic_rmw mulf
// CHECK-NEXT: return
!buffer = memref<4x4xf32, #spirv.storage_class<StorageBuffer>>
func.func @swap(%all: !buffer, %i: index, %x: f32) {
  %old = memref.atomic_rmw mulf %x, %all[%i, %i] : (f32, !buffer) -> f32
  return
}

// A packed store is atomic, which private memory cannot be.
// CHECK-LABEL: @packed
// CHECK-NEXT: memref.store
// CHECK-NEXT: return
!bytes = memref<4x4xi8, #spirv.storage_class<Function>>
func.func @packed(%all: !bytes, %i: index, %x: i8) {
  memref.store %x, %all[%i, %i] : !bytes
  return
}

// CHECK-LABEL: @sampled
// CHECK-NEXT: memref.store
// CHECK-NEXT: return
!image = memref<4xf32, #spirv.storage_class<Image>>
func.func @sampled(%image: !image, %i: index, %x: f32) {
  memref.store %x, %image[%i] : !image
  return
}

// The formula for `f64` needs 64-bit integers.
// CHECK-LABEL: @double
// CHECK-NEXT: math.log1p
// CHECK-NEXT: math.sincos
// CHECK-NEXT: return
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Float64], []>, #spirv.resource_limits<>>} {
  func.func @double(%x: f64) {
    %log = math.log1p %x : f64
    %sin, %cos = math.sincos %x : f64
    return
  }
}
