// The ops that stand for instructions which MLIR has no op for.
// UNSUPPORTED: mlir-bytecode, mlir-custom, mlir-reads-generic, mlir-prints-generic, mlir-translate

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  spirv.SpecConstant @n spec_id(0) = 4 : i32
  spirv.declare @twice = SpecConstantOp("IMul", @n, 2 : i32) : i32
  spirv.GlobalVariable @table : !spirv.ptr<!spirv.type<Array(f32, @twice)>, Private>

  spirv.func @derivative(%arg0: f32, %arg1: !spirv.ptr<f32, Function>) "None" {
    %0 = spirv.op Fwidth(%arg0) {relaxed_precision} : (f32) -> f32
    %1 = spirv.op "GLSL.std.450" Modf(%arg0, %arg1) : (f32, !spirv.ptr<f32, Function>) -> f32
    spirv.exit TerminateInvocation()
  }

  spirv.func @decorated_phi(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 "None" {
    %0 = spirv.mlir.selection -> i32 {
      spirv.BranchConditional %arg0, ^bb1, ^bb2
    ^bb1:  // pred: ^bb0
      spirv.Branch ^bb3(%arg1 : i32)
    ^bb2:  // pred: ^bb0
      spirv.Branch ^bb3(%arg2 : i32)
    ^bb3(%2: i32):  // 2 preds: ^bb1, ^bb2
      spirv.mlir.merge %2 : i32
    }
    %1 = spirv.alias %0 {relaxed_precision} : i32 to i32
    spirv.ReturnValue %1 : i32
  }
}
