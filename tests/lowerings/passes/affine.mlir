// The ops that `--lower-affine` gives.
// RUN: spirel opt %s --lower-affine | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: func @apply(
  // CHECK-DAG: %[[SCALED:.*]] = arith.muli %arg0, %c3
  // CHECK-DAG: arith.addi %[[SCALED]], %arg1
  gpu.func @apply(%a: index, %b: index, %out: memref<index>) kernel {
    %r = affine.apply affine_map<(i)[s] -> (i * 3 + s)>(%a)[%b]
    memref.store %r, %out[] : memref<index>
    gpu.return
  }

  // CHECK-LABEL: func @min(
  // CHECK: arith.minsi %arg0, %arg1
  gpu.func @min(%a: index, %b: index, %out: memref<index>) kernel {
    %r = affine.min affine_map<(i, j) -> (i, j)>(%a, %b)
    memref.store %r, %out[] : memref<index>
    gpu.return
  }

  // CHECK-LABEL: func @max(
  // CHECK: arith.maxsi %arg0, %arg1
  gpu.func @max(%a: index, %b: index, %out: memref<index>) kernel {
    %r = affine.max affine_map<(i, j) -> (i, j)>(%a, %b)
    memref.store %r, %out[] : memref<index>
    gpu.return
  }

  // CHECK-LABEL: func @load(
  // CHECK: memref.load %arg0[%c2{{.*}}, %c3{{.*}}]
  gpu.func @load(%in: memref<8x8xf32>, %out: memref<f32>) kernel {
    %r = affine.load %in[2, 3] : memref<8x8xf32>
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @store(
  // CHECK: memref.store %arg0, %arg1[%c2{{.*}}, %c3{{.*}}]
  gpu.func @store(%a: f32, %out: memref<8x8xf32>) kernel {
    affine.store %a, %out[2, 3] : memref<8x8xf32>
    gpu.return
  }

  // CHECK-LABEL: func @vector_load(
  // CHECK: vector.load %arg0[%c2{{.*}}, %c3{{.*}}]
  gpu.func @vector_load(%in: memref<8x8xf32>, %out: memref<vector<2xf32>>) kernel {
    %r = affine.vector_load %in[2, 3] : memref<8x8xf32>, vector<2xf32>
    memref.store %r, %out[] : memref<vector<2xf32>>
    gpu.return
  }

  // CHECK-LABEL: func @vector_store(
  // CHECK: vector.store %arg0, %arg1[%c2{{.*}}, %c3{{.*}}]
  gpu.func @vector_store(%a: vector<2xf32>, %out: memref<8x8xf32>) kernel {
    affine.vector_store %a, %out[2, 3] : memref<8x8xf32>, vector<2xf32>
    gpu.return
  }

  // CHECK-LABEL: func @prefetch(
  // CHECK: memref.prefetch %arg0[%c2{{.*}}, %c3{{.*}}], read, locality<1>, data
  gpu.func @prefetch(%in: memref<8x8xf32>) kernel {
    affine.prefetch %in[2, 3], read, locality<1>, data : memref<8x8xf32>
    gpu.return
  }

  // CHECK-LABEL: func @for(
  // CHECK-DAG: scf.for %{{.*}} = %c0{{.*}} to %arg1 step %c2{{.*}} iter_args(%{{.*}} = %arg0)
  // CHECK-DAG: scf.yield
  gpu.func @for(%a: f32, %n: index, %out: memref<f32>) kernel {
    %r = affine.for %i = 0 to %n step 2 iter_args(%x = %a) -> f32 {
      %square = arith.mulf %x, %x : f32
      affine.yield %square : f32
    }
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: func @if(
  // CHECK-DAG: %[[INSIDE:.*]] = arith.cmpi sge
  // CHECK-DAG: scf.if %[[INSIDE]]
  gpu.func @if(%a: f32, %n: index, %out: memref<64xf32>) kernel {
    affine.if affine_set<(i) : (i - 5 >= 0)>(%n) {
      affine.store %a, %out[0] : memref<64xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: func @parallel(
  // CHECK-DAG: scf.parallel
  // CHECK-DAG: scf.reduce
  // CHECK-DAG: arith.addf
  gpu.func @parallel(%in: memref<64xf32>, %out: memref<f32>) kernel {
    %r = affine.parallel (%i) = (0) to (64) reduce ("addf") -> f32 {
      %x = affine.load %in[%i] : memref<64xf32>
      affine.yield %x : f32
    }
    memref.store %r, %out[] : memref<f32>
    gpu.return
  }
}
