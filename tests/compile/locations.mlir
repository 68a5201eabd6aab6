// A front end's locations reach errors, and with -g the binary.
// RUN: spirel compile %s --kernel fine -g -o %t.spv
// RUN: spirv-val --target-env vulkan1.3 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s
// RUN: spirel compile %s --kernel fine | spirv-dis - | FileCheck %s --check-prefix=PLAIN
// RUN: not spirel compile %s --kernel faulty 2>&1 | FileCheck %s --check-prefix=ERROR

// CHECK-DAG: %[[OWN:[0-9]+]] = OpString "{{.*}}locations.mlir"
// CHECK-DAG: %[[MODEL:[0-9]+]] = OpString "model.py"
// PLAIN-NOT: {{OpLine|OpString}}

gpu.module @kernels {
  gpu.func @fine(%data: memref<4xf32>) kernel {
    %i = gpu.block_id x
    // CHECK: OpLine %[[OWN]] [[@LINE+1]] 10
    %x = memref.load %data[%i] : memref<4xf32>
    // CHECK: OpLine %[[MODEL]] 41 9
    // CHECK-NEXT: %square = OpFMul
    %y = arith.mulf %x, %x : f32 loc("square"("model.py":41:9))
    memref.store %y, %data[%i] : memref<4xf32>
    gpu.return
  }

  func.func private @elsewhere()

  gpu.func @faulty() kernel {
    // ERROR: locations.mlir:[[@LINE+3]]:5: error:
    // ERROR: layers.py:7:3: note: it comes from here, in `forward`
    // ERROR-NEXT: model.py:77:5: note: called from here
    func.call @elsewhere() : () -> () loc(callsite("forward"("layers.py":7:3) at "model.py":77:5))
    gpu.return
  }
}
