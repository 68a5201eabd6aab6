// What the target lacks is an error at the op that needs it.
// RUN: spirel opt %s --split-input-file --verify-diagnostics --spirv-update-vce

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.func @f() "None" {
    // expected-error @+1 {{needs the capability Float64 for the type f64}}
    %0 = spirv.Constant 1.0 : f64
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>} {
  spirv.func @f() "None" {
    // expected-error @+1 {{needs SPIR-V 1.3 or later}}
    %0 = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  // expected-error @+1 {{the extension SPV_KHR_storage_buffer_storage_class}}
  spirv.GlobalVariable @b : !spirv.ptr<f32, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  // expected-error @+1 {{for `SubgroupId`}}
  spirv.GlobalVariable @n built_in("SubgroupId") : !spirv.ptr<i32, Input>
}

// -----

// expected-error @+1 {{needs a `spirv.target_env`}}
spirv.module Logical GLSL450 {}
