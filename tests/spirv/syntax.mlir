// Each irregular form prints as it was read, directly and by way of the generic form.
// RUN: spirel opt %s | FileCheck %s
// RUN: spirel opt %s --mlir-print-op-generic | spirel opt | FileCheck %s

// CHECK: spirv.module @shader Logical GLSL450 requires #spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]> {
spirv.module @shader Logical GLSL450 requires #spirv.vce<v1.3, [Shader], [SPV_KHR_8bit_storage]> {
  // CHECK: spirv.SpecConstant @side spec_id(3) = 8 : i32
  spirv.SpecConstant @side spec_id(3) = 8 : i32
  // CHECK: spirv.SpecConstantComposite @sides (@side, @side) : vector<2xi32>
  spirv.SpecConstantComposite @sides (@side, @side) : vector<2xi32>
  // CHECK: spirv.EXT.SpecConstantCompositeReplicate @cube (@side) : vector<3xi32>
  spirv.EXT.SpecConstantCompositeReplicate @cube (@side) : vector<3xi32>
  // CHECK: spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  // CHECK: spirv.GlobalVariable @data bind(0, 1) {non_writable}
  spirv.GlobalVariable @data bind(0, 1) {non_writable} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
  // CHECK: spirv.GlobalVariable @count initializer(@side) : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @count initializer(@side) : !spirv.ptr<i32, Private>

  // CHECK: spirv.func @elsewhere(i32) -> i32 "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Import>>}
  spirv.func @elsewhere(i32) -> i32 "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Import>>}

  // CHECK: spirv.func @constants() "None" {
  spirv.func @constants() "None" {
    // CHECK: %true = spirv.Constant true
    %true = spirv.Constant true
    // CHECK: %cst-7_si16 = spirv.Constant -7 : si16
    %cst-7_si16 = spirv.Constant -7 : si16
    // CHECK: %cst_vec_2xf32 = spirv.Constant dense<[1.000000e+00, 2.000000e+00]> : vector<2xf32>
    %cst_vec_2xf32 = spirv.Constant dense<[1.000000e+00, 2.000000e+00]> : vector<2xf32>
    // CHECK: %cst = spirv.Constant dense<3> : tensor<2x2xi32> : !spirv.array<4 x i32>
    %cst = spirv.Constant dense<3> : tensor<2x2xi32> : !spirv.array<4 x i32>
    // CHECK: %0 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<4xi32>
    %0 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<4xi32>
    // CHECK: %1 = spirv.mlir.referenceof @side : i32
    %1 = spirv.mlir.referenceof @side : i32
    // CHECK: %2 = spirv.SpecConstantOperation wraps "spirv.IMul"(%1, %1) : (i32, i32) -> i32
    %2 = spirv.SpecConstantOperation wraps "spirv.IMul"(%1, %1) : (i32, i32) -> i32
    // CHECK: %3 = spirv.FunctionCall @elsewhere(%2) : (i32) -> i32
    %3 = spirv.FunctionCall @elsewhere(%2) : (i32) -> i32
    spirv.Return
  }

  // CHECK: spirv.func @memory(%arg0: i32) "None" {
  spirv.func @memory(%arg0: i32) "None" {
    // CHECK: %cst0_i32 = spirv.Constant 0 : i32
    %cst0_i32 = spirv.Constant 0 : i32
    // CHECK: %0 = spirv.Variable init(%cst0_i32) : !spirv.ptr<i32, Function>
    %0 = spirv.Variable init(%cst0_i32) : !spirv.ptr<i32, Function>
    // CHECK: %data_addr = spirv.mlir.addressof @data
    %data_addr = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
    // CHECK: %1 = spirv.AccessChain %data_addr[%cst0_i32, %arg0]
    %1 = spirv.AccessChain %data_addr[%cst0_i32, %arg0] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    // CHECK: %2 = spirv.Load "StorageBuffer" %1 ["Volatile|Aligned", 4] : i32
    %2 = spirv.Load "StorageBuffer" %1 ["Volatile|Aligned", 4] : i32
    // CHECK: spirv.Store "Function" %0, %2 : i32
    spirv.Store "Function" %0, %2 : i32
    // CHECK: spirv.CopyMemory  "Function" %0,  "StorageBuffer" %1 ["Volatile"],  ["Aligned", 4] : i32
    spirv.CopyMemory  "Function" %0,  "StorageBuffer" %1 ["Volatile"],  ["Aligned", 4] : i32
    // CHECK: %3 = spirv.AtomicCompareExchange <Device> <AcquireRelease> <Acquire> %1, %2, %cst0_i32 : !spirv.ptr<i32, StorageBuffer>
    %3 = spirv.AtomicCompareExchange <Device> <AcquireRelease> <Acquire> %1, %2, %cst0_i32 : !spirv.ptr<i32, StorageBuffer>
    // CHECK: %4 = spirv.INTEL.SubgroupBlockRead %1 : !spirv.ptr<i32, StorageBuffer> -> vector<2xi32>
    %4 = spirv.INTEL.SubgroupBlockRead %1 : !spirv.ptr<i32, StorageBuffer> -> vector<2xi32>
    // CHECK: spirv.INTEL.SubgroupBlockWrite %1, %4 : vector<2xi32>
    spirv.INTEL.SubgroupBlockWrite %1, %4 : vector<2xi32>
    // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.Return
  }

  // CHECK: spirv.func @numbers(%arg0: i32, %arg1: vector<3xf32>, %arg2: !spirv.matrix<3 x vector<2xf32>>) "None" {
  spirv.func @numbers(%arg0: i32, %arg1: vector<3xf32>, %arg2: !spirv.matrix<3 x vector<2xf32>>) "None" {
    // CHECK: %cst4_i32 = spirv.Constant 4 : i32
    %cst4_i32 = spirv.Constant 4 : i32
    // CHECK: %0 = spirv.UMulExtended %arg0, %arg0 : !spirv.struct<(i32, i32)>
    %0 = spirv.UMulExtended %arg0, %arg0 : !spirv.struct<(i32, i32)>
    // CHECK: %1 = spirv.CompositeExtract %0[1 : i32] : !spirv.struct<(i32, i32)>
    %1 = spirv.CompositeExtract %0[1 : i32] : !spirv.struct<(i32, i32)>
    // CHECK: %2 = spirv.CompositeInsert %1, %0[0 : i32] : i32 into !spirv.struct<(i32, i32)>
    %2 = spirv.CompositeInsert %1, %0[0 : i32] : i32 into !spirv.struct<(i32, i32)>
    // CHECK: %3 = spirv.FOrdLessThan %arg1, %arg1 : vector<3xf32>
    %3 = spirv.FOrdLessThan %arg1, %arg1 : vector<3xf32>
    // CHECK: %4 = spirv.Select %3, %arg1, %arg1 : vector<3xi1>, vector<3xf32>
    %4 = spirv.Select %3, %arg1, %arg1 : vector<3xi1>, vector<3xf32>
    // CHECK: %5 = spirv.GL.FClamp %4, %arg1, %arg1 : vector<3xf32>
    %5 = spirv.GL.FClamp %4, %arg1, %arg1 : vector<3xf32>
    // CHECK: %6 = spirv.MatrixTimesVector %arg2, %5 : !spirv.matrix<3 x vector<2xf32>>, vector<3xf32> -> vector<2xf32>
    %6 = spirv.MatrixTimesVector %arg2, %5 : !spirv.matrix<3 x vector<2xf32>>, vector<3xf32> -> vector<2xf32>
    // CHECK: %7 = spirv.VectorShuffle [4 : i32, -1 : i32] %5, %6 : vector<3xf32>, vector<2xf32> -> vector<2xf32>
    %7 = spirv.VectorShuffle [4 : i32, -1 : i32] %5, %6 : vector<3xf32>, vector<2xf32> -> vector<2xf32>
    // CHECK: %8 = spirv.SDot %arg0, %arg0, <PackedVectorFormat4x8Bit> : i32 -> i32
    %8 = spirv.SDot %arg0, %arg0, <PackedVectorFormat4x8Bit> : i32 -> i32
    // CHECK: %9 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %8 cluster_size(%cst4_i32) : i32, i32 -> i32
    %9 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %8 cluster_size(%cst4_i32) : i32, i32 -> i32
    spirv.Return
  }

  // CHECK: spirv.func @sample(%arg0: !spirv.sampled_image<!spirv.image<f32, Dim1D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %arg1: f32) "None" {
  spirv.func @sample(%arg0: !spirv.sampled_image<!spirv.image<f32, Dim1D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %arg1: f32) "None" {
    // CHECK: %0 = spirv.ImageSampleExplicitLod %arg0, %arg1 ["Lod"], %arg1
    %0 = spirv.ImageSampleExplicitLod %arg0, %arg1 ["Lod"], %arg1 : !spirv.sampled_image<!spirv.image<f32, Dim1D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, f32, f32 -> vector<4xf32>
    // CHECK: spirv.Kill
    spirv.Kill
  }

  // CHECK: spirv.func @flow(%arg0: i32, %arg1: i1) -> i32 "DontInline" {
  spirv.func @flow(%arg0: i32, %arg1: i1) -> i32 "DontInline" {
    // CHECK: %0 = spirv.mlir.selection control(Flatten) -> i32 {
    %0 = spirv.mlir.selection control(Flatten) -> i32 {
      // CHECK: spirv.Switch %arg0 : i32, [
      spirv.Switch %arg0 : i32, [
        // CHECK: default: ^bb2(%arg0 : i32),
        default: ^bb2(%arg0 : i32),
        // CHECK: 7: ^bb1
        7: ^bb1
      ]
    ^bb1:
      // CHECK: spirv.Unreachable
      spirv.Unreachable
    ^bb2(%1: i32):
      // CHECK: spirv.mlir.merge %1 : i32
      spirv.mlir.merge %1 : i32
    }
    // CHECK: spirv.mlir.loop control(Unroll) {
    spirv.mlir.loop control(Unroll) {
      // CHECK: spirv.Branch ^bb1(%0 : i32)
      spirv.Branch ^bb1(%0 : i32)
    ^bb1(%1: i32):
      // CHECK: spirv.BranchConditional %arg1 [9, 1], ^bb2, ^bb3
      spirv.BranchConditional %arg1 [9, 1], ^bb2, ^bb3
    ^bb2:
      // CHECK: spirv.Branch ^bb1(%1 : i32)
      spirv.Branch ^bb1(%1 : i32)
    ^bb3:
      // CHECK: spirv.mlir.merge
      spirv.mlir.merge
    }
    // CHECK: spirv.ReturnValue %0 : i32
    spirv.ReturnValue %0 : i32
  }
  // CHECK: spirv.EntryPoint "GLCompute" @constants, @id
  spirv.EntryPoint "GLCompute" @constants, @id
  // CHECK: spirv.ExecutionMode @constants "LocalSize", 8, 4, 1
  spirv.ExecutionMode @constants "LocalSize", 8, 4, 1
}
