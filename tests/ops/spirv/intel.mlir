// Intel's extensions.

spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, Addresses, Linkage, Int16, SplitBarrierINTEL, Bfloat16ConversionINTEL, TensorFloat32RoundingINTEL, SubgroupBufferBlockIOINTEL], [SPV_INTEL_split_barrier, SPV_INTEL_bfloat16_conversion, SPV_INTEL_tensor_float32_conversion, SPV_INTEL_subgroups]> {
  spirv.func @barrier() "None" {
    spirv.INTEL.ControlBarrierArrive <Subgroup> <Workgroup> <Release|WorkgroupMemory>
    spirv.INTEL.ControlBarrierWait <Subgroup> <Workgroup> <Acquire|WorkgroupMemory>
    spirv.Return
  }

  spirv.func @floats(%arg0: f32) "None" {
    %0 = spirv.INTEL.ConvertFToBF16 %arg0 : f32 to i16
    %1 = spirv.INTEL.ConvertBF16ToF %0 : i16 to f32
    %2 = spirv.INTEL.RoundFToTF32 %arg0 : f32 to f32
    spirv.Return
  }

  spirv.func @blocks(%arg0: !spirv.ptr<i32, CrossWorkgroup>) "None" {
    %0 = spirv.INTEL.SubgroupBlockRead %arg0 : !spirv.ptr<i32, CrossWorkgroup> -> vector<2xi32>
    spirv.Return
  }
}
