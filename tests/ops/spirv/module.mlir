// Constants, global variables, functions and entry points.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage, ReplicatedCompositesEXT], [SPV_EXT_replicated_composites]> {
  spirv.SpecConstant @side spec_id(3) = 8 : i32
  spirv.SpecConstant @wanted = true
  spirv.SpecConstantComposite @sides (@side, @side) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate @cube (@side) : vector<3xi32>
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @data bind(0, 1) {non_writable} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0]), Block>, StorageBuffer>
  spirv.GlobalVariable @count initializer(@side) : !spirv.ptr<i32, Private>

  spirv.func @elsewhere(i32) -> i32 "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "elsewhere", linkage_type = <Import>>}

  spirv.func @constants() -> i32 "None" {
    %true = spirv.Constant true
    %cst_vec_2xf32 = spirv.Constant dense<[1.000000e+00, 2.000000e+00]> : vector<2xf32>
    %0 = spirv.Undef : vector<2xf32>
    %1 = spirv.Select %true, %cst_vec_2xf32, %0 : i1, vector<2xf32>
    %2 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<4xi32>
    %3 = spirv.SNegate %2 : vector<4xi32>
    %4 = spirv.mlir.referenceof @side : i32
    %5 = spirv.SpecConstantOperation wraps "spirv.SNegate"(%4) : (i32) -> i32
    %6 = spirv.FunctionCall @elsewhere(%5) : (i32) -> i32
    spirv.ReturnValue %6 : i32
  }

  spirv.func @nothing() "None" {
    spirv.Return
  }

  spirv.func @main() "None" {
    %id_addr = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    %0 = spirv.Load "Input" %id_addr : vector<3xi32>
    spirv.FunctionCall @nothing() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id
  spirv.ExecutionMode @main "LocalSize", 8, 4, 1
}
