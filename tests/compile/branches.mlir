// Unstructured control flow: nested loops, a value that leaves both, a switch and an early return.
// REQUIRES: vulkan
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel run %s --check -O0 | FileCheck %s

// The first product i * j >= n with j <= i, plus 100 for n = 3 and 200 for n = 5. Thread 7 leaves.
// CHECK: [1, 1, 2, 104, 4, 206, 6, -1]
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func private @bonus(%n: i32) -> i32 {
      %none = arith.constant 0 : i32
      %small = arith.constant 100 : i32
      %large = arith.constant 200 : i32
      cf.switch %n : i32, [default: ^done(%none : i32), 3: ^done(%small : i32), 5: ^large]
    ^large:
      return %large : i32
    ^done(%bonus: i32):
      return %bonus : i32
    }
    gpu.func @search(%out: memref<8xi32>) kernel {
      %one = arith.constant 1 : i32
      %seven = arith.constant 7 : i32
      %id = gpu.thread_id x
      %n = arith.index_cast %id : index to i32
      %leaves = arith.cmpi eq, %n, %seven : i32
      cf.cond_br %leaves, ^leave, ^outer(%one : i32)
    ^outer(%i: i32):
      cf.br ^inner(%one : i32)
    ^inner(%j: i32):
      %product = arith.muli %i, %j : i32
      %found = arith.cmpi sge, %product, %n : i32
      cf.cond_br %found, ^store, ^next
    ^next:
      %i1 = arith.addi %i, %one : i32
      %j1 = arith.addi %j, %one : i32
      %more = arith.cmpi slt, %j, %i : i32
      cf.cond_br %more, ^inner(%j1 : i32), ^outer(%i1 : i32)
    ^store:
      %bonus = func.call @bonus(%n) : (i32) -> i32
      %sum = arith.addi %product, %bonus : i32
      memref.store %sum, %out[%id] : memref<8xi32>
      gpu.return
    ^leave:
      gpu.return
    }
  }
  memref.global "private" @out : memref<8xi32> = dense<-1>
  func.func @main() {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %out = memref.get_global @out : memref<8xi32>
    gpu.launch_func @kernels::@search blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%out : memref<8xi32>)
    %any = memref.cast %out : memref<8xi32> to memref<*xi32>
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    return
  }
  func.func private @printMemrefI32(memref<*xi32>)
}
