// RUN: spirel opt %s --spirv-attach-target='module=^fast ver=v1.3 caps=Shader,Int8 vendor=AMD' --spirv-entry-point-abi=workgroup-size=32,2 | FileCheck %s
// RUN: not spirel opt %s --spirv-attach-target=caps=Shadr 2>&1 | FileCheck %s --check-prefix=TYPO

// TYPO: did you mean `Shader`?

// CHECK: @fast [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int8], []>, AMD, #spirv.resource_limits<>>]
gpu.module @fast {
  // CHECK: @kernel() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 2, 1]>}
  gpu.func @kernel() kernel { gpu.return }
  // CHECK: @helper() {
  gpu.func @helper() { gpu.return }
}

// CHECK: @not_fast {
gpu.module @not_fast {}
