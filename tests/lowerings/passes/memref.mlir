// The ops that `--convert-memref-to-spirv` gives.
// RUN: spirel opt %s --convert-memref-to-spirv | FileCheck %s

!buffer = memref<8xi32, #spirv.storage_class<StorageBuffer>>
!shared = memref<8xi32, #spirv.storage_class<Workgroup>>
!local = memref<8xi32, #spirv.storage_class<Function>>
gpu.module @kernels {
  // CHECK-LABEL: func @load(
  // CHECK-DAG: spirv.AccessChain
  // CHECK-DAG: spirv.Load "StorageBuffer" %{{.*}} : i32
  gpu.func @load(%in: !buffer, %i: index, %out: memref<i32>) kernel {
    %r = memref.load %in[%i] : !buffer
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @store(
  // CHECK-DAG: spirv.AccessChain
  // CHECK-DAG: spirv.Store "StorageBuffer" %{{.*}}, %arg0 : i32
  gpu.func @store(%a: i32, %i: index, %out: !buffer) kernel {
    memref.store %a, %out[%i] : !buffer
    gpu.return
  }

  // CHECK-LABEL: func @atomic_addi(
  // CHECK: spirv.AtomicIAdd <Device> <AcquireRelease> %{{.*}}, %arg0
  gpu.func @atomic_addi(%a: i32, %i: index, %out: !buffer) kernel {
    %old = memref.atomic_rmw addi %a, %out[%i] : (i32, !buffer) -> i32
    gpu.return
  }

  // CHECK-LABEL: func @atomic_andi(
  // CHECK: spirv.AtomicAnd <Device> <AcquireRelease> %{{.*}}, %arg0
  gpu.func @atomic_andi(%a: i32, %i: index, %out: !buffer) kernel {
    %old = memref.atomic_rmw andi %a, %out[%i] : (i32, !buffer) -> i32
    gpu.return
  }

  // CHECK-LABEL: func @atomic_ori(
  // CHECK: spirv.AtomicOr <Device> <AcquireRelease> %{{.*}}, %arg0
  gpu.func @atomic_ori(%a: i32, %i: index, %out: !buffer) kernel {
    %old = memref.atomic_rmw ori %a, %out[%i] : (i32, !buffer) -> i32
    gpu.return
  }

  // CHECK-LABEL: func @atomic_maxs(
  // CHECK: spirv.AtomicSMax <Device> <AcquireRelease> %{{.*}}, %arg0
  gpu.func @atomic_maxs(%a: i32, %i: index, %out: !buffer) kernel {
    %old = memref.atomic_rmw maxs %a, %out[%i] : (i32, !buffer) -> i32
    gpu.return
  }

  // CHECK-LABEL: func @atomic_maxu(
  // CHECK: spirv.AtomicUMax <Device> <AcquireRelease> %{{.*}}, %arg0
  gpu.func @atomic_maxu(%a: i32, %i: index, %out: !buffer) kernel {
    %old = memref.atomic_rmw maxu %a, %out[%i] : (i32, !buffer) -> i32
    gpu.return
  }

  // CHECK-LABEL: func @atomic_mins(
  // CHECK: spirv.AtomicSMin <Device> <AcquireRelease> %{{.*}}, %arg0
  gpu.func @atomic_mins(%a: i32, %i: index, %out: !buffer) kernel {
    %old = memref.atomic_rmw mins %a, %out[%i] : (i32, !buffer) -> i32
    gpu.return
  }

  // CHECK-LABEL: func @atomic_minu(
  // CHECK: spirv.AtomicUMin <Device> <AcquireRelease> %{{.*}}, %arg0
  gpu.func @atomic_minu(%a: i32, %i: index, %out: !buffer) kernel {
    %old = memref.atomic_rmw minu %a, %out[%i] : (i32, !buffer) -> i32
    gpu.return
  }

  // CHECK-LABEL: func @alloc(
  // CHECK-DAG: spirv.mlir.addressof {{.*}} Workgroup>
  // CHECK-DAG: spirv.Store "Workgroup"
  gpu.func @alloc(%a: i32, %i: index, %j: index, %out: memref<i32>) kernel {
    %tile = memref.alloc() : !shared
    memref.store %a, %tile[%i] : !shared
    %r = memref.load %tile[%j] : !shared
    memref.dealloc %tile : !shared
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: func @alloca(
  // CHECK-DAG: spirv.Variable : {{.*}}array<8 x i32{{.*}} Function>
  // CHECK-DAG: spirv.Store "Function"
  gpu.func @alloca(%a: i32, %i: index, %j: index, %out: memref<i32>) kernel {
    %own = memref.alloca() : !local
    memref.store %a, %own[%i] : !local
    %r = memref.load %own[%j] : !local
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }
}
