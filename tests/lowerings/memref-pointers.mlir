// On OpenCL a memref is a pointer, and a cast of one is an op on that pointer.
// RUN: spirel opt %s --convert-memref-to-spirv | FileCheck %s

#target = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, GenericPointer], []>, #spirv.resource_limits<>>
!global = memref<?xf32, #spirv.storage_class<CrossWorkgroup>>
!generic = memref<?xf32, #spirv.storage_class<Generic>>
!shifted = memref<?xf32, strided<[1], offset: ?>, #spirv.storage_class<CrossWorkgroup>>
module attributes {spirv.target_env = #target} {
  // CHECK-LABEL: func @memory_space_cast(
  // CHECK: spirv.PtrCastToGeneric %{{.*}} : !spirv.ptr<f32, CrossWorkgroup> to !spirv.ptr<f32, Generic>
  func.func @memory_space_cast(%in: !global) -> !generic {
    %r = memref.memory_space_cast %in : !global to !generic
    return %r : !generic
  }

  // CHECK-LABEL: func @reinterpret_cast(
  // CHECK-DAG: %[[BASE:.*]] = builtin.unrealized_conversion_cast %arg0 :
  // CHECK-DAG: %[[OFFSET:.*]] = builtin.unrealized_conversion_cast %arg1 :
  // CHECK: spirv.InBoundsPtrAccessChain %[[BASE]][%[[OFFSET]]]
  func.func @reinterpret_cast(%in: !global, %offset: index, %size: index) -> !shifted {
    %r = memref.reinterpret_cast %in to offset: [%offset], sizes: [%size], strides: [1] : !global to !shifted
    return %r : !shifted
  }

  // CHECK-LABEL: func @address(
  // CHECK: spirv.ConvertPtrToU %{{.*}} : !spirv.ptr<f32, CrossWorkgroup> to i32
  func.func @address(%in: !global) -> index {
    %r = memref.extract_aligned_pointer_as_index %in : !global -> index
    return %r : index
  }
}
