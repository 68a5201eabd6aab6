// Selections, switches and loops. MLIR's importer adds a block before each.
// UNSUPPORTED: mlir-translate

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  spirv.func @choose(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 "None" {
    %0 = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.BranchConditional %arg0 [9, 1], ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      spirv.Branch ^bb3(%arg1 : i32)
    ^bb2:  // pred: ^bb0
      spirv.Branch ^bb3(%arg2 : i32)
    ^bb3(%1: i32):  // 2 preds: ^bb1, ^bb2
      spirv.mlir.merge %1 : i32
    }
    spirv.ReturnValue %0 : i32
  }

  spirv.func @switch(%arg0: i32) "None" {
    spirv.mlir.selection {
      spirv.Switch %arg0 : i32, [
        default: ^bb3,
        7: ^bb1,
        9: ^bb2
      ]
    ^bb1:  // pred: ^bb0
      spirv.Unreachable
    ^bb2:  // pred: ^bb0
      spirv.Kill
    ^bb3:  // pred: ^bb0
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @loop(%arg0: i32, %arg1: i32) "None" {
    spirv.mlir.loop control(Unroll) {
      spirv.Branch ^bb1(%arg0 : i32)
    ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb3
      %1 = spirv.SLessThan %0, %arg1 : i32
      spirv.BranchConditional %1, ^bb2, ^bb4
    ^bb2:  // pred: ^bb1
      spirv.Branch ^bb3
    ^bb3:  // pred: ^bb2
      %2 = spirv.IAdd %0, %arg0 : i32
      spirv.Branch ^bb1(%2 : i32)
    ^bb4:  // pred: ^bb1
      spirv.mlir.merge
    }
    spirv.Return
  }
}
