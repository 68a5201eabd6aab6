// A reshape to sizes from memory, and a reduction whose region has several blocks.
// REQUIRES: vulkan
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel run %s --check | FileCheck %s

// Thread t reads row 1, column t of the 3x4 view, and adds the greatest of those.
// CHECK: [11, 12, 13, 14]
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @main(%in: memref<12xi32>, %shape: memref<2xi32>, %out: memref<4xi32>) kernel {
      %c1 = arith.constant 1 : index
      %t = gpu.thread_id x
      %rows = memref.reshape %in(%shape) : (memref<12xi32>, memref<2xi32>) -> memref<3x?xi32>
      %own = memref.load %rows[%c1, %t] : memref<3x?xi32>
      %most = gpu.all_reduce %own uniform {
      ^entry(%a: i32, %b: i32):
        %less = arith.cmpi slt, %a, %b : i32
        cf.cond_br %less, ^second, ^first
      ^first:
        gpu.yield %a : i32
      ^second:
        gpu.yield %b : i32
      } : (i32) -> i32
      %sum = arith.addi %own, %most : i32
      memref.store %sum, %out[%t] : memref<4xi32>
      gpu.return
    }
  }

  memref.global "private" constant @numbers : memref<12xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]>
  memref.global "private" constant @sizes : memref<2xi32> = dense<[3, 4]>

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %in = memref.get_global @numbers : memref<12xi32>
    %shape = memref.get_global @sizes : memref<2xi32>
    %out = memref.alloc() : memref<4xi32>
    gpu.launch_func @kernels::@main blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1) args(%in : memref<12xi32>, %shape : memref<2xi32>, %out : memref<4xi32>)
    %any = memref.cast %out : memref<4xi32> to memref<*xi32>
    func.call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    return
  }

  func.func private @printMemrefI32(memref<*xi32>)
}
