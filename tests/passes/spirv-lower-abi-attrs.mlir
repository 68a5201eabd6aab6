// Buffers, scalars, images and push constants become variables, and the result is a valid binary.
// RUN: spirel opt %s --no-implicit-module --spirv-lower-abi-attrs | FileCheck %s --implicit-check-not=Bitcast
// RUN: spirel opt %s --no-implicit-module --spirv-lower-abi-attrs --spirv-update-vce | spirel translate --no-implicit-module --serialize-spirv -o %t.spv
// RUN: spirv-val --target-env vulkan1.2 %t.spv

!rows = !spirv.ptr<!spirv.struct<(f32, !spirv.rtarray<vector<3xf32>>)>, StorageBuffer>
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @k_arg_0 : !spirv.ptr<f32, Private>
  // CHECK: @k_arg_0_1 bind(0, 0) {non_writable} : !spirv.ptr<!spirv.struct<(f32 [0], !spirv.rtarray<vector<3xf32>, stride=16> [16])>, StorageBuffer>
  // CHECK: @k_arg_1 bind(0, 1) : !spirv.ptr<!spirv.struct<(i32 [0])>, Uniform>
  // CHECK: @k_arg_2 bind(1, 0) : !spirv.ptr<!spirv.image<{{.*}}>, UniformConstant>
  // CHECK: @k_arg_3 : !spirv.ptr<!spirv.struct<(i32 [0], f32 [4])>, PushConstant>
  // CHECK: spirv.func @k() "None" {
  spirv.func @k(
      %rows: !rows {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>, spirv.decoration = #spirv.decoration<NonWritable>},
      %row: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>},
      %image: !image {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 0)>},
      %sizes: !spirv.ptr<!spirv.struct<(i32, f32)>, PushConstant>) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
    // CHECK: %[[ROW:.*]] = spirv.Load "Uniform"
    // CHECK: spirv.Load "UniformConstant"
    // CHECK: spirv.AccessChain %k_arg_0_1_addr[%cst1_i32]
    %one = spirv.Constant 1 : i32
    %all = spirv.AccessChain %rows[%one] : !rows, i32 -> !spirv.ptr<!spirv.rtarray<vector<3xf32>>, StorageBuffer>
    // CHECK: [%[[ROW]]] : !spirv.ptr<!spirv.rtarray<vector<3xf32>, stride=16>, StorageBuffer>
    %at = spirv.AccessChain %all[%row] : !spirv.ptr<!spirv.rtarray<vector<3xf32>>, StorageBuffer>, i32 -> !spirv.ptr<vector<3xf32>, StorageBuffer>
    spirv.Return
  }
  // CHECK: spirv.EntryPoint "GLCompute" @k, @k_arg_0_1, @k_arg_1, @k_arg_2, @k_arg_3
  // CHECK: spirv.ExecutionMode @k "LocalSize", 8, 2, 1
}
