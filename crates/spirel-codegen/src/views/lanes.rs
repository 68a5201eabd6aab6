//! Memrefs whose elements are vectors that SPIR-V has no type for. Their buffers hold scalars.

use spirel_dialects::{Emit, Values};
use spirel_dialects::{memref, vector};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Body, Builder, Context, Op, Type};

/// The shape of `element`, if it is such a vector.
pub(super) fn odd_shape(cx: &Context, element: Type) -> Option<&[i64]> {
    element.shape(cx).filter(|shape| element.is_vector(cx) && !matches!(shape, [2..=4]))
}

/// Has each access to such an element go through a cast that shows the lanes as more dimensions.
pub(crate) fn expose_lanes(cx: &Context, body: &mut Body, ops: &[Op]) {
    for &op in ops {
        let at = match body.op(op).kind() {
            memref::Load::KIND if body.op(op).is_attached() => 0,
            memref::Store::KIND if body.op(op).is_attached() => 1,
            _ => continue,
        };
        let whole = memref::memref_of(body.op(op), body.op(op).operand(at));
        let (element, Some(lanes)) = (whole.element, odd_shape(cx, whole.element)) else {
            continue;
        };
        let ty =
            cx.memref_type(&[&whole.shape, lanes].concat(), element.scalar(cx), None, whole.space);
        let operands = Values::from_slice(body.op(op).operands());
        let b = &mut Builder::before(cx, body, op);
        let cast = UnrealizedCast::build(b, &[ty], &operands[at..=at]);
        let zero = b.index(0);
        let indices: Values =
            operands[at + 1..].iter().copied().chain(lanes.iter().map(|_| zero)).collect();
        let scalars = b.op(cast).result(0);
        if at == 0 {
            let loaded = vector::Load::build(b, element, scalars, &indices);
            b.replace_op(op, &[loaded]);
        } else {
            vector::Store::build(b, operands[0], scalars, &indices);
            b.erase(op);
        }
    }
}
