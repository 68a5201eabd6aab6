// Ops among the active invocations of a subgroup.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage, GroupNonUniform, GroupNonUniformVote, GroupNonUniformBallot, GroupNonUniformArithmetic, GroupNonUniformClustered, GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformQuad, GroupNonUniformRotateKHR, SubgroupBallotKHR], [SPV_KHR_subgroup_rotate, SPV_KHR_shader_ballot]> {
  spirv.func @votes(%arg0: i1, %arg1: f32, %arg2: vector<4xi32>) "None" {
    %0 = spirv.GroupNonUniformElect <Subgroup> : i1
    %1 = spirv.GroupNonUniformAll <Subgroup> %arg0 : i1
    %2 = spirv.GroupNonUniformAny <Subgroup> %arg0 : i1
    %3 = spirv.GroupNonUniformAllEqual <Subgroup> %arg1 : f32, i1
    %4 = spirv.GroupNonUniformBallot <Subgroup> %arg0 : vector<4xi32>
    %5 = spirv.GroupNonUniformBallotFindLSB <Subgroup> %arg2 : vector<4xi32>, i32
    %6 = spirv.GroupNonUniformBallotFindMSB <Subgroup> %arg2 : vector<4xi32>, i32
    %7 = spirv.GroupNonUniformBallotBitCount <Subgroup> <InclusiveScan> %arg2 : vector<4xi32> -> i32
    %8 = spirv.KHR.SubgroupBallot %arg0 : vector<4xi32>
    spirv.Return
  }

  spirv.func @reductions(%arg0: i1, %arg1: f32, %arg2: i32) "None" {
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %arg2 : i32 -> i32
    %1 = spirv.GroupNonUniformIMul <Subgroup> <Reduce> %arg2 : i32 -> i32
    %2 = spirv.GroupNonUniformSMax <Subgroup> <Reduce> %arg2 : i32 -> i32
    %3 = spirv.GroupNonUniformSMin <Subgroup> <Reduce> %arg2 : i32 -> i32
    %4 = spirv.GroupNonUniformUMax <Subgroup> <Reduce> %arg2 : i32 -> i32
    %5 = spirv.GroupNonUniformUMin <Subgroup> <Reduce> %arg2 : i32 -> i32
    %6 = spirv.GroupNonUniformBitwiseAnd <Subgroup> <Reduce> %arg2 : i32 -> i32
    %7 = spirv.GroupNonUniformBitwiseOr <Subgroup> <Reduce> %arg2 : i32 -> i32
    %8 = spirv.GroupNonUniformBitwiseXor <Subgroup> <Reduce> %arg2 : i32 -> i32
    %9 = spirv.GroupNonUniformFAdd <Subgroup> <ExclusiveScan> %arg1 : f32 -> f32
    %10 = spirv.GroupNonUniformFMul <Subgroup> <ExclusiveScan> %arg1 : f32 -> f32
    %11 = spirv.GroupNonUniformFMax <Subgroup> <ExclusiveScan> %arg1 : f32 -> f32
    %12 = spirv.GroupNonUniformFMin <Subgroup> <ExclusiveScan> %arg1 : f32 -> f32
    %13 = spirv.GroupNonUniformLogicalAnd <Subgroup> <InclusiveScan> %arg0 : i1 -> i1
    %14 = spirv.GroupNonUniformLogicalOr <Subgroup> <InclusiveScan> %arg0 : i1 -> i1
    %15 = spirv.GroupNonUniformLogicalXor <Subgroup> <InclusiveScan> %arg0 : i1 -> i1
    %cst4_i32 = spirv.Constant 4 : i32
    %16 = spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce> %arg1 cluster_size(%cst4_i32) : f32, i32 -> f32
    spirv.Return
  }

  spirv.func @exchanges(%arg0: f32, %arg1: i32) "None" {
    %cst2_i32 = spirv.Constant 2 : i32
    %0 = spirv.GroupNonUniformBroadcast <Subgroup> %arg0, %cst2_i32 : f32, i32
    %1 = spirv.GroupNonUniformShuffle <Subgroup> %arg0, %arg1 : f32, i32
    %2 = spirv.GroupNonUniformShuffleXor <Subgroup> %arg0, %arg1 : f32, i32
    %3 = spirv.GroupNonUniformShuffleUp <Subgroup> %arg0, %arg1 : f32, i32
    %4 = spirv.GroupNonUniformShuffleDown <Subgroup> %arg0, %arg1 : f32, i32
    %5 = spirv.GroupNonUniformRotateKHR <Subgroup> %arg0, %arg1 : f32, i32 -> f32
    spirv.Return
  }

  spirv.func @cluster(%arg0: f32, %arg1: i32) "None" {
    %cst2_i32 = spirv.Constant 2 : i32
    %0 = spirv.GroupNonUniformRotateKHR <Subgroup> %arg0, %arg1, cluster_size(%cst2_i32) : f32, i32, i32 -> f32
    spirv.Return
  }
}
