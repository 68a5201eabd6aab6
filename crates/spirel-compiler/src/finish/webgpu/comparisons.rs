//! WGSL has no test for NaN or infinity, and one comparison for the ordered and the unordered.

use spirel_ir::{Attr, Builder, Op, OpDef, OpKind, Type, Value};
use spirel_spirv as spirv;

/// Those of an `f32`, the only float that is left.
const MAGNITUDE_BITS: i64 = 0x7FFF_FFFF;
const INFINITY_BITS: i64 = 0x7F80_0000;

/// None if the op `id` can stay.
pub(super) fn expand(b: &mut Builder, id: Op) -> Option<()> {
    let op = b.op(id);
    let kind = op.kind();
    let ty = op.result_types().next()?;
    let result = match (kind, op.operands()) {
        (spirv::IsNan::KIND, &[x]) => is_nan(b, x),
        (spirv::IsInf::KIND, &[x]) => compare_with_infinity(b, spirv::IEqual::DEF, x),
        (spirv::LogicalAnd::KIND, &[x, y]) if ty != Type::I1 => both(b, x, y),
        (spirv::LogicalOr::KIND, &[x, y]) if ty != Type::I1 => either(b, x, y),
        // What `!=` gives for a NaN depends on the back end.
        (spirv::FOrdNotEqual::KIND, &[x, y]) => {
            let differs = b.simple(spirv::FOrdNotEqual::DEF, ty, &[x, y]);
            let is_unordered = is_unordered(b, x, y);
            let is_ordered = b.simple(spirv::LogicalNot::DEF, ty, &[is_unordered]);
            both(b, differs, is_ordered)
        }
        (_, &[x, y]) => {
            let holds = b.simple(ordered_form(kind)?, ty, &[x, y]);
            let is_unordered = is_unordered(b, x, y);
            either(b, holds, is_unordered)
        }
        _ => return None,
    };
    b.replace_op(id, &[result]);
    Some(())
}

fn ordered_form(unordered: OpKind) -> Option<&'static OpDef> {
    Some(match unordered {
        spirv::FUnordEqual::KIND => spirv::FOrdEqual::DEF,
        spirv::FUnordNotEqual::KIND => spirv::FOrdNotEqual::DEF,
        spirv::FUnordLessThan::KIND => spirv::FOrdLessThan::DEF,
        spirv::FUnordLessThanEqual::KIND => spirv::FOrdLessThanEqual::DEF,
        spirv::FUnordGreaterThan::KIND => spirv::FOrdGreaterThan::DEF,
        spirv::FUnordGreaterThanEqual::KIND => spirv::FOrdGreaterThanEqual::DEF,
        _ => return None,
    })
}

fn is_unordered(b: &mut Builder, x: Value, y: Value) -> Value {
    let [x, y] = [x, y].map(|float| is_nan(b, float));
    either(b, x, y)
}

fn is_nan(b: &mut Builder, float: Value) -> Value {
    compare_with_infinity(b, spirv::UGreaterThan::DEF, float)
}

/// Compares the bits of its magnitude, which a driver that assumes finite floats cannot fold.
fn compare_with_infinity(b: &mut Builder, comparison: &'static OpDef, float: Value) -> Value {
    let cx = b.cx;
    let words = b.ty(float).with_element(cx, Type::I32);
    let bits = b.simple(spirv::Bitcast::DEF, words, &[float]);
    let [mask, infinity] =
        [MAGNITUDE_BITS, INFINITY_BITS].map(|it| splat(b, words, cx.int(Type::I32, it)));
    let magnitude = b.simple(spirv::BitwiseAnd::DEF, words, &[bits, mask]);
    b.simple(comparison, words.with_element(cx, Type::I1), &[magnitude, infinity])
}

/// WGSL's `&&` takes no vectors, but a selection does.
fn both(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let never = splat(b, ty, Attr::FALSE);
    spirv::Select::build(b, ty, x, y, never)
}

fn either(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let always = splat(b, ty, Attr::TRUE);
    spirv::Select::build(b, ty, x, always, y)
}

fn splat(b: &mut Builder, ty: Type, scalar: Attr) -> Value {
    spirv::Constant::build(b, ty, b.cx.splat(ty, scalar))
}
