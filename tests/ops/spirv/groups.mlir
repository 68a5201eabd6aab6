// Ops among all invocations of a group.

spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, Addresses, Linkage, Groups, GroupUniformArithmeticKHR, ExpectAssumeKHR], [SPV_KHR_uniform_group_instructions, SPV_KHR_expect_assume]> {
  spirv.func @groups(%arg0: f32, %arg1: i32, %arg2: vector<3xi32>) "None" {
    %0 = spirv.GroupFAdd <Workgroup> <Reduce> %arg0 : f32
    %1 = spirv.GroupFMax <Workgroup> <Reduce> %arg0 : f32
    %2 = spirv.GroupFMin <Workgroup> <Reduce> %arg0 : f32
    %3 = spirv.KHR.GroupFMul <Workgroup> <Reduce> %arg0 : f32
    %4 = spirv.GroupIAdd <Subgroup> <InclusiveScan> %arg1 : i32
    %5 = spirv.GroupSMax <Subgroup> <InclusiveScan> %arg1 : i32
    %6 = spirv.GroupSMin <Subgroup> <InclusiveScan> %arg1 : i32
    %7 = spirv.GroupUMax <Subgroup> <InclusiveScan> %arg1 : i32
    %8 = spirv.GroupUMin <Subgroup> <InclusiveScan> %arg1 : i32
    %9 = spirv.KHR.GroupIMul <Subgroup> <InclusiveScan> %arg1 : i32
    %10 = spirv.GroupBroadcast <Workgroup> %arg0, %arg1 : f32, i32
    %11 = spirv.GroupBroadcast <Workgroup> %arg0, %arg2 : f32, vector<3xi32>
    spirv.Return
  }

  spirv.func @assume(%arg0: i1) "None" {
    spirv.KHR.AssumeTrue %arg0
    spirv.Return
  }
}
