// The ops that have a syntax of their own, in custom form and by way of the generic form.
// RUN: spirel opt %s --mlir-print-local-scope | FileCheck %s
// RUN: spirel opt %s --mlir-print-op-generic | spirel opt --mlir-print-local-scope | FileCheck %s

// CHECK: memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 16 : i64}
// CHECK: memref.global @scratch : memref<4xf32> = uninitialized
memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 16 : i64}
memref.global @scratch : memref<4xf32> = uninitialized

// CHECK-LABEL: func.func @scalars
// CHECK: %c-3_i128 = arith.constant -3 : i128
// CHECK: arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK: arith.divsi %arg0, %arg0 exact : i32
// CHECK: arith.truncf %arg1 toward_zero fastmath<nnan,ninf> : f32 to f16
// CHECK: arith.select %arg3, %arg2, %arg2 : vector<2xi1>, vector<2xf32>
// CHECK: %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
// CHECK: math.clampf %arg1 to [%arg1, %arg1] : f32
// CHECK: %sin, %cos = math.sincos %arg1 : f32
// CHECK: index.cmp ult(%arg4, %arg4)
// CHECK: %cst = complex.constant [1.500000e+00 : f32, 2.000000e+00 : f32] : complex<f32>
// CHECK: complex.powi %cst, %arg0 : complex<f32>, i32
// CHECK: ub.poison : vector<3xi8>
// CHECK: %f = constant @branches : (i32, i1) -> ()
// CHECK: call_indirect %f(%arg0, %5) : (i32, i1) -> ()
func.func @scalars(%i: i32, %x: f32, %v: vector<2xf32>, %m: vector<2xi1>, %n: index) {
  %wide = arith.constant -3 : i128
  %0 = arith.addi %i, %i overflow<nsw, nuw> : i32
  %1 = arith.divsi %i, %i exact : i32
  %2 = arith.truncf %x toward_zero fastmath<nnan,ninf> : f32 to f16
  %3 = arith.select %m, %v, %v : vector<2xi1>, vector<2xf32>
  %4:2 = arith.addui_extended %i, %i : i32, i1
  %5 = math.clampf %x to [%x, %x] : f32
  %6:2 = math.sincos %x : f32
  %7 = index.cmp ult(%n, %n)
  %8 = complex.constant [1.5 : f32, 2.0 : f32] : complex<f32>
  %9 = complex.powi %8, %i : complex<f32>, i32
  %10 = ub.poison : vector<3xi8>
  %11 = func.constant @branches : (i32, i1) -> ()
  func.call_indirect %11(%i, %7) : (i32, i1) -> ()
  return
}

// CHECK-LABEL: func.func @branches
// CHECK: cf.cond_br %arg1 weights([9, 1]), ^bb1, ^bb2(%arg0 : i32)
// CHECK: cf.switch %arg0 : i32, [
// CHECK: default: ^bb1,
// CHECK: 4: ^bb2(%arg0 : i32),
// CHECK: 7: ^bb1
// CHECK: ]
func.func @branches(%i: i32, %c: i1) {
  cf.cond_br %c weights([9, 1]), ^pick, ^done(%i : i32)
^pick:
  cf.switch %i : i32, [default: ^pick, 4: ^done(%i : i32), 7: ^pick]
^done(%last: i32):
  return
}

// CHECK-LABEL: func.func @loops
// CHECK: scf.for unsigned %arg4 = %arg1 to %arg1 step %arg1 iter_args(%arg5 = %arg2) -> (f32) : i32 {
// CHECK: scf.while (%arg4 = %arg1) : (i32) -> f32 {
// CHECK: scf.condition(%arg3) %arg2 : f32
// CHECK: } do {
// CHECK: scf.index_switch %arg0 -> i32
// CHECK: case 2 {
// CHECK: default {
// CHECK: scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) init (%arg2) -> f32 {
// CHECK: scf.reduce(%arg2 : f32) {
// CHECK: scf.reduce.return %arg6 : f32
// CHECK: scf.forall (%arg4, %arg5) in (%arg0, 8) {
// CHECK: } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
// CHECK: scf.forall (%arg4) = (1) to (%arg0) step (2) {
// CHECK: scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) {
// CHECK: scf.reduce
// CHECK: } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
// CHECK: scf.execute_region -> i32 no_inline {
func.func @loops(%n: index, %i: i32, %x: f32, %c: i1) {
  %0 = scf.for unsigned %k = %i to %i step %i iter_args(%sum = %x) -> f32 : i32 {
    scf.yield %sum : f32
  }
  %1 = scf.while (%a = %i) : (i32) -> f32 {
    scf.condition(%c) %x : f32
  } do {
  ^bb0(%b: f32):
    scf.yield %i : i32
  }
  %2 = scf.index_switch %n -> i32 case 2 { scf.yield %i : i32 } default { scf.yield %i : i32 }
  %3 = scf.parallel (%p) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %b : f32
    }
  }
  scf.forall (%p, %q) in (%n, 8) {} {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  scf.forall (%p) = (1) to (%n) step (2) {}
  scf.parallel (%p) = (%n) to (%n) step (%n) {
  } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
  %4 = scf.execute_region -> i32 no_inline { scf.yield %i : i32 }
  return
}

// CHECK-LABEL: func.func @affine
// CHECK: affine.for %arg2 = max affine_map<()[s0] -> (0, s0 - 4)>()[%arg0] to %arg0 step 2 {
// CHECK: affine.if affine_set<(d0)[s0] : (-d0 + s0 >= 0)>(%arg2)[%arg0] {
// CHECK: affine.vector_load %arg1[%arg2 mod 8, symbol(%arg0) + 1] : memref<8x?xf32>, vector<2xf32>
// CHECK: } else {
// CHECK: affine.prefetch %arg1[0, %arg2], write, locality<2>, data : memref<8x?xf32>
// CHECK: affine.parallel (%arg2, %arg3) = (0, max(%arg0, 2)) to (8, symbol(%arg0)) step (1, 4) reduce ("addf") -> (f32) {
// CHECK: affine.load %arg1[%arg2, %arg3] : memref<8x?xf32>
// CHECK: affine.yield %3 : f32
// CHECK: affine.delinearize_index %arg0 into (%arg0, 4) : index, index, index
// CHECK: affine.linearize_index disjoint [%1#0, %1#1] by (2, 4) : index
func.func @affine(%n: index, %m: memref<8x?xf32>) {
  affine.for %i = max affine_map<()[s] -> (0, s - 4)>()[%n] to %n step 2 {
    affine.if affine_set<(d)[s] : (s - d >= 0)>(%i)[%n] {
      %0 = affine.vector_load %m[%i mod 8, symbol(%n) + 1] : memref<8x?xf32>, vector<2xf32>
    } else {
      affine.prefetch %m[0, %i], write, locality<2>, data : memref<8x?xf32>
    }
  }
  %1 = affine.parallel (%i, %j) = (0, max(%n, 2)) to (8, symbol(%n)) step (1, 4) reduce ("addf") -> f32 {
    %2 = affine.load %m[%i, %j] : memref<8x?xf32>
    affine.yield %2 : f32
  }
  %3:3 = affine.delinearize_index %n into (%n, 4) : index, index, index
  %4 = affine.linearize_index disjoint [%3#0, %3#1] by (2, 4) : index
  return
}

// CHECK-LABEL: func.func @views
// CHECK: %subview = memref.subview %arg0[%arg1, 2] [1, 2] [1, 2] : memref<4x6xf32> to memref<2xf32, strided<[2], offset: ?>>
// CHECK: %expand_shape = memref.expand_shape %arg0 {{\[\[}}0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
// CHECK: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
// CHECK: %view = memref.view %arg2[%arg1][%arg1] : memref<64xi8> to memref<?xi32>
// CHECK: %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %view : memref<?xi32> -> memref<i32>, index, index, index
// CHECK: memref.generic_atomic_rmw %view[%arg1] : memref<?xi32> {
// CHECK: memref.atomic_yield %arg3 : i32
// CHECK: memref.alloca_scope -> (i32) {
// CHECK: memref.alloca_scope.return %0 : i32
func.func @views(%m: memref<4x6xf32>, %n: index, %bytes: memref<64xi8>) {
  %0 = memref.subview %m[%n, 2] [1, 2] [1, 2] : memref<4x6xf32> to memref<2xf32, strided<[2], offset: ?>>
  %1 = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
  %2 = memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  %3 = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?xi32>
  %4:4 = memref.extract_strided_metadata %3 : memref<?xi32> -> memref<i32>, index, index, index
  %5 = memref.generic_atomic_rmw %3[%n] : memref<?xi32> {
  ^bb0(%old: i32):
    memref.atomic_yield %old : i32
  }
  %6 = memref.alloca_scope -> i32 { memref.alloca_scope.return %5 : i32 }
  return
}

// CHECK-LABEL: func.func @vectors
// CHECK: vector.transfer_read %arg3[%arg4, %arg4], %arg5, %arg2 {permutation_map = affine_map<(d0, d1) -> (d0)>} : memref<?x?xf32>, vector<4xf32>
// CHECK: vector.transfer_write %arg0, %arg3[%arg4, %arg4] {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32>
// CHECK: vector.mask %arg2 { vector.reduction <maxnumf>, %arg0 : vector<4xf32> into f32 } : vector<4xi1> -> f32
// CHECK: vector.outerproduct %arg0, %arg5, %arg0 {kind = #vector.kind<add>} : vector<4xf32>, f32
// CHECK: vector.transpose %arg1, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
// CHECK: vector.to_elements %arg0 : vector<4xf32>
// CHECK: vector.print %arg5 : f32 punctuation <comma>
// CHECK: vector.print str "done"
func.func @vectors(%v: vector<4xf32>, %s: vector<2x[4]xf32>, %mask: vector<4xi1>, %m: memref<?x?xf32>, %n: index, %x: f32) {
  %0 = vector.transfer_read %m[%n, %n], %x, %mask {permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<4xf32>
  vector.transfer_write %v, %m[%n, %n] {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32>
  %1 = vector.mask %mask { vector.reduction <maxnumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %2 = vector.outerproduct %v, %x, %v : vector<4xf32>, f32
  %3 = vector.transpose %s, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %4:4 = vector.to_elements %v : vector<4xf32>
  vector.print %x : f32 punctuation <comma>
  vector.print str "done"
  return
}

// CHECK: gpu.module @device [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
// CHECK: gpu.func @kernel(%arg0: f32) workgroup(%arg1 : memref<8xf32, #gpu.address_space<workgroup>>) private(%arg2 : memref<1xf32>) kernel {
// CHECK: %thread_id_y = gpu.thread_id y upper_bound 64
// CHECK: gpu.all_reduce add %arg0 uniform {
// CHECK: } : (f32) -> f32
// CHECK: gpu.subgroup_reduce mul %arg0 cluster(size = 4, stride = 2) : (f32) -> f32
// CHECK: gpu.subgroup_mma_constant_matrix %arg0 : !gpu.mma_matrix<8x8xf32, "COp">
// CHECK: gpu.printf "%f\0A", %arg0 : f32
// CHECK-LABEL: func.func @host
// CHECK: gpu.wait async
// CHECK: %memref, %asyncToken = gpu.alloc async [%0] host_shared (%arg0) : memref<?xf32>
// CHECK: gpu.launch_func [%asyncToken] @device::@kernel blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) : i32 args(%arg2 : f32)
// CHECK: gpu.launch clusters(%arg15, %arg16, %arg17) in (%arg18 = %arg0, %arg19 = %arg0, %arg20 = %arg0) blocks(%arg3, %arg4, %arg5) in (%arg9 = %arg0, %arg10 = %arg0, %arg11 = %arg0) threads(%arg6, %arg7, %arg8) in (%arg12 = %arg0, %arg13 = %arg0, %arg14 = %arg0) dynamic_shared_memory_size %arg1 function(@named) {
module attributes {gpu.container_module} {
  gpu.module @device [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] {
    gpu.func @kernel(%x: f32) workgroup(%tile: memref<8xf32, #gpu.address_space<workgroup>>) private(%own: memref<1xf32>) kernel {
      %0 = gpu.thread_id y upper_bound 64
      %1 = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %2 = gpu.subgroup_reduce mul %x cluster(size = 4, stride = 2) : (f32) -> f32
      %3 = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<8x8xf32, "COp">
      gpu.printf "%f\n", %x : f32
      gpu.return
    }
  }
  func.func @host(%n: index, %i: i32, %x: f32) {
    %0 = gpu.wait async
    %1:2 = gpu.alloc async [%0] host_shared (%n) : memref<?xf32>
    gpu.launch_func [%1#1] @device::@kernel blocks in (%i, %i, %i) threads in (%i, %i, %i) : i32 args(%x : f32)
    gpu.launch clusters(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) blocks(%g, %h, %j) in (%k = %n, %l = %n, %o = %n)
        threads(%p, %q, %r) in (%s = %n, %t = %n, %u = %n) dynamic_shared_memory_size %i function(@named) {
      gpu.terminator
    }
    return
  }
}
