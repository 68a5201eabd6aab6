// Arithmetic on integers and floats.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage, Int8, DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked], []> {
  spirv.func @integers(%arg0: i32, %arg1: i32, %arg2: vector<4xi32>) "None" {
    %0 = spirv.IAdd %arg0, %arg1 : i32
    %1 = spirv.ISub %arg0, %arg1 : i32
    %2 = spirv.IMul %arg0, %arg1 : i32
    %3 = spirv.SDiv %arg0, %arg1 : i32
    %4 = spirv.UDiv %arg0, %arg1 : i32
    %5 = spirv.SMod %arg0, %arg1 : i32
    %6 = spirv.SRem %arg0, %arg1 : i32
    %7 = spirv.UMod %arg0, %arg1 : i32
    %8 = spirv.SNegate %arg0 : i32
    %9 = spirv.IAdd %arg2, %arg2 : vector<4xi32>
    %10 = spirv.IAdd %arg0, %arg1 {no_signed_wrap} : i32
    %11 = spirv.IAddCarry %arg0, %arg1 : !spirv.struct<(i32, i32)>
    %12 = spirv.ISubBorrow %arg0, %arg1 : !spirv.struct<(i32, i32)>
    %13 = spirv.SMulExtended %arg0, %arg1 : !spirv.struct<(i32, i32)>
    %14 = spirv.UMulExtended %arg0, %arg1 : !spirv.struct<(i32, i32)>
    spirv.Return
  }

  spirv.func @floats(%arg0: f32, %arg1: f32, %arg2: vector<4xf32>, %arg3: vector<4xf32>) "None" {
    %0 = spirv.FAdd %arg0, %arg1 : f32
    %1 = spirv.FSub %arg0, %arg1 : f32
    %2 = spirv.FMul %arg0, %arg1 : f32
    %3 = spirv.FDiv %arg0, %arg1 : f32
    %4 = spirv.FMod %arg0, %arg1 : f32
    %5 = spirv.FRem %arg0, %arg1 : f32
    %6 = spirv.FNegate %arg0 : f32
    %7 = spirv.FMul %arg0, %arg1 {no_contraction} : f32
    %8 = spirv.Dot %arg2, %arg3 : vector<4xf32> -> f32
    %9 = spirv.VectorTimesScalar %arg2, %arg0 : (vector<4xf32>, f32) -> vector<4xf32>
    spirv.Return
  }

  spirv.func @integer_dots(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: vector<4xi8>, %arg4: vector<4xi8>) "None" {
    %0 = spirv.SDot %arg3, %arg4 : vector<4xi8> -> i32
    %1 = spirv.UDot %arg3, %arg4 : vector<4xi8> -> i32
    %2 = spirv.SUDot %arg3, %arg4 : vector<4xi8> -> i32
    %3 = spirv.SDot %arg0, %arg1, <PackedVectorFormat4x8Bit> : i32 -> i32
    %4 = spirv.UDot %arg0, %arg1, <PackedVectorFormat4x8Bit> : i32 -> i32
    %5 = spirv.SUDot %arg0, %arg1, <PackedVectorFormat4x8Bit> : i32 -> i32
    %6 = spirv.SDotAccSat %arg3, %arg4, %arg2 : vector<4xi8> -> i32
    %7 = spirv.UDotAccSat %arg3, %arg4, %arg2 : vector<4xi8> -> i32
    %8 = spirv.SUDotAccSat %arg3, %arg4, %arg2 : vector<4xi8> -> i32
    %9 = spirv.SDotAccSat %arg0, %arg1, %arg2, <PackedVectorFormat4x8Bit> : i32 -> i32
    %10 = spirv.UDotAccSat %arg0, %arg1, %arg2, <PackedVectorFormat4x8Bit> : i32 -> i32
    %11 = spirv.SUDotAccSat %arg0, %arg1, %arg2, <PackedVectorFormat4x8Bit> : i32 -> i32
    spirv.Return
  }
}
