// A module for OpenCL goes there unasked, compiled ahead too. It takes each kind of parameter.
// REQUIRES: opencl
// RUN: spirel run %s | FileCheck %s
// RUN: spirel compile %s --emit program -o %t
// RUN: spirel run %t | FileCheck %s
// RUN: spirel run %s --device opencl:0 --check | FileCheck %s
// RUN: not spirel run %s --device opencl:99 2>&1 | FileCheck %s --check-prefix=MISSING

// CHECK: 1 -3 1.5 2.5 6 7
// CHECK: 8589934594
// MISSING: there is no OpenCL device 99
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Addresses, Int64, Int64Atomics, Kernel], []>, api=OpenCL, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @show(%flag: i1, %nibble: i4, %half: f16, %brain: bf16, %three: vector<3xi32>, %data: memref<?xi64>) kernel {
      %c0 = arith.constant 0 : index
      %size = memref.dim %data, %c0 : memref<?xi64>
      %last = vector.extract %three[2] : i32 from vector<3xi32>
      %signed = arith.extsi %nibble : i4 to i32
      gpu.printf "%d %d %g %g %d %d\n", %flag, %signed, %half, %brain, %last, %size : i1, i32, f16, bf16, i32, index
      gpu.return
    }
    gpu.func @count(%data: memref<?xi64>) kernel {
      %c0 = arith.constant 0 : index
      %step = arith.constant 0x100000001 : i64
      %old = memref.atomic_rmw addi %step, %data[%c0] : (i64, memref<?xi64>) -> i64
      gpu.return
    }
  }
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c7 = arith.constant 7 : index
    %flag = arith.constant true
    %nibble = arith.constant -3 : i4
    %half = arith.constant 1.5 : f16
    %brain = arith.constant 2.5 : bf16
    %three = arith.constant dense<[4, 5, 6]> : vector<3xi32>
    %zero = arith.constant 0 : i64
    %data = memref.alloc(%c7) : memref<?xi64>
    memref.store %zero, %data[%c0] : memref<?xi64>
    gpu.launch_func @kernels::@show blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
      args(%flag : i1, %nibble : i4, %half : f16, %brain : bf16, %three : vector<3xi32>, %data : memref<?xi64>)
    gpu.launch_func @kernels::@count blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1) args(%data : memref<?xi64>)
    %total = memref.load %data[%c0] : memref<?xi64>
    vector.print %total : i64
    return
  }
}
