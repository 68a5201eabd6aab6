// Kernels may hold signed and unsigned integers, and cast them to signless ones and back.
// RUN: spirel compile %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel compile %s -O0 -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel compile %s --target vulkan1.0 --kernel bytes -o %t.spv
// RUN: spirv-val --target-env vulkan1.0 %t.spv
// RUN: spirel compile %s --target opencl1.2 -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirel run %s --check | FileCheck %s
// RUN: spirel run %s -O0 --check | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @bytes(%pixels: memref<8xui8>, %shorts: memref<8xsi16>, %words: memref<8xui32>) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %all = vector.load %pixels[%c0] : memref<8xui8>, vector<8xui8>
      %bytes = builtin.unrealized_conversion_cast %all : vector<8xui8> to vector<8xi8>
      %signed = arith.extsi %bytes : vector<8xi8> to vector<8xi16>
      %typed = builtin.unrealized_conversion_cast %signed : vector<8xi16> to vector<8xsi16>
      vector.store %typed, %shorts[%c0] : memref<8xsi16>, vector<8xsi16>

      %four = vector.load %pixels[%c0] : memref<8xui8>, vector<4xui8>
      %first = builtin.unrealized_conversion_cast %four : vector<4xui8> to vector<4xi8>
      %wide = arith.extui %first : vector<4xi8> to vector<4xi32>
      %unsigned = builtin.unrealized_conversion_cast %wide : vector<4xi32> to vector<4xui32>
      vector.store %unsigned, %words[%c0] : memref<8xui32>, vector<4xui32>

      %pixel = memref.load %pixels[%c0] : memref<8xui8>
      %byte = builtin.unrealized_conversion_cast %pixel : ui8 to i8
      %away:2 = builtin.unrealized_conversion_cast %byte : i8 to tuple<>, f32
      %back = builtin.unrealized_conversion_cast %away#0, %away#1 : tuple<>, f32 to i8
      %twice = arith.addi %back, %back : i8
      %doubled = builtin.unrealized_conversion_cast %twice : i8 to ui8
      memref.store %doubled, %pixels[%c0] : memref<8xui8>
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %pixels = memref.alloc() : memref<8xui8>
    %shorts = memref.alloc() : memref<8xsi16>
    %words = memref.alloc() : memref<8xui32>
    %values = arith.constant dense<[200, 130, 3, 255, 0, 1, 128, 127]> : vector<8xui8>
    vector.store %values, %pixels[%c0] : memref<8xui8>, vector<8xui8>
    gpu.launch_func @kernels::@bytes blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%pixels : memref<8xui8>, %shorts : memref<8xsi16>, %words : memref<8xui32>)
    // CHECK: ( -56, -126, 3, -1, 0, 1, -128, 127 )
    %signed = vector.load %shorts[%c0] : memref<8xsi16>, vector<8xsi16>
    vector.print %signed : vector<8xsi16>
    // CHECK-NEXT: ( 200, 130, 3, 255 )
    %unsigned = vector.load %words[%c0] : memref<8xui32>, vector<4xui32>
    vector.print %unsigned : vector<4xui32>
    // CHECK-NEXT: ( 144, 130 )
    %doubled = vector.load %pixels[%c0] : memref<8xui8>, vector<2xui8>
    vector.print %doubled : vector<2xui8>
    return
  }
}
