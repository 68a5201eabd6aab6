//! Constants.

use spirel_ir::prelude::*;

use crate::ub;

ops! {
    family CONSTANT;

    shape { props { value: prop::Constant } results { result: ANY } }
    /// A number, or a vector or tensor of numbers.
    op Constant = "arith.constant" {
        traits: [Pure, ConstantLike],
        types: &[TypeOfProp("result", "value")],
        syntax: "attr-dict $value",
        names: name_constant,
        verify: verify_constant,
    }
}

/// Builds the constant `value`, which must have a type.
pub fn constant(b: &mut Builder, value: Attr) -> Value {
    b.shared_constant(value, |b| {
        Constant::build(b, value.ty(b.cx).expect("a constant has a type"), value)
    })
}

/// Builds an integer constant, or a splat of it if `ty` is a vector or tensor.
pub fn int_constant(b: &mut Builder, ty: Type, value: i64) -> Value {
    constant(b, b.cx.splat(ty, b.cx.int(ty.scalar(b.cx), value)))
}

/// Builds a float constant, or a splat of it if `ty` is a vector or tensor.
pub fn float_constant(b: &mut Builder, ty: Type, value: f64) -> Value {
    constant(b, b.cx.splat(ty, b.cx.float(ty.scalar(b.cx), value)))
}

/// Builds what an op of this dialect, or of one that works on its values, folded to.
pub(crate) fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    let fits = value.ty(b.cx) == Some(ty) && is_number(b.cx, value) && !has_sign(b.cx, ty);
    if fits { Some(Constant::build(b, ty, value)) } else { ub::materialize(b, value, ty) }
}

fn is_number(cx: &Context, value: Attr) -> bool {
    use AttrData::*;
    matches!(
        &*value.view(cx),
        Int(..)
            | WideInt(..)
            | Float(..)
            | Dense(_)
            | DenseStrings(..)
            | Sparse { .. }
            | DenseResource(..)
    )
}

fn has_sign(cx: &Context, ty: Type) -> bool {
    ty.is_int(cx) && !ty.is_signless_int(cx)
}

fn name_constant(namer: &mut Namer, op: OpRef) {
    let cx = op.cx();
    let result = op.result(0);
    match &*Constant(op).value().view(cx) {
        AttrData::Int(Type::I1, value) => namer.name(result, *value != 0),
        AttrData::Int(Type::INDEX, value) => namer.name(result, format_args!("c{value}")),
        AttrData::Int(ty, value) => {
            namer.name(result, format_args!("c{value}_i{}", ty.int_width(cx).unwrap_or(0)));
        }
        AttrData::WideInt(ty, value) => {
            namer.name(result, format_args!("c{value}_i{}", ty.int_width(cx).unwrap_or(0)));
        }
        _ => namer.name(result, "cst"),
    }
}

fn verify_constant(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let ty = op.result_type();
    let value = Constant(op).value();
    ensure!(!has_sign(cx, ty), op, "gives only signless integers, not {}", cx.show(ty));
    ensure!(is_number(cx, value), op, "needs a number or elements, not {}", cx.show(value));
    let has_length = !ty.is_scalable(cx) || value.as_splat(cx).is_some();
    ensure!(has_length, op, "can fill a scalable vector only with one repeated element");
    Ok(())
}
