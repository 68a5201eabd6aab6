// Data layouts pass through, and do not keep a module from compiling.
// RUN: spirel opt %s "--gpu-kernel-outlining=data-layout-str=#dlti.dl_spec<index=32:i32>" | FileCheck %s
// RUN: spirel opt %s "--gpu-kernel-outlining=data-layout-str=#dlti.dl_spec<index=32:i32>" | spirel compile | spirv-val -

// CHECK: module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">
// CHECK: gpu.module @host_kernel attributes {dlti.dl_spec = #dlti.dl_spec<index=32:i32>}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {
  func.func @host() {
    %one = arith.constant 1 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
               threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
      gpu.terminator
    }
    return
  }
}
