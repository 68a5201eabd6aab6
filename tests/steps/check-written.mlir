// Vulkan wants to know which memory an order is for, and has no sequential consistency.
// RUN: spirel compile %s --emit mlir | FileCheck %s
// RUN: spirel compile %s | spirv-val --target-env vulkan1.3 -

// CHECK: spirv.AtomicIAdd <Workgroup> <AcquireRelease|WorkgroupMemory>
// CHECK: spirv.AtomicIAdd <Workgroup> <None>
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory|ImageMemory>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @count : !spirv.ptr<i32, Workgroup>
  spirv.func @main() "None" {
    %count = spirv.mlir.addressof @count : !spirv.ptr<i32, Workgroup>
    %one = spirv.Constant 1 : i32
    %0 = spirv.AtomicIAdd <Workgroup> <AcquireRelease> %count, %one : !spirv.ptr<i32, Workgroup>
    %1 = spirv.AtomicIAdd <Workgroup> <WorkgroupMemory> %count, %one : !spirv.ptr<i32, Workgroup>
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <SequentiallyConsistent>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}
