// Conversions of numbers and of pointers.

spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, Addresses, Linkage, GenericPointer, Int64, Float64], []> {
  spirv.func @numbers(%arg0: i32, %arg1: f32) "None" {
    %0 = spirv.ConvertFToS %arg1 : f32 to i32
    %1 = spirv.ConvertFToU %arg1 : f32 to i32
    %2 = spirv.Bitcast %arg1 : f32 to i32
    %3 = spirv.ConvertSToF %arg0 : i32 to f32
    %4 = spirv.ConvertUToF %arg0 : i32 to f32
    %5 = spirv.SConvert %arg0 : i32 to i64
    %6 = spirv.UConvert %arg0 : i32 to i64
    %7 = spirv.FConvert %arg1 : f32 to f64
    spirv.Return
  }

  spirv.func @pointers(%arg0: !spirv.ptr<f32, CrossWorkgroup>, %arg1: !spirv.ptr<f32, Generic>, %arg2: i64) "None" {
    %0 = spirv.ConvertPtrToU %arg0 : !spirv.ptr<f32, CrossWorkgroup> to i64
    %1 = spirv.ConvertUToPtr %arg2 : i64 to !spirv.ptr<f32, CrossWorkgroup>
    %2 = spirv.Bitcast %arg0 : !spirv.ptr<f32, CrossWorkgroup> to !spirv.ptr<i32, CrossWorkgroup>
    %3 = spirv.PtrCastToGeneric %arg0 : !spirv.ptr<f32, CrossWorkgroup> to !spirv.ptr<f32, Generic>
    %4 = spirv.GenericCastToPtr %arg1 : !spirv.ptr<f32, Generic> to !spirv.ptr<f32, CrossWorkgroup>
    %5 = spirv.GenericCastToPtrExplicit %arg1 : !spirv.ptr<f32, Generic> to !spirv.ptr<f32, CrossWorkgroup>
    %6 = spirv.GenericCastToPtrExplicit %arg1 : !spirv.ptr<f32, Generic> to !spirv.ptr<f32, Workgroup>
    %7 = spirv.GenericCastToPtrExplicit %arg1 : !spirv.ptr<f32, Generic> to !spirv.ptr<f32, Function>
    spirv.Return
  }
}
