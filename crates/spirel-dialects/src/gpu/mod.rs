//! The `gpu` dialect: kernels, their launches, and what threads do together.

mod attrs;
mod binary;
mod collective;
mod function;
mod host;
mod ids;
mod launch;
mod matrix;

use spirel_ir::Dialect;
use spirel_ir::builtin::ModuleOp;
use spirel_ir::prelude::*;

pub use self::{
    attrs::*, binary::*, collective::*, function::*, host::*, ids::*, launch::*, matrix::*,
};

pub static DIALECT: Dialect = Dialect {
    families: &[FUNCTIONS, BINARY, LAUNCH, HOST, IDS, COLLECTIVE, MATRIX_OPS],
    enums: &[
        AddressSpace::DEF,
        AllReduceOperation::DEF,
        BroadcastType::DEF,
        Dimension::DEF,
        ShuffleMode::DEF,
        MMAElementwiseOp::DEF,
        BlockMapping::DEF,
        WarpgroupMapping::DEF,
        WarpMapping::DEF,
        ThreadMapping::DEF,
        LaneMapping::DEF,
        MemorySpaceMapping::DEF,
    ],
    attrs: &[
        LoopDimMap::DEF,
        MappingMask::DEF,
        SelectObject::DEF,
        Object::DEF,
        KernelTable::DEF,
        KernelMetadata::DEF,
    ],
    types: &[AsyncToken::DEF, MMAMatrix::DEF],
    verify_attrs: Some(verify_attrs),
    renamed: &[("gpu.module_end", "as nothing: a `gpu.module` has no terminator")],
    ..Dialect::named("gpu")
};

/// Marks a function that the host can launch.
pub const KERNEL_ATTR: &str = "gpu.kernel";
/// Marks a module in which kernels may be launched.
pub const CONTAINER_ATTR: &str = "gpu.container_module";

fn verify_attrs(v: &Verifier, op: OpRef) -> Result {
    for name in ["gpu.known_block_size", "gpu.known_grid_size", "gpu.known_cluster_size"] {
        let fits = op.attr(name).is_none_or(|sizes| three_sizes(v.cx, sizes).is_some());
        ensure!(fits, op, "needs an `array<i32>` of three sizes as `{name}`");
    }
    let is_misplaced = op.attr(CONTAINER_ATTR) == Some(Attr::UNIT) && op.kind() != ModuleOp::KIND;
    ensure!(!is_misplaced, op, "has `{CONTAINER_ATTR}`, which belongs on a `builtin.module`");
    Ok(())
}
