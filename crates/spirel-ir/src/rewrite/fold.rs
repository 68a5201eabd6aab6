//! Applying an op's own fold.

use crate::{Builder, Folded, Op, Trait, Value};

/// Replaces `op` by the value or constant that it folds to, and returns that.
/// A commutative op gets its constant on the right in any case, which is where folds look for it.
pub fn fold(b: &mut Builder, op: Op) -> Option<Value> {
    let def = b.op(op).def();
    if let (true, &[left, right]) = (def.has(Trait::Commutative), b.op(op).operands())
        && b.constant(left).is_some()
        && b.constant(right).is_none()
    {
        b.set_operand(op, 0, right);
        b.set_operand(op, 1, left);
    }
    let value = match def.fold.filter(|_| !def.has(Trait::ConstantLike))?(b.op(op))? {
        Folded::Value(value) => value,
        Folded::Constant(attr) => {
            let ty = b.op(op).result_type();
            b.go_before(op);
            b.cx.registry().dialect(def.dialect())?.constant?(b, attr, ty)?
        }
    };
    // In a graph region, an op can be its own operand.
    (value != b.op(op).result(0)).then(|| b.replace_op(op, &[value]))?;
    Some(value)
}
