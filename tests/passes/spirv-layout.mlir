// RUN: spirel opt %s --decorate-spirv-composite-type-layout --split-input-file --verify-diagnostics | FileCheck %s

spirv.module Logical GLSL450 {
  // CHECK: (i8 [0], vector<3xf32> [16], f32 [28], !spirv.array<2 x !spirv.struct<(f64 [0], i16 [8])>, stride=16> [32])
  spirv.GlobalVariable @mixed : !spirv.ptr<!spirv.struct<(i8, vector<3xf32>, f32, !spirv.array<2 x !spirv.struct<(f64, i16)>>)>, StorageBuffer>
  // CHECK: (!spirv.matrix<2 x vector<3xf32>> [0, ColMajor, MatrixStride=16], f32 [32])
  spirv.GlobalVariable @matrix : !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<3xf32>>, f32)>, Uniform>
  // CHECK: (f32, f32)>, Private>
  spirv.GlobalVariable @unseen : !spirv.ptr<!spirv.struct<(f32, f32)>, Private>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{takes over 4 GiB}}
  spirv.GlobalVariable @huge : !spirv.ptr<!spirv.struct<(!spirv.array<4000000000 x f64>)>, StorageBuffer>
}
