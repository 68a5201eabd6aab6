//! The `memref` dialect: buffers, their elements, and views of them.

mod access;
mod alloc;
mod cast;
mod fold;
mod global;
mod metadata;
mod reshape;
mod slice;
mod variable;

use spirel_ir::Dialect;
use spirel_ir::prelude::*;
use spirel_ir::types::{MemRefType, Strides};

pub use self::fold::known_size;
pub use self::{access::*, alloc::*, cast::*, global::*, metadata::*, reshape::*, slice::*};

pub static DIALECT: Dialect = Dialect {
    families: &[ACCESS, ALLOC, CAST, GLOBAL, METADATA, RESHAPE, SLICE],
    constant: Some(crate::arith::materialize),
    ..Dialect::named("memref")
};

/// On a `memref.alloc` that only kernels touch. The runtime clears all others, but not such a one.
pub const SCRATCH_ATTR: &str = "spirel.scratch";

const STRIDED: Constraint = Constraint::new("a memref with a strided layout", |cx, ty| {
    ty.as_memref(cx).is_some_and(|memref| memref.strides(cx).is_some())
});
const ONE_DIMENSIONAL: Constraint = Constraint::new("a memref of rank 1", |cx, ty| {
    ty.as_memref(cx).is_some_and(|memref| memref.rank() == 1)
});
pub(crate) const BYTES: Constraint =
    Constraint::new("a memref of rank 1 that holds i8", |cx, ty| {
        ty.as_memref(cx).is_some_and(|memref| memref.rank() == 1 && memref.element == Type::I8)
    });

/// The type of a value that is known to be a ranked memref.
pub fn memref_of(op: OpRef<'_>, value: Value) -> &MemRefType {
    op.ty(value).as_memref(op.cx()).expect("the value is a ranked memref")
}

/// The memory space of a memref, ranked or not.
pub fn space_of(cx: &Context, ty: Type) -> Option<Attr> {
    match ty.data(cx) {
        TypeData::MemRef(MemRefType { space, .. }) | TypeData::UnrankedMemRef { space, .. } => {
            *space
        }
        _ => None,
    }
}

/// Whether the elements along the last dimension are known to be adjacent.
pub fn has_adjacent_elements(cx: &Context, memref: &MemRefType) -> bool {
    memref.layout.is_none()
        || memref
            .strides(cx)
            .is_some_and(|layout| layout.strides.last().is_none_or(|&last| last == 1))
}

/// The product of two sizes or strides, either of which may be unknown.
fn times(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

fn strides_of(op: OpRef, value: Value) -> Result<Strides> {
    let error = || op.error(format!("needs a strided layout, not {}", op.cx().show(op.ty(value))));
    memref_of(op, value).strides(op.cx()).ok_or_else(error)
}

/// Checks that the result has the element type and the memory space of the first operand.
fn check_same_storage(op: OpRef) -> Result {
    crate::rules::check_same_element(op, op.operand(0), op.result(0))?;
    check_same_space(op)
}

fn check_same_space(op: OpRef) -> Result {
    let cx = op.cx();
    let from = op.operand_type(0);
    let to = op.result_type();
    let same = space_of(cx, from) == space_of(cx, to);
    ensure!(same, op, "must keep the memory space, but has {} and {}", cx.show(from), cx.show(to));
    Ok(())
}

/// Checks that neither the first operand nor the result has a layout.
fn check_no_layouts(op: OpRef) -> Result {
    let cx = op.cx();
    let has_layout = |ty: &Type| ty.as_memref(cx).is_some_and(|memref| memref.layout.is_some());
    match [op.operand_type(0), op.result_type()].into_iter().find(has_layout) {
        Some(ty) => Err(op.error(format!("needs the identity layout, not {}", cx.show(ty)))),
        None => Ok(()),
    }
}

/// The error for a view whose result should have had another shape or layout.
fn wrong_view(op: OpRef, shape: &[i64], layout: &Strides) -> Diagnostic {
    let cx = op.cx();
    let source = memref_of(op, op.operand(0));
    let layout = cx.strided_layout(layout.offset, &layout.strides);
    let wanted = cx.memref_type(shape, source.element, Some(layout), source.space);
    op.error(format!("gives {}, not {}", cx.show(wanted), cx.show(op.result_type())))
}
