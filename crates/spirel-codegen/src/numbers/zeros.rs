//! The lavapipe of Mesa 22 takes `x * 0`, `0 / x` and `x + 0` for granted as it makes machine code,
//! after all that heeds a kernel's float controls.

use spirel_dialects::gpu::Dimension;
use spirel_dialects::{arith, gpu, math};
use spirel_ir::{Body, Builder, Context, Op, OpRef, Type, Value};
use spirel_math::{Num, SharedBuilder};

pub(crate) fn hide_zeros(cx: &Context, body: &mut Body) {
    expose_signs_of_booleans(cx, body);
    let is_arithmetic = |op: &OpRef| {
        matches!(
            op.kind(),
            arith::AddF::KIND
                | arith::SubF::KIND
                | arith::MulF::KIND
                | arith::DivF::KIND
                | math::Fma::KIND
        ) || op.kind() == arith::Select::KIND
            && op.result_type().scalar(cx).float_kind(cx).is_some()
    };
    let mut zeros: Vec<(Op, usize, Value)> = Vec::new();
    for op in body.attached_ops().filter(is_arithmetic) {
        let operands = op.operands().iter().copied().enumerate();
        let found = operands.filter(|&(_, operand)| has_zero(body, operand));
        zeros.extend(found.map(|(position, zero)| (op.id, position, zero)));
    }
    for (op, position, value) in zeros {
        let b = &SharedBuilder::new(Builder::before(cx, body, op));
        let zero = Num { b, value };
        let workgroups = zero.build(|b| gpu::GridDim::build(b, Type::INDEX, Dimension::X));
        let hidden = zero.unless(workgroups.equals(0), 1.0);
        b.borrow_mut().set_operand(op, position, hidden.value);
    }
}

/// The driver negates a boolean's 1 or 0 to make -1 or 0 of it.
fn expose_signs_of_booleans(cx: &Context, body: &mut Body) {
    let casts = body.all_of::<arith::SIToFP>();
    let casts = casts.filter(|op| op.operand_type(0).scalar(cx) == Type::I1);
    for (op, flag, float) in
        casts.map(|op| (op.id, op.operand(0), op.result(0))).collect::<Vec<_>>()
    {
        let b = &SharedBuilder::new(Builder::before(cx, body, op));
        let chosen = Num { b, value: float }.constant(0.0).unless(Num { b, value: flag }, -1.0);
        b.borrow_mut().replace_op(op, &[chosen.value]);
    }
}

/// Whether it is a constant 0 of either sign, or a vector of constants, one of which may be.
fn has_zero(body: &Body, value: Value) -> bool {
    let Some(constant) = body.constant(value) else { return false };
    let cx = body.cx();
    let is_float = body.ty(value).scalar(cx).float_kind(cx).is_some();
    is_float && constant.as_float(cx).is_none_or(|number| number == 0.0)
}
