// RUN: spirel translate --serialize-spirv %s -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s

// The outer struct of a buffer is a block, in an array of descriptors too. A member is not.
// CHECK-NOT: OpDecorate %inner Block
// CHECK: OpDecorate %outer Block
// CHECK-NOT: OpDecorate %inner Block
// CHECK: NoContraction

// i32 and ui32 are one type, and their equal constants one constant.
// CHECK: %uint = OpTypeInt 32 0
// CHECK-NOT: OpTypeInt 32 0

// Only a signed type fills the spare bits of a narrow constant.
// CHECK: OpConstant %ushort 65535
// CHECK: OpConstant %short -1
// CHECK: OpSpecConstantOp %uint IAdd %side %uint_1

// A variable moves to the top, and starts afresh where it stood.
// CHECK: OpLabel
// CHECK-NEXT: [[LOCAL:%[0-9]+]] = OpVariable %_ptr_Function_uint Function %uint_1
// CHECK: OpLabel
// CHECK-NEXT: OpStore [[LOCAL]] %uint_1
!inner = !spirv.struct<inner, (f32 [0])>
!buffers = !spirv.ptr<!spirv.array<2 x !spirv.struct<outer, (!inner [0])>>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int16], []> {
  spirv.GlobalVariable @buffers bind(0, 0) : !buffers
  spirv.SpecConstant @side spec_id(0) = 8 : i32
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : ui32
    %one = spirv.Constant 1 : i32
    %signless = spirv.Constant -1 : i16
    %signed = spirv.Constant -1 : si16
    %side = spirv.mlir.referenceof @side : i32
    %more = spirv.SpecConstantOperation wraps "spirv.IAdd"(%side, %one) : (i32, i32) -> i32
    %all = spirv.mlir.addressof @buffers : !buffers
    %member = spirv.AccessChain %all[%one, %zero] : !buffers, i32, ui32 -> !spirv.ptr<!inner, StorageBuffer>
    %value = spirv.Load "StorageBuffer" %member : !inner
    %number = spirv.CompositeExtract %value[0 : i32] : !inner
    %square = spirv.FMul %number, %number {no_contraction} : f32
    spirv.Branch ^later
  ^later:
    %local = spirv.Variable init(%one) : !spirv.ptr<i32, Function>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
