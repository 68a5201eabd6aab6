// Broken rules of ops on whole tensors, and the dialects that stay out.
// RUN: spirel opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<2x2xf32>, %t: tensor<2x2xf32>) {
  // expected-error @+1 {{takes tensors or memrefs, but not both}}
  linalg.add ins(%t, %t : tensor<2x2xf32>, tensor<2x2xf32>) outs(%m : memref<2x2xf32>)
  return
}

// -----

func.func @f(%m: memref<2xf16>, %x: f32) {
  // expected-error @+1 {{needs f16 as its value, not f32}}
  linalg.fill ins(%x : f32) outs(%m : memref<2xf16>)
  return
}

// -----

func.func @f(%m: memref<2xi1>) {
  // expected-error @+1 {{linalg has no `sub` of i1}}
  linalg.sub ins(%m, %m : memref<2xi1>, memref<2xi1>) outs(%m : memref<2xi1>)
  return
}

// -----

func.func @f(%m: memref<1x4x1xf32>, %k: memref<2xf32>) {
  // expected-error @+1 {{needs 1 numbers of i64 as `strides`}}
  linalg.pooling_nwc_sum {strides = dense<1> : tensor<2xi64>}
    ins(%m, %k : memref<1x4x1xf32>, memref<2xf32>) outs(%m : memref<1x4x1xf32>)
  return
}

// -----

func.func @f(%m: memref<1x4x1xf32>, %k: memref<2xf32>) {
  // expected-error @+1 {{do not fit dimension 1 of its operand 0}}
  linalg.pooling_nwc_sum ins(%m, %k : memref<1x4x1xf32>, memref<2xf32>) outs(%m : memref<1x4x1xf32>)
  return
}

// -----

func.func @f(%m: memref<2x2xf32>, %v: memref<2xf32>) {
  // expected-error @+1 {{may only transpose its input 0}}
  linalg.matmul
    indexing_maps = [affine_map<(m, n, k) -> (m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%v, %m : memref<2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  return
}

// -----

func.func @f(%v: memref<2xf32>) {
  // expected-error @+1 {{needs a loop that its output lacks}}
  linalg.contract indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]
    ins(%v, %v : memref<2xf32>, memref<2xf32>) outs(%v : memref<2xf32>)
  return
}

// -----

func.func @f(%v: memref<2xf32>) {
  // expected-error @+1 {{names dimension 1, but the rank is 1}}
  linalg.softmax dimension(1) ins(%v : memref<2xf32>) outs(%v : memref<2xf32>)
  return
}

// -----

func.func @f(%t: tensor<5xf32>, %p: tensor<3x2xf32>) {
  // expected-error @+1 {{needs a `padding_value`}}
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<5xf32> -> tensor<3x2xf32>
  return
}

// -----

func.func @f(%t: tensor<5xf32>, %p: tensor<4x2xf32>) {
  // expected-error @+1 {{needs 3 as dimension 0 of its packed tensor, not 4}}
  %0 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %t : tensor<4x2xf32> -> tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{makes dimension 0 6 long, but its result has 7}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<3xf32>, tensor<3xf32>) -> tensor<7xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>, %s: tensor<1xindex>) {
  // expected-error @+1 {{cannot make 4 elements of 3}}
  %0 = tensor.reshape %t(%s) : (tensor<3xf32>, tensor<1xindex>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<3x4xf32>, %at: tensor<2x1xi32>) {
  // expected-error @+1 {{needs tensor<2x1x4xf32> for its slices}}
  %0 = tensor.gather %t[%at] gather_dims([0]) : (tensor<3x4xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{must keep the width of an element}}
  %0 = tensor.bitcast %t : tensor<3xf32> to tensor<3xi16>
  return
}

// -----

func.func @f(%t: tensor<3xf32>, %m: memref<3xf32>) {
  // expected-error @+1 {{must call a memref `writable`}}
  bufferization.materialize_in_destination %t in %m : (tensor<3xf32>, memref<3xf32>) -> ()
  return
}

// -----

func.func @f(%q: memref<2x4xf32>, %k: memref<3x5xf32>) {
  // expected-error @+1 {{needs the shape of tensor<3x4xf32> for its key}}
  tm_tensor.attention ins(%q, %k, %k : memref<2x4xf32>, memref<3x5xf32>, memref<3x5xf32>) outs(%q : memref<2x4xf32>)
  return
}

// -----

func.func @f(%x: memref<3x3xf32>, %u: memref<2xf32>, %at: memref<2x1xi32>) {
  // expected-error @+1 {{neither indices nor updates along dimension 1}}
  tm_tensor.scatter unique_indices(true) ins(%u, %at : memref<2xf32>, memref<2x1xi32>) outs(%x : memref<3x3xf32>) {
  ^bb0(%update: f32, %old: f32):
    tm_tensor.yield %update : f32
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{which is no `ml_program.global` here}}
  %0 = ml_program.global_load @missing : f32
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{--tosa-to-linalg-pipeline}}
  %0 = tosa.abs %t : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{--stablehlo-legalize-to-linalg}}
  %0 = "stablehlo.abs"(%t) : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{spirel has only `llvm.mlir.undef`, `llvm.mlir.poison`}}
  %0 = llvm.add %x, %x : i32
  return
}

// -----

ml_program.global private @one(1 : i32) : i32
func.func @f(%x: i32) {
  // expected-error @+1 {{cannot change a global that is not mutable}}
  ml_program.global_store @one = %x : i32
  return
}

// -----

// expected-error @+1 {{--torch-backend-to-linalg-on-tensors-backend-pipeline}}
func.func private @f(!torch.vtensor<[2],f32>)

// -----

// expected-error @+1 {{--async-to-async-runtime}}
func.func private @f(!async.token)
