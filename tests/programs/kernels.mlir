// A program of written kernels: one at two workgroup sizes, one with a helper and a global, and one
// that no host code launches. It runs as text too.
// REQUIRES: vulkan
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel compile %s --emit program -o %t.mlirbc
// RUN: spirel run %t.mlirbc | FileCheck %s
// RUN: spirel opt %t.mlirbc | spirel run - | FileCheck %s
// RUN: spirel opt %t.mlirbc | FileCheck %s --check-prefix=IR
// RUN: spirel run %t.mlirbc --kernel clear --groups 1 --arg 7 --arg zeros --repeat 2 | FileCheck %s --check-prefix=ALONE
// RUN: not spirel run %t.mlirbc --workgroup-size 3 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: spirel compile %s --emit program --workgroup-size 1 | spirel run - | FileCheck %s --check-prefix=ONE

// CHECK: ( 12, 22, 31, 41 )
// ONE: ( 12, 0, 0, 0 )
// ALONE: clear: {{.*}} ms, the median of 2 launches
// SIZE: error: cannot load @count: it was not compiled for the workgroup size [3, 1, 1]
// IR: spirel.program = {requires = #spirv.vce<{{.*}}Shader{{.*}}, version = 1 : i64}
// IR-NOT: gpu.module
// IR: gpu.binary @kernels

module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global "private" constant @tens : memref<4xi32> = dense<[10, 20, 30, 40]>
    func.func @add(%data: memref<4xi32>, %i: index, %x: i32) {
      %old = memref.load %data[%i] : memref<4xi32>
      %new = arith.addi %old, %x : i32
      memref.store %new, %data[%i] : memref<4xi32>
      return
    }
    gpu.func @count(%data: memref<4xi32>) kernel {
      %i = gpu.thread_id x
      %one = arith.constant 1 : i32
      func.call @add(%data, %i, %one) : (memref<4xi32>, index, i32) -> ()
      gpu.return
    }
    gpu.func @add_tens(%data: memref<4xi32>) kernel {
      %i = gpu.thread_id x
      %tens = memref.get_global @tens : memref<4xi32>
      %x = memref.load %tens[%i] : memref<4xi32>
      func.call @add(%data, %i, %x) : (memref<4xi32>, index, i32) -> ()
      gpu.return
    }
    gpu.func @clear(%x: i32, %data: memref<4xi32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      %i = gpu.thread_id x
      memref.store %x, %data[%i] : memref<4xi32>
      gpu.return
    }
  }

  memref.global "private" @data : memref<4xi32> = dense<0>

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %data = memref.get_global @data : memref<4xi32>
    gpu.launch_func @kernels::@count blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1) args(%data : memref<4xi32>)
    gpu.launch_func @kernels::@count blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%data : memref<4xi32>)
    gpu.launch_func @kernels::@add_tens blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%data : memref<4xi32>)
    %numbers = vector.load %data[%c0] : memref<4xi32>, vector<4xi32>
    vector.print %numbers : vector<4xi32>
    return
  }
}
