// RUN: spirel translate --serialize-spirv %s -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s
// RUN: spirel translate --test-spirv-roundtrip-debug %s | FileCheck %s --check-prefix=LINES

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  // Two edges to one block need two predecessors.
  // CHECK: %twice = OpFunction
  // CHECK: OpBranchConditional %{{[0-9]+}} [[MERGE:%[0-9]+]] [[DETOUR:%[0-9]+]]
  // CHECK-NEXT: [[DETOUR]] = OpLabel
  // CHECK-NEXT: OpBranch [[MERGE]]
  // CHECK: OpPhi %uint %a %{{[0-9]+}} %b [[DETOUR]]
  spirv.func @twice(%c: i1, %a: i32 loc("a"), %b: i32 loc("b")) -> i32 "None" {
    %chosen = spirv.mlir.selection -> i32 {
      spirv.BranchConditional %c, ^merge(%a : i32), ^merge(%b : i32)
    ^merge(%value: i32):
      spirv.mlir.merge %value : i32
    }
    spirv.ReturnValue %chosen : i32
  }

  // A selection in a loop's header comes after the loop is declared, and a block that stands
  // before its dominator moves behind it.
  // CHECK: %busy_header = OpFunction
  // CHECK: OpPhi
  // CHECK-NEXT: OpLoopMerge
  // CHECK: OpSelectionMerge
  // CHECK: OpIMul
  // CHECK: OpIAdd
  spirv.func @busy_header(%c: i1, %n: i32) -> i32 "None" {
    %last = spirv.mlir.loop -> i32 {
      spirv.Branch ^header(%n : i32)
    ^header(%i: i32):
      spirv.mlir.selection {
        spirv.BranchConditional %c, ^leave, ^stay
      ^leave:
        spirv.ReturnValue %i : i32
      ^stay:
        spirv.mlir.merge
      }
      spirv.BranchConditional %c, ^first, ^merge
    ^second:
      %sum = spirv.IAdd %square, %i : i32
      spirv.Branch ^continue
    ^first:
      // LINES: spirv.IMul {{.*}} loc("{{.*}}write-flow.mlir":47:17)
      %square = spirv.IMul %i, %i : i32
      spirv.Branch ^second
    ^continue:
      spirv.Branch ^header(%sum : i32)
    ^merge:
      spirv.mlir.merge %i : i32
    }
    spirv.ReturnValue %last : i32
  }
}
