// MLIR 22 prints this op without the storage class that its own parser asks for.
// UNSUPPORTED: mlir-bytecode, mlir-custom, mlir-prints-generic

spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, Addresses, Linkage, SubgroupBufferBlockIOINTEL], [SPV_INTEL_subgroups]> {
  spirv.func @write(%arg0: !spirv.ptr<i32, CrossWorkgroup>, %arg1: vector<2xi32>) "None" {
    spirv.INTEL.SubgroupBlockWrite %arg0, %arg1 : vector<2xi32>
    spirv.Return
  }
}
