//! The outputs of geometry, task and mesh shaders.

use crate::prelude::*;

const COUNTS: &str = "operands attr-dict `:` type(operands)";

ops! {
    family PIPELINE_OPS;

    shape { with { syntax: "attr-dict" } }
    /// Adds the output variables to the current primitive as a vertex.
    op EmitVertex = "spirv.EmitVertex" { opcode: Opcode::EmitVertex }
    /// Ends the current primitive, and starts another.
    op EndPrimitive = "spirv.EndPrimitive" { opcode: Opcode::EndPrimitive }

    shape { operands { vertex_count: UNSIGNED_WORD, primitive_count: UNSIGNED_WORD } }
    /// Says how many vertices and primitives a mesh workgroup gives.
    op EXTSetMeshOutputs = "spirv.EXT.SetMeshOutputs" {
        opcode: Opcode::SetMeshOutputsEXT,
        syntax: COUNTS,
    }

    shape {
        operands {
            group_count_x: UNSIGNED_WORD,
            group_count_y: UNSIGNED_WORD,
            group_count_z: UNSIGNED_WORD,
            payload: (POINTER?),
        }
    }
    /// Ends a task shader, and launches a grid of mesh workgroups.
    op EXTEmitMeshTasks = "spirv.EXT.EmitMeshTasks" {
        opcode: Opcode::EmitMeshTasksEXT,
        traits: [Terminator],
        syntax: COUNTS,
        verify: verify_emit_tasks,
    }
}

fn verify_emit_tasks(v: &Verifier, op: OpRef) -> Result {
    let Some(payload) = EXTEmitMeshTasks(op).payload() else { return Ok(()) };
    let fits = matches!(op.ty(payload).as_pointer(v.cx), Some((_, StorageClass::TaskPayloadWorkgroupEXT)));
    ensure!(fits, op, "needs its payload in the `TaskPayloadWorkgroupEXT` storage class");
    Ok(())
}
