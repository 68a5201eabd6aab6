//! `vector.reduction`, and the `vector.contract` that is one instruction.

use spirel_dialects::{arith, vector};

use crate::prelude::*;
use crate::types::lanes;

fn combiner(lw: &mut Lowering, op: vector::Reduction) -> Lowered<Binary> {
    let kind = Binary::of_combiner(op.kind().combiner(op.result_type().is_float(lw.cx)))?;
    if kind.is_float() {
        lw.check_float(op.vector())?;
    }
    Ok(kind)
}

/// As MLIR's passes have it: a float sum is an `OpDot`, and other kinds take the accumulator last.
pub fn in_any_order(lw: &mut Lowering, op: vector::Reduction) -> Lowered {
    let kind = combiner(lw, op)?;
    if kind != Binary::AddF {
        let mut terms = terms(lw, op, kind);
        terms.rotate_left(op.acc().map_or(0, |_| 1));
        return Ok(combine(lw, op, kind, &terms));
    }
    let element = lw.converted_type(op.vector()).element(lw.cx);
    let has_dot = |ty| ty != Type::BF16 || lw.conversion.allows(Capability::BFloat16DotProductKHR);
    if !element.is_some_and(has_dot) {
        return in_order(lw, op);
    }
    let mut terms = lw.operands(op.acc().as_slice());
    terms.push(dot(lw, op));
    Ok(combine(lw, op, kind, &terms))
}

/// As the op is defined: from the accumulator through the lanes.
pub fn in_order(lw: &mut Lowering, op: vector::Reduction) -> Lowered {
    let kind = combiner(lw, op)?;
    let terms = terms(lw, op, kind);
    Ok(combine(lw, op, kind, &terms))
}

/// Whether the flags allow an `OpDot`, which reorders a sum and fuses a product into it.
pub fn allows_dot(op: vector::Reduction) -> bool {
    let product = op.body.defined_by::<arith::MulF>(op.vector());
    op.kind() == vector::CombiningKind::Add
        && op.fastmath().contains(FastMath::REASSOC)
        && product.is_none_or(|product| product.fastmath().contains(FastMath::CONTRACT))
}

/// The accumulator if there is one, and then the lanes.
fn terms(lw: &mut Lowering, op: vector::Reduction, kind: Binary) -> Values {
    let mut terms = Values::new();
    terms.extend(op.acc().map(|acc| lw.extended(acc, kind.extension())));
    let vector = lw.extended(op.vector(), kind.extension());
    terms.extend((0..lanes(lw.cx, lw.ty(vector))).map(|lane| lw.lane(vector, lane)));
    terms
}

fn combine(lw: &mut Lowering, op: vector::Reduction, kind: Binary, terms: &[Value]) -> Value {
    let apply = |left, right| lw.apply(kind, left, right, op.fastmath());
    terms.iter().copied().reduce(apply).expect("a vector has a lane")
}

/// The sum of the lanes, as a dot product with the factors that they came from, or with ones.
fn dot(lw: &mut Lowering, op: vector::Reduction) -> Value {
    let ty = lw.converted_type(op.vector());
    let factors = match op.body.defined_by::<arith::MulF>(op.vector()) {
        Some(product) => [lw.operand(product.lhs()), lw.operand(product.rhs())],
        None => [lw.operand(op.vector()), lw.float(ty, 1.0)],
    };
    let scalar = ty.scalar(lw.cx);
    lw.simple(spirv::Dot::DEF, scalar, &factors)
}

pub fn dot_of_bytes(lw: &mut Lowering, op: vector::Contraction) -> Lowered {
    let bytes = lw.cx.vector_type(&[4], Type::I8);
    let is_dot = op.operand_types().eq([bytes, bytes, Type::I32])
        && op.iterator_types().len() == 1
        && op.kind() == vector::CombiningKind::Add;
    if !is_dot {
        refuse!("only the sum of four products of bytes is an instruction");
    }
    lw.conversion.require(Capability::DotProductInput4x8Bit)?;
    let factors = [op.lhs(), op.rhs()].map(|factor| lw.operand(factor));
    let dot = lw.simple(spirv::SDot::DEF, Type::I32, &factors);
    let sum = lw.operand(op.acc());
    Ok(lw.emit(spirv::IAdd::DEF, [sum, dot]))
}
