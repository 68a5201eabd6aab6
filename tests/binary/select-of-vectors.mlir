// `--canonicalize` chooses between vectors by one condition, which SPIR-V allows only from 1.4 on.
// RUN: spirel opt %s --no-implicit-module --canonicalize -o %t
// RUN: spirel translate %t --serialize-spirv | spirv-val --target-env spv1.0 -
// RUN: spirel translate %t --serialize-spirv | spirel translate --deserialize-spirv | FileCheck %s
// RUN: spirel opt %t --spirv-update-vce | FileCheck %s --check-prefix=VERSION

// CHECK: %[[ALL:.*]] = spirv.CompositeConstruct %arg0, %arg0 : (i1, i1) -> vector<2xi1>
// CHECK: spirv.Select %[[ALL]], %arg2, %arg3 : vector<2xi1>, vector<2xf32>
// VERSION: requires #spirv.vce<v1.0,
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Linkage], []>, #spirv.resource_limits<>>
} {
  spirv.func @choose(%c: i1, %p: !spirv.ptr<vector<2xf32>, Function>, %a: vector<2xf32>, %b: vector<2xf32>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.Store "Function" %p, %a : vector<2xf32>
      spirv.Branch ^end
    ^no:
      spirv.Store "Function" %p, %b : vector<2xf32>
      spirv.Branch ^end
    ^end:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
