// Comparisons, tests and ops on booleans.

spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, Addresses, Linkage], []> {
  spirv.func @integers(%arg0: i32, %arg1: i32) "None" {
    %0 = spirv.IEqual %arg0, %arg1 : i32
    %1 = spirv.INotEqual %arg0, %arg1 : i32
    %2 = spirv.SLessThan %arg0, %arg1 : i32
    %3 = spirv.SLessThanEqual %arg0, %arg1 : i32
    %4 = spirv.SGreaterThan %arg0, %arg1 : i32
    %5 = spirv.SGreaterThanEqual %arg0, %arg1 : i32
    %6 = spirv.ULessThan %arg0, %arg1 : i32
    %7 = spirv.ULessThanEqual %arg0, %arg1 : i32
    %8 = spirv.UGreaterThan %arg0, %arg1 : i32
    %9 = spirv.UGreaterThanEqual %arg0, %arg1 : i32
    spirv.Return
  }

  spirv.func @floats(%arg0: f32, %arg1: f32, %arg2: vector<4xf32>) "None" {
    %0 = spirv.FOrdEqual %arg0, %arg1 : f32
    %1 = spirv.FOrdNotEqual %arg0, %arg1 : f32
    %2 = spirv.FOrdLessThan %arg0, %arg1 : f32
    %3 = spirv.FOrdLessThanEqual %arg0, %arg1 : f32
    %4 = spirv.FOrdGreaterThan %arg0, %arg1 : f32
    %5 = spirv.FOrdGreaterThanEqual %arg0, %arg1 : f32
    %6 = spirv.FUnordEqual %arg0, %arg1 : f32
    %7 = spirv.FUnordNotEqual %arg0, %arg1 : f32
    %8 = spirv.FUnordLessThan %arg0, %arg1 : f32
    %9 = spirv.FUnordLessThanEqual %arg0, %arg1 : f32
    %10 = spirv.FUnordGreaterThan %arg0, %arg1 : f32
    %11 = spirv.FUnordGreaterThanEqual %arg0, %arg1 : f32
    %12 = spirv.Ordered %arg0, %arg1 : f32
    %13 = spirv.Unordered %arg0, %arg1 : f32
    %14 = spirv.IsNan %arg0 : f32
    %15 = spirv.IsInf %arg0 : f32
    %16 = spirv.IsFinite %arg0 : f32
    %17 = spirv.IsNan %arg2 : vector<4xf32>
    spirv.Return
  }

  spirv.func @booleans(%arg0: i1, %arg1: i1, %arg2: vector<4xi1>, %arg3: vector<4xf32>, %arg4: vector<4xf32>) "None" {
    %0 = spirv.LogicalAnd %arg0, %arg1 : i1
    %1 = spirv.LogicalOr %arg0, %arg1 : i1
    %2 = spirv.LogicalEqual %arg0, %arg1 : i1
    %3 = spirv.LogicalNotEqual %arg0, %arg1 : i1
    %4 = spirv.LogicalNot %arg0 : i1
    %5 = spirv.Select %arg0, %arg3, %arg4 : i1, vector<4xf32>
    %6 = spirv.Select %arg2, %arg3, %arg4 : vector<4xi1>, vector<4xf32>
    spirv.Return
  }
}
