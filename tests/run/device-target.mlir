// A device describes itself as a target, and `run` compiles for that unless another is named.
// REQUIRES: vulkan
// RUN: spirel devices --json 0 | FileCheck %s --check-prefix=JSON
// RUN: not spirel devices --json 999 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: spirel run %s | FileCheck %s
// Of a flag that is given twice, the last counts.
// RUN: spirel run %s --device 999 --device 0 | FileCheck %s
// RUN: not spirel run %s --device 0 --target opencl2.2 2>&1 | FileCheck %s --check-prefix=NAMED

// JSON: "version": 1
// JSON: "api": "vulkan"
// JSON: "Shader"
// JSON: "GroupNonUniform"
// JSON: "workgroup_invocations": {{[0-9]+}}
// JSON: "min_size": {{[0-9]+}}
// JSON: "signed_zero_inf_nan_preserve"
// MISSING: error: there is no Vulkan device 999
// CHECK: 0
// NAMED: error:{{.*}}not Vulkan

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %data = memref.alloc() : memref<1xindex>
  memref.store %c1, %data[%c0] : memref<1xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %subgroup = gpu.subgroup_id : index
    memref.store %subgroup, %data[%c0] : memref<1xindex>
    gpu.terminator
  }
  %found = memref.load %data[%c0] : memref<1xindex>
  vector.print %found : index
  return
}
