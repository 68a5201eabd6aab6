// What CSE and the removal of dead ops may do follows from each op's effects.
// RUN: spirel opt %s --cse | FileCheck %s

// On tensors an op gives a new value, so an unused one is dead.
// CHECK-LABEL: @unused_tensors
// CHECK-NEXT: return
func.func @unused_tensors(%a: tensor<4x4xf32>, %v: vector<4xf32>, %i: index) {
  %product = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  %updated = vector.transfer_write %v, %a[%i, %i] : vector<4xf32>, tensor<4x4xf32>
  return
}

// CHECK-LABEL: @written_buffers
// CHECK-NEXT: linalg.matmul
// CHECK-NEXT: vector.transfer_write
func.func @written_buffers(%a: memref<4x4xf32>, %b: memref<4x4xf32>, %v: vector<4xf32>, %i: index) {
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%b : memref<4x4xf32>)
  vector.transfer_write %v, %a[%i, %i] : vector<4xf32>, memref<4x4xf32>
  return
}

// CHECK-LABEL: @effect_in_the_body
// CHECK-NEXT: linalg.map
// CHECK: cf.assert
func.func @effect_in_the_body(%flags: tensor<4xi1>) {
  %checked = linalg.map ins(%flags : tensor<4xi1>) outs(%flags : tensor<4xi1>) (%flag: i1, %old: i1) {
    cf.assert %flag, "a flag is off"
    linalg.yield %flag : i1
  }
  return
}

// CHECK-LABEL: @loads_around_ops
// CHECK-NEXT: %[[FIRST:.*]] = memref.load
// CHECK-NEXT: linalg.fill {{.*}} tensor<4xf32>
// CHECK-NEXT: linalg.fill {{.*}} memref<4xf32>
// CHECK-NEXT: %[[LAST:.*]] = memref.load
// CHECK-NEXT: return %[[FIRST]], %[[FIRST]], %[[LAST]]
func.func @loads_around_ops(%m: memref<4xf32>, %t: tensor<4xf32>, %x: f32, %i: index) -> (f32, f32, f32, tensor<4xf32>) {
  %first = memref.load %m[%i] : memref<4xf32>
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %second = memref.load %m[%i] : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  %last = memref.load %m[%i] : memref<4xf32>
  return %first, %second, %last, %filled : f32, f32, f32, tensor<4xf32>
}

// Fewer lanes may be active in the branch, so the same shuffle gives another value there.
// CHECK-LABEL: @convergent
// CHECK-NEXT: gpu.shuffle
// CHECK-NEXT: scf.if
// CHECK-NEXT: gpu.shuffle
func.func @convergent(%x: f32, %n: i32, %c: i1) -> f32 {
  %outer, %valid = gpu.shuffle xor %x, %n, %n : f32
  %chosen = scf.if %c -> f32 {
    %inner, %also_valid = gpu.shuffle xor %x, %n, %n : f32
    scf.yield %inner : f32
  } else {
    scf.yield %outer : f32
  }
  return %chosen : f32
}
