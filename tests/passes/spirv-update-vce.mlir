// Built-ins and narrow storage count, a byte that is only stored needs no Int8, and the
// interface follows the version.
// RUN: spirel opt %s --no-implicit-module --spirv-update-vce -o %t.mlir
// RUN: spirel opt %t.mlir | FileCheck %s
// RUN: spirel translate --no-implicit-module --serialize-spirv %t.mlir -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv

// CHECK: requires #spirv.vce<v1.3, [GroupNonUniform, StorageBuffer8BitAccess, Shader, Matrix], [SPV_KHR_8bit_storage, SPV_KHR_storage_buffer_storage_class]>
// CHECK: spirv.EntryPoint "GLCompute" @main, @lane{{$}}
spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Float64, GroupNonUniform, StorageBuffer8BitAccess], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @lane built_in("SubgroupLocalInvocationId") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @byte bind(0, 0) : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>
  spirv.func @helper() "None" {
    %zero = spirv.Constant 0 : i32
    %lane = spirv.mlir.addressof @lane : !spirv.ptr<i32, Input>
    %byte = spirv.mlir.addressof @byte : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>
    %slot = spirv.AccessChain %byte[%zero] : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>, i32 -> !spirv.ptr<i8, StorageBuffer>
    %0 = spirv.Load "Input" %lane : i32
    %1 = spirv.SConvert %0 : i32 to i8
    spirv.Store "StorageBuffer" %slot, %1 : i8
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.FunctionCall @helper() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @byte
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
