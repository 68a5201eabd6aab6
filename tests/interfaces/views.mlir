// Any view that rearranges indices folds into any access.
// RUN: spirel opt %s --fold-memref-alias-ops --mlir-print-local-scope | FileCheck %s
// RUN: spirel opt %s --affine-fold-memref-alias-ops --mlir-print-local-scope | FileCheck %s --check-prefix=AFFINE

!columns = memref<6x4xf32, strided<[1, 6]>>

// Three dimensions tell a permutation from its inverse.
// CHECK-LABEL: @load_through_a_transpose
// CHECK-NEXT: memref.load %arg0[%arg3, %arg1, %arg2]
func.func @load_through_a_transpose(%m: memref<2x3x4xf32>, %i: index, %j: index, %k: index) -> f32 {
  %t = memref.transpose %m (a, b, c) -> (b, c, a) : memref<2x3x4xf32> to memref<3x4x2xf32, strided<[4, 1, 12]>>
  %x = memref.load %t[%i, %j, %k] : memref<3x4x2xf32, strided<[4, 1, 12]>>
  return %x : f32
}

// CHECK-LABEL: @transfer_through_a_transpose
// CHECK-NEXT: vector.transfer_read %arg0[%arg2, %arg1], %arg3 {permutation_map = affine_map<(d0, d1) -> (d1, d0)>}
func.func @transfer_through_a_transpose(%m: memref<4x6xf32>, %i: index, %j: index, %pad: f32) -> vector<3x2xf32> {
  %t = memref.transpose %m (a, b) -> (b, a) : memref<4x6xf32> to !columns
  %v = vector.transfer_read %t[%i, %j], %pad : !columns, vector<3x2xf32>
  return %v : vector<3x2xf32>
}

// A mask is in the order of the memref's dimensions, so it would have to be transposed too.
// CHECK-LABEL: @masked_transfers_stay
// CHECK-COUNT-2: vector.transfer_read %transpose[
func.func @masked_transfers_stay(%m: memref<4x6xf32>, %i: index, %pad: f32, %mask: vector<2x2xi1>) -> (vector<2x2xf32>, vector<2x2xf32>) {
  %t = memref.transpose %m (a, b) -> (b, a) : memref<4x6xf32> to !columns
  %own = vector.transfer_read %t[%i, %i], %pad, %mask : !columns, vector<2x2xf32>
  %outer = vector.mask %mask { vector.transfer_read %t[%i, %i], %pad : !columns, vector<2x2xf32> } : vector<2x2xi1> -> vector<2x2xf32>
  return %own, %outer : vector<2x2xf32>, vector<2x2xf32>
}

// A row lies along the same dimension of the source, but a box of two rows does not.
// CHECK-LABEL: @vectors_through_a_transpose
// CHECK: vector.load %arg0[%arg2, %arg1, %arg3] : {{.*}}, vector<4xf32>
// CHECK: vector.load %transpose[{{.*}}, vector<2x4xf32>
func.func @vectors_through_a_transpose(%m: memref<2x3x4xf32>, %i: index, %j: index, %k: index) -> (vector<4xf32>, vector<2x4xf32>) {
  %t = memref.transpose %m (a, b, c) -> (b, a, c) : memref<2x3x4xf32> to memref<3x2x4xf32, strided<[4, 12, 1]>>
  %row = vector.load %t[%i, %j, %k] : memref<3x2x4xf32, strided<[4, 12, 1]>>, vector<4xf32>
  %box = vector.load %t[%i, %j, %k] : memref<3x2x4xf32, strided<[4, 12, 1]>>, vector<2x4xf32>
  return %row, %box : vector<4xf32>, vector<2x4xf32>
}

// CHECK-LABEL: @promises_and_tensors_stay
// CHECK: memref.load %assume_align[
// CHECK: vector.transfer_read %extracted_slice[
func.func @promises_and_tensors_stay(%m: memref<4xf32>, %t: tensor<8xf32>, %i: index) -> vector<2xf32> {
  %aligned = memref.assume_alignment %m, 16 : memref<4xf32>
  %x = memref.load %aligned[%i] : memref<4xf32>
  %part = tensor.extract_slice %t[4] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %v = vector.transfer_read %part[%i], %x : tensor<4xf32>, vector<2xf32>
  return %v : vector<2xf32>
}

// AFFINE-LABEL: @affine_through_a_transpose
// AFFINE-NEXT: affine.prefetch %arg0[%arg2, %arg1]
// AFFINE-NEXT: affine.load %arg0[%arg2, %arg1]
func.func @affine_through_a_transpose(%m: memref<4x6xf32>, %i: index, %j: index) -> f32 {
  %t = memref.transpose %m (a, b) -> (b, a) : memref<4x6xf32> to !columns
  affine.prefetch %t[%i, %j], read, locality<3>, data : !columns
  %x = affine.load %t[%i, %j] : !columns
  return %x : f32
}
