//! Questions about a loop nest, that several steps ask.

use rustc_hash::FxHashSet;
use spirel_dialects::scf;
use spirel_ir::{Body, Context, Op, OpRef, Type, TypeData, Value};

use crate::marks;

/// The loops of a function that are to become kernels, in its order.
pub fn marked_nests(body: &Body) -> Vec<Op> {
    let mut nests = Vec::new();
    if body.attached_ops().any(is_marked) {
        body.walk(&mut |op| nests.extend(is_marked(op).then_some(op.id)));
    }
    nests
}

pub fn is_marked(op: OpRef) -> bool {
    op.kind() == scf::Parallel::KIND && op.attr(marks::LAUNCH).is_some()
}

/// `op`, and then the ops in it, each before those in its own regions.
pub fn ops_of(op: OpRef) -> Vec<Op> {
    let mut ops = vec![op.id];
    op.regions().for_each(|region| region.walk(&mut |inner| ops.push(inner.id)));
    ops
}

/// The values that are defined in the regions of `op`.
pub fn values_in(op: OpRef) -> FxHashSet<Value> {
    let mut inside = FxHashSet::default();
    for inner in ops_of(op).into_iter().map(|id| op.body.op(id)) {
        let blocks = inner.regions().flat_map(|region| region.blocks());
        inside.extend(blocks.flat_map(|block| block.arguments()).copied());
        if inner.id != op.id {
            inside.extend(inner.results());
        }
    }
    inside
}

/// The values from outside that `op` or an op in it uses, in the order of their first uses.
pub fn captures(op: OpRef) -> Vec<Value> {
    let mut seen = values_in(op);
    let operands = ops_of(op).into_iter().flat_map(|id| op.body.op(id).operands());
    operands.copied().filter(|&value| seen.insert(value)).collect()
}

/// The bytes of one element of a buffer that host and device share; none if it is less than one.
pub fn element_bytes(cx: &Context, element: Type) -> Option<i64> {
    match *element.data(cx) {
        TypeData::Complex(part) => Some(2 * element_bytes(cx, part)?),
        _ if element == Type::I1 => Some(1),
        _ if element.is_vector(cx) => {
            element.element_count(cx)?.checked_mul(element_bytes(cx, element.scalar(cx))?)
        }
        _ => element
            .bit_width(cx)
            .filter(|bits| matches!(bits, 8 | 16 | 32 | 64))
            .map(|bits| i64::from(bits / 8)),
    }
}
