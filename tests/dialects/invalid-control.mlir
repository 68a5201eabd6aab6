// Broken rules of arithmetic, control flow and kernels.
// RUN: spirel opt %s --split-input-file --verify-diagnostics

func.func @f(%x: i32) {
  // expected-error @+1 {{must cast i32 to a wider type, not to i16}}
  %0 = arith.extsi %x : i32 to i16
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{needs index on one side}}
  %0 = arith.index_cast %x : i32 to i64
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{one of the same width}}
  %0 = arith.bitcast %x : f32 to i64
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{gives only signless integers}}
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @f(%z: complex<f32>) {
  // expected-error @+1 {{a scalar of the same width}}
  %0 = complex.bitcast %z : complex<f32> to i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{needs (i32) as its arguments, not ()}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  // expected-error @+1 {{has results, so it needs an `else`}}
  %0 = scf.if %c -> i32 { scf.yield %x : i32 }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has the case 1 twice}}
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @+1 {{needs input 0 of its map or set to be a dimension}}
  scf.for %i = %n to %n step %n { %0 = affine.load %m[%i] : memref<4xf32> }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs `max` before it}}
  affine.for %i = affine_map<() -> (0, 1)>() to 4 {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has 3 indices, but 1 sizes in its basis}}
  %0:3 = affine.delinearize_index %n into (4) : index, index, index
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{cannot combine f32 by `and`}}
  %0 = gpu.subgroup_reduce and %x : (f32) -> f32
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has the attribute `gpu.container_module`}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs a name for its token}}
  gpu.wait async
  return
}
