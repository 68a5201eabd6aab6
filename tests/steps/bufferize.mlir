// A tensor is updated in place where it dies, and each buffer is freed after its last use.
// RUN: spirel opt %s --spirel-bufferize | FileCheck %s

// The argument is borrowed, so the first update copies it and the second does not.
// CHECK: func.func @two_updates(%arg0: memref<4xf32>
// CHECK: %[[COPY:.*]] = memref.alloc()
// CHECK-NOT: memref.alloc
// CHECK: memref.store %arg1, %[[COPY]][%arg2]
// CHECK-NEXT: memref.store %arg1, %[[COPY]][%arg3]
// CHECK-NEXT: return %[[COPY]]
func.func @two_updates(%t: tensor<4xf32>, %x: f32, %i: index, %j: index) -> tensor<4xf32> {
  %once = tensor.insert %x into %t[%i] : tensor<4xf32>
  %twice = tensor.insert %x into %once[%j] : tensor<4xf32>
  return %twice : tensor<4xf32>
}

// CHECK: func.func @still_needed
// CHECK: %[[OLD:.*]] = memref.alloc()
// CHECK: %[[NEW:.*]] = memref.alloc()
// CHECK: memref.store %arg0, %[[NEW]][%arg1]
// CHECK-NEXT: memref.load %[[OLD]][%arg1]
// CHECK-NEXT: memref.dealloc %[[OLD]]
// CHECK-NEXT: return %[[NEW]],
func.func @still_needed(%x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %old = tensor.splat %x : tensor<4xf32>
  %new = tensor.insert %x into %old[%i] : tensor<4xf32>
  %y = tensor.extract %old[%i] : tensor<4xf32>
  return %new, %y : tensor<4xf32>, f32
}

// Neither the loop nor the branch carries the tensor, and the slice is updated where it lies.
// CHECK: func.func @carried
// CHECK: %[[ALL:.*]] = memref.alloc()
// CHECK-NOT: memref.alloc
// CHECK: scf.for %{{[a-z0-9]*}} = %c0 to %c4 step %c1 {
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: %[[ROW:.*]] = memref.subview %[[ALL]]
// CHECK-NEXT: memref.store %arg0, %[[ROW]]
// CHECK-NOT: memref.{{alloc|load}}
// CHECK: return %[[ALL]]
func.func @carried(%x: f32, %which: i1) -> tensor<4x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %empty = tensor.empty() : tensor<4x4xf32>
  %all = scf.for %i = %c0 to %c4 step %c1 iter_args(%old = %empty) -> tensor<4x4xf32> {
    %new = scf.if %which -> tensor<4x4xf32> {
      %row = tensor.extract_slice %old[%i, 0] [1, 4] [1, 1] : tensor<4x4xf32> to tensor<4xf32>
      %set = tensor.insert %x into %row[%i] : tensor<4xf32>
      %back = tensor.insert_slice %set into %old[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<4x4xf32>
      scf.yield %back : tensor<4x4xf32>
    } else {
      scf.yield %old : tensor<4x4xf32>
    }
    scf.yield %new : tensor<4x4xf32>
  }
  return %all : tensor<4x4xf32>
}
