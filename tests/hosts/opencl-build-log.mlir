// What the driver says of a kernel that it cannot build reaches the user.
// REQUIRES: opencl
// RUN: not spirel run %s --groups 1 2>&1 | FileCheck %s

// CHECK: cannot build it
// CHECK: defined_nowhere
spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Addresses, Kernel, Linkage], []> {
  spirv.func @defined_nowhere() "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "defined_nowhere", linkage_type = <Import>>
  }
  spirv.func @caller() "None" {
    spirv.FunctionCall @defined_nowhere() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @caller
}
