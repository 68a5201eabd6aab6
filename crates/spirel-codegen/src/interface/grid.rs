//! A launch with more workgroups than an axis allows, as several dispatches.
//!
//! `vkCmdDispatchBase` is no help: the base counts against the same limit. So each dispatch is told
//! where it lies, as [`grid_part`](spirel_words::reflect::Kernel::grid_part) says.

use spirel_dialects::{Emit, arith, gpu};
use spirel_ir::{Body, Builder, Op, OpRef, Type, Value};

/// The attribute of a kernel that may be launched with any number of workgroups.
pub const ANY_GRID: &str = "spirel.any_grid";

/// The size of the six numbers.
pub(super) const BYTES: u32 = 24;

/// The ops that depend on the part, each with the position of the number that it needs.
pub(super) fn find(body: &Body) -> Vec<(Op, u32)> {
    let position = |op: OpRef| match op.kind() {
        gpu::BlockId::KIND => Some(gpu::BlockId(op).dimension() as u32),
        gpu::GlobalId::KIND => Some(gpu::GlobalId(op).dimension() as u32),
        gpu::GridDim::KIND => Some(3 + gpu::GridDim(op).dimension() as u32),
        _ => None,
    };
    body.ops_of(|def| def.dialect() == "gpu")
        .filter_map(|op| Some((op.id, position(op)?)))
        .collect()
}

/// Has `id` count in the whole launch, which has so many more `workgroups` than its dispatch.
pub(super) fn shift(body: &mut Body, id: Op, workgroups: Value) {
    let cx = &body.cx().clone();
    let b = &mut Builder::before(cx, body, id);
    let op = b.op(id);
    let (own, distance) = match op.kind() {
        gpu::BlockId::KIND => {
            let axis = gpu::BlockId(op).dimension();
            (gpu::BlockId::build(b, Type::INDEX, axis), workgroups)
        }
        gpu::GridDim::KIND => {
            let axis = gpu::GridDim(op).dimension();
            (gpu::GridDim::build(b, Type::INDEX, axis), workgroups)
        }
        _ => {
            let axis = gpu::GlobalId(op).dimension();
            let threads = gpu::BlockDim::build(b, Type::INDEX, axis);
            let distance = b.binary(arith::MulI::DEF, workgroups, threads);
            (gpu::GlobalId::build(b, Type::INDEX, axis), distance)
        }
    };
    let whole = b.binary(arith::AddI::DEF, own, distance);
    b.replace_op(id, &[whole]);
}
