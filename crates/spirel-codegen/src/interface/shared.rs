//! `gpu.dynamic_shared_memory`, as workgroup memory of a size that is enough for each launch.

use spirel_dialects::{gpu, memref};
use spirel_ir::grammar::StorageClass;
use spirel_ir::{Attr, Body, Builder, Op, OpRef, Position, Result, Type, ensure};

use crate::cells::element_bits;
use crate::views::storage_class;

/// The attribute of a kernel whose launches all ask for this many bytes.
pub const LAUNCHED_BYTES: &str = "spirel.dynamic_shared_bytes";
/// The attribute of a kernel that has room for this many, and cannot tell how many it will use.
pub(super) const RESERVED_BYTES: &str = "spirel.reserved_shared_bytes";

/// Replaces all such ops by one allocation, where `b` stands. Returns its size if that is only a
/// guess: most of what the kernel's other allocations leave of `limit`.
pub(super) fn allocate(b: &mut Builder, launched: Option<Attr>, limit: u32) -> Result<Option<i64>> {
    let cx = b.cx;
    let ops = b.all_of::<gpu::DynamicSharedMemory>();
    let ops: Vec<Op> = ops.map(|op| op.id).collect();
    let Some(&first) = ops.first() else { return Ok(None) };
    let users = || ops.iter().flat_map(|&op| b.users(b.op(op).result(0)));

    let launched = launched.and_then(|bytes| bytes.as_int(cx));
    if let Some(user) = users().find(|user| launched.is_none() && asks_for_size(*user)) {
        return Err(user.error(
            "needs the size of the dynamic shared memory, so all launches must give one constant",
        ));
    }
    let viewed = users().try_fold(0, |most, user| Some(end_of_view(user)?.max(most)));
    // An eighth is left for the emulation of collectives.
    let guess = || (i64::from(limit - limit / 8) - allocated_bytes(b)).max(0);
    let bytes = launched.or(viewed).unwrap_or_else(guess);
    ensure!(bytes >= 0, b.op(first), "is launched with a negative size");

    b.loc = b.op(first).loc();
    let ty = b.op(first).result_type();
    let space = memref::space_of(cx, ty);
    let allocation =
        memref::Alloc::build(b, cx.memref_type(&[bytes], Type::I8, None, space), &[], &[]);
    let whole = b.simple(memref::Cast::DEF, ty, &[allocation]);
    let after = b.defining_op(whole).expect("it was just built").id;
    for op in ops {
        b.replace_op(op, &[whole]);
    }
    b.position = Position::after(b.op(after));
    Ok(launched.or(viewed).is_none().then_some(bytes))
}

fn asks_for_size(user: OpRef) -> bool {
    user.as_access().is_none()
        && !matches!(user.kind(), memref::ViewOp::KIND | memref::SubView::KIND)
}

/// The byte after the last that `user` shows, if it is a `memref.view` of constant bounds.
fn end_of_view(user: OpRef) -> Option<i64> {
    let start = user.body.constant_int(user.cast::<memref::ViewOp>()?.byte_shift())?;
    start.checked_add(size_of(user)?)
}

fn size_of(op: OpRef) -> Option<i64> {
    let cx = op.cx();
    let ty = op.result_type();
    ty.element_count(cx)?.checked_mul(element_bits(cx, ty.element(cx)?) / 8)
}

fn allocated_bytes(body: &Body) -> i64 {
    let is_shared = |op: &OpRef| {
        let space = || memref::space_of(op.cx(), op.result_type());
        (op.is_allocation() || op.global_name().is_some())
            && storage_class(op.cx(), space()) == Some(StorageClass::Workgroup)
    };
    body.attached_ops().filter(is_shared).filter_map(size_of).fold(0, i64::saturating_add)
}
