// Variables, pointers into them, and accesses.

spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, Addresses, Linkage], []> {
  spirv.func @accesses(%arg0: !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, %arg1: i32, %arg2: i32, %arg3: f32) "None" {
    %0 = spirv.Variable : !spirv.ptr<f32, Function>
    %cst_f32 = spirv.Constant 1.000000e+00 : f32
    %1 = spirv.Variable init(%cst_f32) : !spirv.ptr<f32, Function>
    %2 = spirv.AccessChain %arg0[%arg1] : !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, i32 -> !spirv.ptr<f32, CrossWorkgroup>
    %3 = spirv.PtrAccessChain %2[%arg1] : !spirv.ptr<f32, CrossWorkgroup>, i32 -> !spirv.ptr<f32, CrossWorkgroup>
    %4 = spirv.PtrAccessChain %arg0[%arg1 %arg2] : !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, i32, i32 -> !spirv.ptr<f32, CrossWorkgroup>
    %5 = spirv.InBoundsPtrAccessChain %2[%arg1] : !spirv.ptr<f32, CrossWorkgroup>, i32 -> !spirv.ptr<f32, CrossWorkgroup>
    %6 = spirv.InBoundsPtrAccessChain %arg0[%arg1 %arg2] : !spirv.ptr<!spirv.array<4 x f32>, CrossWorkgroup>, i32, i32 -> !spirv.ptr<f32, CrossWorkgroup>
    %7 = spirv.Load "CrossWorkgroup" %2 : f32
    %8 = spirv.Load "CrossWorkgroup" %2 ["Volatile|Aligned", 4] : f32
    spirv.Store "Function" %0, %arg3 : f32
    spirv.Store "CrossWorkgroup" %2, %arg3 ["Nontemporal"] : f32
    spirv.CopyMemory  "Function" %0,  "CrossWorkgroup" %2,  : f32
    spirv.CopyMemory  "Function" %0,  "CrossWorkgroup" %2 ["Aligned", 4],  ["Aligned", 4] : f32
    spirv.CopyMemory  "Function" %0,  "CrossWorkgroup" %2 ["Volatile"],  ["Aligned", 4] : f32
    spirv.Return
  }
}
