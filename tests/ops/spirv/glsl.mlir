// The extended instructions of `GLSL.std.450`.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  spirv.func @floats(%arg0: f32, %arg1: f32, %arg2: f32, %arg3: i32) "None" {
    %0 = spirv.GL.Acos %arg0 : f32
    %1 = spirv.GL.Acosh %arg0 : f32
    %2 = spirv.GL.Asin %arg0 : f32
    %3 = spirv.GL.Asinh %arg0 : f32
    %4 = spirv.GL.Atan %arg0 : f32
    %5 = spirv.GL.Atanh %arg0 : f32
    %6 = spirv.GL.Ceil %arg0 : f32
    %7 = spirv.GL.Cos %arg0 : f32
    %8 = spirv.GL.Cosh %arg0 : f32
    %9 = spirv.GL.Exp %arg0 : f32
    %10 = spirv.GL.Exp2 %arg0 : f32
    %11 = spirv.GL.FAbs %arg0 : f32
    %12 = spirv.GL.FSign %arg0 : f32
    %13 = spirv.GL.Floor %arg0 : f32
    %14 = spirv.GL.Fract %arg0 : f32
    %15 = spirv.GL.InverseSqrt %arg0 : f32
    %16 = spirv.GL.Log %arg0 : f32
    %17 = spirv.GL.Log2 %arg0 : f32
    %18 = spirv.GL.Round %arg0 : f32
    %19 = spirv.GL.RoundEven %arg0 : f32
    %20 = spirv.GL.Sin %arg0 : f32
    %21 = spirv.GL.Sinh %arg0 : f32
    %22 = spirv.GL.Sqrt %arg0 : f32
    %23 = spirv.GL.Tan %arg0 : f32
    %24 = spirv.GL.Tanh %arg0 : f32
    %25 = spirv.GL.FMax %arg0, %arg1 : f32
    %26 = spirv.GL.FMin %arg0, %arg1 : f32
    %27 = spirv.GL.Pow %arg0, %arg1 : f32
    %28 = spirv.GL.FClamp %arg0, %arg1, %arg2 : f32
    %29 = spirv.GL.Fma %arg0, %arg1, %arg2 : f32
    %30 = spirv.GL.FMix %arg0 : f32, %arg1 : f32, %arg2 : f32 -> f32
    %31 = spirv.GL.Ldexp %arg0 : f32, %arg3 : i32 -> f32
    %32 = spirv.GL.FrexpStruct %arg0 : f32 -> !spirv.struct<(f32, i32)>
    spirv.Return
  }

  spirv.func @integers(%arg0: i32, %arg1: i32, %arg2: i32) "None" {
    %0 = spirv.GL.SAbs %arg0 : i32
    %1 = spirv.GL.SSign %arg0 : i32
    %2 = spirv.GL.FindILsb %arg0 : i32
    %3 = spirv.GL.FindSMsb %arg0 : i32
    %4 = spirv.GL.FindUMsb %arg0 : i32
    %5 = spirv.GL.SMax %arg0, %arg1 : i32
    %6 = spirv.GL.SMin %arg0, %arg1 : i32
    %7 = spirv.GL.UMax %arg0, %arg1 : i32
    %8 = spirv.GL.UMin %arg0, %arg1 : i32
    %9 = spirv.GL.SClamp %arg0, %arg1, %arg2 : i32
    %10 = spirv.GL.UClamp %arg0, %arg1, %arg2 : i32
    spirv.Return
  }

  spirv.func @geometry(%arg0: vector<3xf32>, %arg1: vector<3xf32>) "None" {
    %0 = spirv.GL.Cross %arg0, %arg1 : vector<3xf32>
    %1 = spirv.GL.Reflect %arg0, %arg1 : vector<3xf32>
    %2 = spirv.GL.Normalize %arg0 : vector<3xf32>
    %3 = spirv.GL.Length %arg0 : vector<3xf32> -> f32
    %4 = spirv.GL.Distance %arg0, %arg1 : vector<3xf32>, vector<3xf32> -> f32
    spirv.Return
  }

  spirv.func @packing(%arg0: i32, %arg1: vector<2xf32>, %arg2: vector<4xf32>) "None" {
    %0 = spirv.GL.PackHalf2x16 %arg1 : vector<2xf32> -> i32
    %1 = spirv.GL.PackSnorm4x8 %arg2 : vector<4xf32> -> i32
    %2 = spirv.GL.UnpackHalf2x16 %arg0 : i32 -> vector<2xf32>
    %3 = spirv.GL.UnpackSnorm4x8 %arg0 : i32 -> vector<4xf32>
    spirv.Return
  }
}
