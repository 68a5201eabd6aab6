// Composites, vectors and matrices.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  spirv.func @composites(%arg0: f32, %arg1: i32, %arg2: vector<2xf32>, %arg3: vector<3xf32>) "None" {
    %0 = spirv.CompositeConstruct %arg0, %arg2 : (f32, vector<2xf32>) -> vector<3xf32>
    %1 = spirv.CompositeConstruct %arg1, %arg2 : (i32, vector<2xf32>) -> !spirv.struct<(i32, vector<2xf32>)>
    %2 = spirv.CompositeExtract %1[1 : i32, 0 : i32] : !spirv.struct<(i32, vector<2xf32>)>
    %3 = spirv.CompositeInsert %arg0, %1[1 : i32, 0 : i32] : f32 into !spirv.struct<(i32, vector<2xf32>)>
    %4 = spirv.VectorExtractDynamic %arg3[%arg1] : vector<3xf32>, i32
    %5 = spirv.VectorInsertDynamic %arg0, %arg3[%arg1] : vector<3xf32>, i32
    %6 = spirv.VectorShuffle [4 : i32, -1 : i32] %arg3, %arg2 : vector<3xf32>, vector<2xf32> -> vector<2xf32>
    spirv.Return
  }

  spirv.func @matrices(%arg0: !spirv.matrix<3 x vector<2xf32>>, %arg1: f32, %arg2: vector<2xf32>, %arg3: vector<3xf32>) "None" {
    %0 = spirv.Transpose %arg0 : !spirv.matrix<3 x vector<2xf32>> -> !spirv.matrix<2 x vector<3xf32>>
    %1 = spirv.MatrixTimesScalar %arg0, %arg1 : !spirv.matrix<3 x vector<2xf32>>, f32
    %2 = spirv.MatrixTimesVector %arg0, %arg3 : !spirv.matrix<3 x vector<2xf32>>, vector<3xf32> -> vector<2xf32>
    %3 = spirv.VectorTimesMatrix %arg2, %arg0 : vector<2xf32>, !spirv.matrix<3 x vector<2xf32>> -> vector<3xf32>
    %4 = spirv.MatrixTimesMatrix %arg0, %0 : !spirv.matrix<3 x vector<2xf32>>, !spirv.matrix<2 x vector<3xf32>> -> !spirv.matrix<2 x vector<2xf32>>
    spirv.Return
  }
}
