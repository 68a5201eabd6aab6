//! The attributes that keep what MLIR's ops have no place for. MLIR passes over them.

use spirel_ir::grammar::Opcode;

/// On a module: for each named struct, `{name = "...", members = [...]}`.
pub const STRUCT_NAMES: &str = "spirel.struct_names";
/// On a module: its `OpSource` and the like, each as `[name, arguments...]`.
pub const SOURCE: &str = "spirel.source";
/// On a module: no struct is a `Block` unless its type says so.
pub const EXPLICIT_BLOCKS: &str = "spirel.explicit_blocks";
/// On a module: the constant that is decorated as the built-in `WorkgroupSize`.
pub const WORKGROUP_SIZE: &str = "spirel.workgroup_size";
/// On a memory access: the ids that follow its mask, as arguments.
pub const ACCESS_SCOPES: &str = "spirel.access_scopes";
/// On the branch that enters a loop: the literals that follow its loop control.
pub const LOOP_PARAMETERS: &str = "spirel.loop_parameters";
/// On an extended instruction: it is an `OpExtInstWithForwardRefsKHR`.
pub const FORWARD_REFERENCES: &str = "spirel.forward_references";

/// The instructions that [`SOURCE`] holds.
pub const SOURCE_OPCODES: [Opcode; 4] =
    [Opcode::Source, Opcode::SourceContinued, Opcode::SourceExtension, Opcode::ModuleProcessed];
/// On a module: pairs of a type and the `!spirv.type` that it is written as.
pub const ENCODINGS: &str = "spirel.encodings";
