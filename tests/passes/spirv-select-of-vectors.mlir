// One condition chooses between vectors only from SPIR-V 1.4 on, so `--canonicalize` repeats it.
// RUN: spirel opt %s --no-implicit-module --canonicalize | FileCheck %s
// RUN: spirel opt %s --no-implicit-module --canonicalize | spirel translate --serialize-spirv | spirv-val --target-env spv1.0 -

// CHECK: %[[ALL:.*]] = spirv.CompositeConstruct %arg0, %arg0 : (i1, i1) -> vector<2xi1>
// CHECK: spirv.Select %[[ALL]], %arg2, %arg3 : vector<2xi1>, vector<2xf32>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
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
