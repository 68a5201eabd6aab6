// A kernel keeps to the target of its own module, and a binary of several to what all theirs have.
// RUN: spirel compile %s --kernel rich::twice --emit mlir | FileCheck %s --check-prefix=RICH
// RUN: spirel compile %s --kernel poor::twice --emit mlir | FileCheck %s --check-prefix=POOR
// RUN: spirel compile %s --emit mlir | FileCheck %s --check-prefix=POOR
// RUN: spirel compile %s --kernel rich::twice -o %t.spv --reflect - | FileCheck %s --check-prefix=NEEDS

// RICH: #spirv.vce<v1.3, [{{.*}}Int64Atomics
// POOR: #spirv.vce<v1.0, [Shader{{(, Matrix)?}}]

// NEEDS: "spirv_version": "1.3"
// NEEDS: "Int64Atomics"
// NEEDS: "vulkan_version": "1.1"
// NEEDS-NEXT: "vulkan_features": [
// NEEDS-NEXT: "shaderBufferInt64Atomics",
// NEEDS-NEXT: "shaderInt64"
// NEEDS-NEXT: ],
// NEEDS-NEXT: "vulkan_extensions": [
// NEEDS-NEXT: "VK_KHR_shader_atomic_int64"

gpu.module @rich attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Int64, Int64Atomics], []>, #spirv.resource_limits<>>} {
  gpu.func @twice(%data: memref<i64>) kernel {
    %x = memref.load %data[] : memref<i64>
    %0 = memref.atomic_rmw addi %x, %data[] : (i64, memref<i64>) -> i64
    gpu.return
  }
}

gpu.module @poor attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.func @twice(%data: memref<i64>) kernel {
    %x = memref.load %data[] : memref<i64>
    %0 = memref.atomic_rmw addi %x, %data[] : (i64, memref<i64>) -> i64
    gpu.return
  }
}
