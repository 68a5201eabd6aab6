// Atomics and barriers.

spirv.module Physical64 OpenCL requires #spirv.vce<v1.2, [Kernel, Addresses, Linkage, AtomicFloat32AddEXT], [SPV_EXT_shader_atomic_float_add]> {
  spirv.func @atomics(%arg0: !spirv.ptr<i32, CrossWorkgroup>, %arg1: i32, %arg2: i32, %arg3: !spirv.ptr<f32, CrossWorkgroup>, %arg4: f32) "None" {
    %0 = spirv.AtomicAnd <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %1 = spirv.AtomicOr <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %2 = spirv.AtomicXor <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %3 = spirv.AtomicIAdd <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %4 = spirv.AtomicISub <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %5 = spirv.AtomicSMax <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %6 = spirv.AtomicSMin <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %7 = spirv.AtomicUMax <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %8 = spirv.AtomicUMin <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %9 = spirv.AtomicExchange <Device> <None> %arg0, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    %10 = spirv.AtomicIIncrement <Workgroup> <Acquire|CrossWorkgroupMemory> %arg0 : !spirv.ptr<i32, CrossWorkgroup>
    %11 = spirv.AtomicIDecrement <Workgroup> <Acquire|CrossWorkgroupMemory> %arg0 : !spirv.ptr<i32, CrossWorkgroup>
    %12 = spirv.AtomicCompareExchange <Device> <AcquireRelease> <Acquire> %arg0, %arg1, %arg2 : !spirv.ptr<i32, CrossWorkgroup>
    %13 = spirv.AtomicCompareExchangeWeak <Device> <AcquireRelease> <Acquire> %arg0, %arg1, %arg2 : !spirv.ptr<i32, CrossWorkgroup>
    %14 = spirv.EXT.AtomicFAdd <Device> <None> %arg3, %arg4 : !spirv.ptr<f32, CrossWorkgroup>
    %15 = spirv.AtomicExchange <Device> <None> %arg3, %arg4 : !spirv.ptr<f32, CrossWorkgroup>
    spirv.Return
  }

  spirv.func @barriers() "None" {
    spirv.ControlBarrier <Subgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.MemoryBarrier <Device>, <Release|CrossWorkgroupMemory>
    spirv.Return
  }
}
