// Broken rules of memrefs and vectors.
// RUN: spirel opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{wrong number of indices: 0 instead of 1}}
  %0 = memref.load %m[] : memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{wrong number of sizes: 0 instead of 1}}
  %0 = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // expected-error @+1 {{gives memref<4xf32, strided<[1], offset: 2>>, not memref<4xf32>}}
  %0 = memref.subview %m[2] [4] [1] : memref<8xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // expected-error @+1 {{reaches element 8 of dimension 0}}
  %0 = memref.subview %m[0] [5] [2] : memref<8xf32> to memref<5xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<2x2xf32, strided<[4, 1]>>) {
  // expected-error @+1 {{joins dimensions that are not contiguous}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{cannot cast memref<4xf32> to memref<5xf32>}}
  %0 = memref.cast %m : memref<4xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%m: memref<i32>, %x: i32) {
  // expected-error @+1 {{cannot apply `arith.addf` to i32}}
  %0 = memref.atomic_rmw addf %x, %m[] : (i32, memref<i32>) -> i32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{has the index 4 for dimension 0, whose size is 4}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{cannot stretch}}
  %0 = vector.broadcast %v : vector<3xf32> to vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{picks entry 4, but its operands have 4}}
  %0 = vector.shuffle %v, %v [4] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index, %v: vector<2xf32>) {
  // expected-error @+1 {{results are distinct dimensions}}
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (0)>} : vector<2xf32>, memref<4x4xf32>
  return
}

// -----

func.func @f(%m: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{cannot mask `arith.negf`}}
  %0 = vector.mask %m { arith.negf %v : vector<2xf32> } : vector<2xi1> -> vector<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{it is now written `vector.broadcast}}
  %0 = vector.splat %x : vector<4xf32>
  return
}
