// A hand-written kernel and its binary take parameter K as argument K.
// REQUIRES: opencl
// RUN: spirel run %s --kernel fill --groups 1 --arg zeros --arg 7 --out-dir %t
// RUN: Values %s %t
// RUN: spirel compile %s -o %t.spv
// RUN: spirel run %t.spv --kernel fill --groups 1 --arg zeros --arg 7 --out-dir %t
// RUN: Values %s %t
// RUN: not spirel run %s --kernel fill --groups 1 --arg zeros 2>&1 | FileCheck %s

// CHECK: fill takes 2 arguments, but was given 1
spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Addresses, Kernel], []> {
  spirv.func @fill(%out: !spirv.ptr<i32, CrossWorkgroup>, %value: i32) "None" {
    // GIVES: 7
    spirv.Store "CrossWorkgroup" %out, %value : i32
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @fill
}
