//! WGSL works out an expression of constants when it creates the shader, and fails there on an
//! infinity, a NaN, an overflow, a division by zero or too long a shift. What is read from a
//! variable is no constant, so such numbers go through one.

use rustc_hash::FxHashSet;
use spirel_ir::grammar::StorageClass;
use spirel_ir::{Attr, Body, Builder, Context, Op, OpRef, Position, Type, Value};
use spirel_spirv as spirv;

pub(super) fn hide(cx: &Context, body: &mut Body) {
    let mut constants = FxHashSet::<Value>::default();
    // Definitions come before their uses in this order.
    for id in body.all_ops() {
        let op = body.op(id);
        let is_constant = |operand: &Value| constants.contains(operand);
        let takes_only_constants = op.operands().iter().all(is_constant);
        match op.kind() {
            spirv::Constant::KIND if !has_literal(cx, spirv::Constant(op).value()) => {
                build_from_bits(&mut Builder::before(cx, body, id), id);
            }
            spirv::Constant::KIND | spirv::Undef::KIND => _ = constants.insert(op.result(0)),
            _ if only_moves_lanes(op) && takes_only_constants => _ = constants.insert(op.result(0)),
            _ if is_arithmetic(op) && takes_only_constants => hide_operand(cx, body, id, 0),
            _ => {}
        }
        let op = body.op(id);
        if op.is_attached() && may_reject(op) && constants.contains(&op.operand(1)) {
            hide_operand(cx, body, id, 1);
        }
    }
}

fn only_moves_lanes(op: OpRef) -> bool {
    matches!(
        op.kind(),
        spirv::CompositeConstruct::KIND
            | spirv::CompositeExtract::KIND
            | spirv::CompositeInsert::KIND
            | spirv::VectorShuffle::KIND
    )
}

fn is_arithmetic(op: OpRef) -> bool {
    let is_number = |ty: Type| ty.scalar(op.cx()).is_scalar(op.cx());
    !op.operands().is_empty() && op.results().len() == 1 && is_number(op.result_type())
}

/// Whether WGSL may reject the op for its second operand alone, if that is a constant.
fn may_reject(op: OpRef) -> bool {
    let second = || op.body.constant(op.operand(1))?.as_splat(op.cx())?.as_int(op.cx());
    match op.kind() {
        spirv::SDiv::KIND | spirv::UDiv::KIND | spirv::SRem::KIND | spirv::UMod::KIND => {
            second().is_none_or(|divisor| divisor == 0)
        }
        spirv::ShiftLeftLogical::KIND
        | spirv::ShiftRightLogical::KIND
        | spirv::ShiftRightArithmetic::KIND => {
            second().is_none_or(|distance| !(0..32).contains(&distance))
        }
        _ => false,
    }
}

fn hide_operand(cx: &Context, body: &mut Body, id: Op, position: usize) {
    let b = &mut Builder::before(cx, body, id);
    let operand = b.op(id).operand(position);
    let hidden = through_variable(b, operand);
    b.set_operand(id, position, hidden);
}

fn through_variable(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let pointer = b.cx.pointer_type(ty, StorageClass::Function);
    let start = Position::start(b, b.entry().expect("the function has a body").id);
    let variable =
        b.at(start, |b| spirv::Variable::build(b, pointer, None, StorageClass::Function));
    spirv::Store::build(b, variable, value);
    spirv::Load::build(b, ty, variable)
}

/// Whether WGSL can write each of its numbers.
fn has_literal(cx: &Context, value: Attr) -> bool {
    match value.as_dense(cx) {
        Some(dense) if dense.ty().scalar(cx) == Type::F32 => {
            floats_in(dense.bytes()).all(is_literal)
        }
        _ => value.as_float(cx).is_none_or(|float| is_literal(float as f32)),
    }
}

/// naga writes the greatest float with digits that a browser finds too great.
fn is_literal(float: f32) -> bool {
    float.abs() < f32::MAX
}

fn floats_in(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes)
}

fn build_from_bits(b: &mut Builder, id: Op) {
    let cx = b.cx;
    let constant = spirv::Constant(b.op(id));
    let ty = constant.result_type();
    let value = constant.value();
    let float = match value.as_dense(cx) {
        None => from_bits(b, value.as_bits(cx).expect("it is a float")),
        Some(dense) if ty.is_vector(cx) => {
            let words = ty.with_element(cx, Type::I32);
            let bits = spirv::Constant::build(b, words, cx.dense_from_bytes(words, dense.bytes()));
            let bits = through_variable(b, bits);
            b.simple(spirv::Bitcast::DEF, ty, &[bits])
        }
        Some(_) => return patch_table(b, id),
    };
    b.replace_op(id, &[float]);
}

fn from_bits(b: &mut Builder, bits: u64) -> Value {
    let bits = spirv::Constant::build(b, Type::I32, b.cx.scalar_from_bits(Type::I32, bits));
    let bits = through_variable(b, bits);
    b.simple(spirv::Bitcast::DEF, Type::F32, &[bits])
}

/// An array is the first value of a variable. That starts with zeros where WGSL has no literal,
/// and gets those numbers by stores.
fn patch_table(b: &mut Builder, id: Op) {
    let cx = b.cx;
    let constant = spirv::Constant(b.op(id));
    let table = constant.value().as_dense(cx).expect("an array is dense");
    let variables: Vec<Op> = b.users(constant.result(0)).map(|variable| variable.id).collect();
    let literals = floats_in(table.bytes()).map(|it| if is_literal(it) { it } else { 0.0 });
    let literals: Vec<u8> = literals.flat_map(f32::to_le_bytes).collect();
    b.set(id, spirv::Constant::PROPS.value, cx.dense_from_bytes(table.ty(), literals));

    let length = table.ty().element_count(cx).expect("a constant has a static shape");
    let pointer = cx.pointer_type(Type::F32, StorageClass::Function);
    for variable in variables {
        b.position = Position::after(b.op(variable));
        let variable = b.op(variable).result(0);
        for position in 0..length {
            let bits = table.bits(position as usize);
            if is_literal(f32::from_bits(bits as u32)) {
                continue;
            }
            let index = spirv::Constant::build(b, Type::I32, cx.int(Type::I32, position));
            let element = spirv::AccessChain::build(b, pointer, variable, &[index]);
            let float = from_bits(b, bits);
            spirv::Store::build(b, element, float);
        }
    }
}
