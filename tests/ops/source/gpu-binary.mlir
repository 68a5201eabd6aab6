module attributes {gpu.container_module} {
  gpu.binary @plain  [#gpu.object<#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>, "\03\02#\07\FF">]
  gpu.binary @chosen <#gpu.select_object<1 : i64>> {note} [#gpu.object<#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>, kernels = <>, assembly = "">, #gpu.object<#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>, properties = {level = 2 : i64}, kernels = <[#gpu.kernel_metadata<"fill", () -> ()>, #gpu.kernel_metadata<"scale", (f32) -> (), arg_attrs = [{}], metadata = {registers = 8 : i32}>]>, bin = "code">]
  func.func @launch(%arg0: index, %arg1: f32) {
    gpu.launch_func  @chosen::@scale blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  args(%arg1 : f32)
    return
  }
}
