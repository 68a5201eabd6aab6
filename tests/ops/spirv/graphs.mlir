// Arm's graphs. MLIR 22 cannot read the generic form that it prints of one.
// UNSUPPORTED: mlir-bytecode, mlir-reads-generic

spirv.module Logical Vulkan requires #spirv.vce<v1.6, [Shader, VulkanMemoryModel, TensorsARM, GraphARM], [SPV_ARM_tensors, SPV_ARM_graph]> {
  spirv.GlobalVariable @input bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<2x3xi32>, UniformConstant>
  spirv.GlobalVariable @same bind(0, 1) : !spirv.ptr<!spirv.arm.tensor<2x3xi32>, UniformConstant>
  spirv.GlobalVariable @weights bind(0, 2) : !spirv.ptr<!spirv.arm.tensor<2x3xi32>, UniformConstant>
  spirv.ARM.GraphEntryPoint @main, @input, @same, @weights

  spirv.ARM.Graph @main(%arg0: !spirv.arm.tensor<2x3xi32>) -> (!spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32>) attributes {entry_point = true} {
    %0 = spirv.ARM.GraphConstant {graph_constant_id = 7 : i32} : !spirv.arm.tensor<2x3xi32>
    spirv.ARM.GraphOutputs %arg0, %0 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32>
  }
}
