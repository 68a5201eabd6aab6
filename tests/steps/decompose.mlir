// Only structured ops, slices, loops and ops on memrefs are left.
// RUN: spirel opt %s --spirel-decompose | FileCheck %s

// CHECK-NOT: ml_program
// CHECK: memref.global "private" @state : memref<2xf32> = dense<1.000000e+00>
// CHECK-NOT: ml_program
ml_program.global private mutable @unused(dense<0> : tensor<i64>) : tensor<i64>
ml_program.global private mutable @never_stored(dense<3.0> : tensor<2xf32>) : tensor<2xf32>
ml_program.global private mutable @state(dense<1.0> : tensor<2xf32>) : tensor<2xf32>

// CHECK-LABEL: func @globals
// CHECK: %[[VALUE:.*]] = arith.constant dense<3.000000e+00>
// CHECK: %[[BUFFER:.*]] = memref.get_global @state
// CHECK: bufferization.materialize_in_destination %[[VALUE]] in writable %[[BUFFER]]
func.func @globals() {
  %value = ml_program.global_load @never_stored : tensor<2xf32>
  ml_program.global_store @state = %value : tensor<2xf32>
  return
}

// CHECK-LABEL: func @softmax
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: arith.maximumf {{.*}} : f32
// CHECK: math.exp {{.*}} : f32
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: arith.addf {{.*}} : f32
// CHECK: arith.divf {{.*}} : f32
// CHECK: arith.truncf {{.*}} : f32 to f16
func.func @softmax(%x: tensor<?x8xf16>) -> tensor<?x8xf16> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x8xf16>) outs(%x : tensor<?x8xf16>) -> tensor<?x8xf16>
  return %y : tensor<?x8xf16>
}

// Each column has a thread, which puts its slice back where it took it from.
// CHECK-LABEL: func @scatter
// CHECK: scf.forall (%[[COLUMN:.*]]) in (5) shared_outs(%[[SHARED:.*]] = %arg0)
// CHECK: tensor.extract_slice %[[SHARED]][0, %[[COLUMN]]] [4, 1] [1, 1]
// CHECK: %[[UPDATED:.*]] = scf.for
// CHECK: tensor.parallel_insert_slice %[[UPDATED]] into %[[SHARED]][0, %[[COLUMN]]] [4, 1] [1, 1]
func.func @scatter(%x: tensor<4x5xf32>, %rows: tensor<2x5xf32>, %at: tensor<2x1xi64>) -> tensor<4x5xf32> {
  %y = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
    ins(%rows, %at : tensor<2x5xf32>, tensor<2x1xi64>) outs(%x : tensor<4x5xf32>) {
  ^bb0(%update: f32, %old: f32):
    tm_tensor.yield %update : f32
  } -> tensor<4x5xf32>
  return %y : tensor<4x5xf32>
}

// A thousand elements take ten passes.
// CHECK-LABEL: func @sort
// CHECK: %[[PASSES:.*]] = arith.constant 10 : index
// CHECK: scf.for {{.*}} to %[[PASSES]]
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel"]
// CHECK: scf.while
func.func @sort(%x: tensor<1000xi32>) -> tensor<1000xi32> {
  %y = tm_tensor.sort dimension(0) outs(%x : tensor<1000xi32>) {
  ^bb0(%a: i32, %b: i32):
    %is_first = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %is_first : i1
  } -> tensor<1000xi32>
  return %y : tensor<1000xi32>
}

// CHECK-LABEL: gpu.func @kernel
// CHECK-NEXT: arith.constant 0.000000e+00 : f32
// CHECK-NEXT: ub.poison : vector<2xf32>
gpu.module @kernels {
  gpu.func @kernel() kernel {
    %undefined = llvm.mlir.undef : f32
    %poison = llvm.mlir.poison : vector<2xf32>
    gpu.return
  }
}
