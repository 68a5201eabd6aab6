// The ops of geometry, task and mesh shaders.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage, Geometry, MeshShadingEXT], [SPV_EXT_mesh_shader]> {
  spirv.GlobalVariable @payload : !spirv.ptr<i32, TaskPayloadWorkgroupEXT>

  spirv.func @geometry() "None" {
    spirv.EmitVertex
    spirv.EndPrimitive
    spirv.Return
  }

  spirv.func @mesh(%arg0: i32, %arg1: i32) "None" {
    spirv.EXT.SetMeshOutputs %arg0, %arg1 : i32, i32
    spirv.Return
  }

  spirv.func @task(%arg0: i32, %arg1: i32, %arg2: i32) "None" {
    spirv.EXT.EmitMeshTasks %arg0, %arg1, %arg2 : i32, i32, i32
  }

  spirv.func @task_with_payload(%arg0: i32) "None" {
    %payload_addr = spirv.mlir.addressof @payload : !spirv.ptr<i32, TaskPayloadWorkgroupEXT>
    spirv.EXT.EmitMeshTasks %arg0, %arg0, %arg0, %payload_addr : i32, i32, i32, !spirv.ptr<i32, TaskPayloadWorkgroupEXT>
  }
}
