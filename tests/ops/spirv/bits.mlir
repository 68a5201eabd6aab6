// Ops on the bits of integers.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage, Int16], []> {
  spirv.func @bits(%arg0: i32, %arg1: i32, %arg2: i16, %arg3: i16) "None" {
    %0 = spirv.BitwiseAnd %arg0, %arg1 : i32
    %1 = spirv.BitwiseOr %arg0, %arg1 : i32
    %2 = spirv.BitwiseXor %arg0, %arg1 : i32
    %3 = spirv.Not %arg0 : i32
    %4 = spirv.BitCount %arg0 : i32
    %5 = spirv.BitReverse %arg0 : i32
    %6 = spirv.ShiftLeftLogical %arg0, %arg2 : i32, i16
    %7 = spirv.ShiftRightLogical %arg0, %arg2 : i32, i16
    %8 = spirv.ShiftRightArithmetic %arg0, %arg2 : i32, i16
    %9 = spirv.BitFieldSExtract %arg0, %arg2, %arg3 : i32, i16, i16
    %10 = spirv.BitFieldUExtract %arg0, %arg2, %arg3 : i32, i16, i16
    %11 = spirv.BitFieldInsert %arg0, %arg1, %arg2, %arg3 : i32, i16, i16
    spirv.Return
  }
}
