// More launches than one batch holds, with buffers that are freed before their launches have run,
// copies that stay on the device, and reads by the host in between.
// RUN: spirel run %s --device interpreter | FileCheck %s
// RUN: spirel run %s | FileCheck %s
// RUN: spirel run %s --repeat 1 | FileCheck %s --check-prefixes=CHECK,TIMED

// CHECK: ( 1, 1, 0, 0 )
// CHECK-NEXT: ( 501, 501, 500, 500 )
// CHECK-NEXT: ( 1001, 1001, 1000, 1000 )
// CHECK-NEXT: ( 1200, 1200, 1199, 1199 )
// TIMED-NEXT: increment: {{.*}} ms, the median of 1200 launches

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @increment(%from: memref<4xi32>, %to: memref<2xi32>, %by: i32) kernel {
      %i = gpu.global_id x
      %old = memref.load %from[%i] : memref<4xi32>
      %new = arith.addi %old, %by : i32
      memref.store %new, %to[%i] : memref<2xi32>
      gpu.return
    }
  }

  func.func @show(%data: memref<4xi32>) {
    %c0 = arith.constant 0 : index
    %all = vector.load %data[%c0] : memref<4xi32>, vector<4xi32>
    vector.print %all : vector<4xi32>
    return
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %period = arith.constant 500 : index
    %steps = arith.constant 1200 : index
    %unit = arith.constant 1 : i32
    // The newest pair of counts, and then the pair before it.
    %counts = memref.alloc() : memref<4xi32>
    %newest = memref.subview %counts[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
    %before = memref.subview %counts[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
    scf.for %step = %c0 to %steps step %c1 {
      %next = memref.alloc() : memref<2xi32>
      %saved = memref.alloc() : memref<2xi32>
      gpu.launch_func @kernels::@increment blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%counts : memref<4xi32>, %next : memref<2xi32>, %unit : i32)
      memref.copy %newest, %saved : memref<2xi32, strided<[1]>> to memref<2xi32>
      memref.copy %next, %newest : memref<2xi32> to memref<2xi32, strided<[1]>>
      memref.copy %saved, %before : memref<2xi32> to memref<2xi32, strided<[1], offset: 2>>
      memref.dealloc %next : memref<2xi32>
      memref.dealloc %saved : memref<2xi32>

      %phase = arith.remui %step, %period : index
      %is_due = arith.cmpi eq, %phase, %c0 : index
      scf.if %is_due {
        func.call @show(%counts) : (memref<4xi32>) -> ()
      }
    }
    func.call @show(%counts) : (memref<4xi32>) -> ()
    return
  }
}
