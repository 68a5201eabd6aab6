// The passes compute `log1p`, `expm1`, `powf` and `round` as `compile` does.
// REQUIRES: vulkan
// RUN: spirel opt %s --convert-gpu-to-spirv | FileCheck %s --check-prefix=IR
// RUN: spirel opt %s --convert-gpu-to-spirv | sed -n '/^  spirv.module/,/^  }/p' | spirel compile - -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirel run %s --device 0 | FileCheck %s

// IR: spirv.func @functions
// IR-NOT: arith.
// IR-NOT: math.
// IR: spirv.GL.Log
// IR: spirv.GL.Exp
// IR: spirv.GL.Pow
// IR: spirv.Return

// `1 + 1e-10` is 1 in `f32`, and the float just below a half rounds to 0.
// CHECK: ( 1e-10, 1e-10, -8, 0 )
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @functions(%data: memref<4xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %three = arith.constant 3.0 : f32
      %in = vector.load %data[%c0] : memref<4xf32>, vector<4xf32>
      %x:4 = vector.to_elements %in : vector<4xf32>
      %log = math.log1p %x#0 : f32
      %exp = math.expm1 %x#1 : f32
      %cube = math.powf %x#2, %three : f32
      %whole = math.round %x#3 : f32
      %out = vector.from_elements %log, %exp, %cube, %whole : vector<4xf32>
      vector.store %out, %data[%c0] : memref<4xf32>, vector<4xf32>
      gpu.return
    }
  }

  memref.global @data : memref<4xf32> = dense<[1.0e-10, 1.0e-10, -2.0, 0x3EFFFFFF]>
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %data = memref.get_global @data : memref<4xf32>
    gpu.launch_func @kernels::@functions blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%data : memref<4xf32>)
    %all = vector.load %data[%c0] : memref<4xf32>, vector<4xf32>
    vector.print %all : vector<4xf32>
    return
  }
}
