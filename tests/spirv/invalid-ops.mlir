// A broken rule of each family of ops.
// RUN: spirel opt %s --split-input-file --verify-diagnostics

spirv.func @f(%x: f32) "None" {
  // expected-error @+1 {{needs an integer of 8 to 64 bits}}
  %0 = spirv.IAdd %x, %x : f32
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @+1 {{two members of one type}}
  %0 = spirv.IAddCarry %x, %x : !spirv.struct<(i32, i16)>
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @+1 {{needs a format}}
  %0 = spirv.SDot %x, %x : i32 -> i32
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @+1 {{must change the width}}
  %0 = spirv.SConvert %x : i32 to si32
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @+1 {{bits in its result to be 32, not 64}}
  %0 = spirv.Bitcast %x : i32 to f64
  spirv.Return
}

// -----

spirv.func @f(%x: vector<[4]xf32>) "None" {
  // expected-error @+1 {{needs f32, or a vector}}
  %0 = spirv.INTEL.RoundFToTF32 %x : vector<[4]xf32> to vector<[4]xf32>
  spirv.Return
}

// -----

spirv.func @f(%x: vector<2xf32>) "None" {
  // expected-error @+1 {{needs one shape}}
  %0 = spirv.INTEL.ConvertFToBF16 %x : vector<2xf32> to i16
  spirv.Return
}

// -----

spirv.func @f(%x: f32) "None" {
  // expected-error @+1 {{components to be 3, not 2}}
  %0 = spirv.CompositeConstruct %x, %x : (f32, f32) -> vector<3xf32>
  spirv.Return
}

// -----

spirv.func @f(%x: vector<2xf32>) "None" {
  // expected-error @+1 {{has the index 2}}
  %0 = spirv.CompositeExtract %x[2 : i32] : vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%x: vector<2xf32>) "None" {
  // expected-error @+1 {{picks component 4}}
  %0 = spirv.VectorShuffle [0 : i32, 4 : i32] %x, %x : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%m: !spirv.matrix<3 x vector<2xf32>>) "None" {
  // expected-error @+1 {{rows of its result to be 3, not 2}}
  %0 = spirv.Transpose %m : !spirv.matrix<3 x vector<2xf32>> -> !spirv.matrix<3 x vector<2xf32>>
  spirv.Return
}

// -----

spirv.func @f(%x: f32) "None" {
  // expected-error @+1 {{32-bit integers as the exponent}}
  %0 = spirv.GL.FrexpStruct %x : f32 -> !spirv.struct<(f32, i64)>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<i32, Workgroup>) "None" {
  // expected-error @+1 {{may have only one of}}
  %0 = spirv.AtomicIIncrement <Device> <Acquire|Release> %p : !spirv.ptr<i32, Workgroup>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<i32, Workgroup>) "None" {
  // expected-error @+1 {{a power of two}}
  %0 = spirv.Load "Workgroup" %p ["Aligned", 3] : i32
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, %i: i32) "None" {
  // expected-error @+1 {{to pick a member of a struct}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, i32 -> !spirv.ptr<i32, Function>
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @+1 {{as its initializer}}
  %0 = spirv.Variable init(%x) : !spirv.ptr<i32, Function>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{listed values to be 2, not 1}}
  %0 = spirv.Constant [1 : i32] : !spirv.array<2 x i32>
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @+1 {{may take in only constants}}
  %0 = spirv.SpecConstantOperation wraps "spirv.ISub"(%x, %x) : (i32, i32) -> i32
  spirv.Return
}

// -----

spirv.func @f() "None" {
  %c = spirv.Constant 3 : i32
  // expected-error @+1 {{cannot wrap `spirv.BitCount`}}
  %0 = spirv.SpecConstantOperation wraps "spirv.BitCount"(%c) : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{not in `Device`}}
  %0 = spirv.GroupNonUniformElect <Device> : i1
  spirv.Return
}

// -----

spirv.func @f() "None" {
  %c = spirv.Constant 3 : i32
  // expected-error @+1 {{a power of two}}
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %c cluster_size(%c) : i32, i32 -> i32
  spirv.Return
}

// -----

spirv.func @f(%m: !spirv.coopmatrix<8x8xf16, Subgroup, MatrixA>) "None" {
  // expected-error @+1 {{needs a `MatrixB` as operand 1}}
  %0 = spirv.KHR.CooperativeMatrixMulAdd %m, %m, %m : !spirv.coopmatrix<8x8xf16, Subgroup, MatrixA>, !spirv.coopmatrix<8x8xf16, Subgroup, MatrixA> -> !spirv.coopmatrix<8x8xf16, Subgroup, MatrixA>
  spirv.Return
}

// -----

spirv.func @f(%t: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>, %at: i32) "None" {
  // expected-error @+1 {{needs a `NeedSampler` image}}
  %0 = spirv.ImageFetch %t, %at : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>, i32 -> vector<4xf32>
  spirv.Return
}

// -----

spirv.func @f(%t: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, R32f>, %at: i32) "None" {
  // expected-error @+1 {{image operands to be 1, not 0}}
  %0 = spirv.ImageFetch %t, %at ["Lod"] : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, R32f>, i32 -> vector<4xf32>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{needs a header block}}
  spirv.mlir.loop { spirv.Branch ^end ^end: spirv.mlir.merge }
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @+1 {{yields (i32), but () is declared}}
  spirv.mlir.selection { spirv.Branch ^end ^end: spirv.mlir.merge %x : i32 }
  spirv.Return
}

// -----

// expected-error @+1 {{returns (), but (i32) is declared}}
spirv.func @f() -> i32 "None" { spirv.Return }

// -----

// expected-error @+1 {{needs `Aliased` or `Restrict`}}
spirv.func @f(!spirv.ptr<i32, PhysicalStorageBuffer>) "None"

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{`linkage_attributes` of the type `Import`}}
  spirv.func @f() "None"
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{which is no `spirv.func` here}}
  spirv.EntryPoint "GLCompute" @main
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{cannot be in the `Function` storage class}}
  spirv.GlobalVariable @g : !spirv.ptr<i32, Function>
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @n = 1 : i32
  // expected-error @+1 {{needs f32 as member 0, not i32}}
  spirv.SpecConstantComposite @v (@n, @n) : vector<2xf32>
}

// -----

func.func @initializer_of_another_type() {
  %one = spirv.Constant 1 : i32
  // expected-error @+1 {{needs f32 as its initializer, not i32}}
  %0 = "spirv.Variable"(%one) <{storage_class = #spirv.storage_class<Function>}> : (i32) -> !spirv.ptr<f32, Function>
  return
}
