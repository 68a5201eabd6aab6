//! Conversions between types of number.

use std::cmp::Ordering;

use spirel_ir::prelude::*;

use super::fold::fold;
use super::{FastMath, Overflow, RoundingMode};
use crate::rules::{check_compatible_shapes, element_of};

const FIXED_INT_LIKE: Constraint =
    Constraint::new("a signless integer, or a vector or tensor of those", |cx, ty| {
        ty.scalar(cx).is_signless_int(cx)
    });
const INDEX_CASTABLE: Constraint =
    Constraint::new("a signless integer or index, or a container of those", |cx, ty| {
        (SIGNLESS_OR_INDEX.accepts)(cx, ty.element(cx).unwrap_or(ty))
    });
const BITS: Constraint =
    Constraint::new("a signless integer or a float, or a container of those", |cx, ty| {
        let element = ty.element(cx).unwrap_or(ty);
        element.is_signless_int(cx) || element.is_float(cx)
    });

const SYNTAX: &str = "$input attr-dict `:` type($input) `to` type($out)";

ops! {
    family CAST;

    shape {
        operands { input: FIXED_INT_LIKE }
        results { out: FIXED_INT_LIKE }
        with { traits: [Pure, Elementwise], fold: fold, syntax: SYNTAX, verify: verify_widens }
    }
    /// Widens an integer with copies of its sign bit.
    op ExtSI = "arith.extsi";
    /// Widens an integer with zeros.
    op ExtUI = "arith.extui";

    shape {
        operands { input: FIXED_INT_LIKE }
        options { overflow_flags = "overflowFlags": Defaulted<Overflow, 0> }
        results { out: FIXED_INT_LIKE }
    }
    /// Keeps the low bits of an integer.
    op TruncI = "arith.trunci" {
        traits: [Pure, Elementwise],
        fold: fold,
        syntax: "$input (`overflow` `` $overflow_flags^)? attr-dict \
                 `:` type($input) `to` type($out)",
        verify: verify_narrows,
    }

    shape {
        operands { input: FLOAT_LIKE }
        options { fastmath: Option<FastMath> }
        results { out: FLOAT_LIKE }
    }
    /// Widens a float.
    op ExtF = "arith.extf" {
        traits: [Pure, Elementwise],
        fold: fold,
        syntax: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)",
        verify: verify_widens,
    }

    shape {
        operands { input: FLOAT_LIKE }
        options { roundingmode: Option<RoundingMode>, fastmath: Option<FastMath> }
        results { out: FLOAT_LIKE }
    }
    /// Rounds a float to a narrower one.
    op TruncF = "arith.truncf" {
        traits: [Pure, Elementwise],
        fold: fold,
        syntax: "$input ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict \
                 `:` type($input) `to` type($out)",
        verify: verify_narrows,
    }

    shape {
        operands { input: FLOAT_LIKE, scale: FLOAT_LIKE }
        options { fastmath: Option<FastMath> }
        results { out: FLOAT_LIKE }
    }
    /// Widens a float, and multiplies it by a power of two.
    op ScalingExtF = "arith.scaling_extf" {
        traits: [Pure, Elementwise],
        syntax: "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict \
                 `:` type($input) `,` type($scale) `to` type($out)",
        verify: verify_widens,
    }

    shape {
        operands { input: FLOAT_LIKE, scale: FLOAT_LIKE }
        options { roundingmode: Option<RoundingMode>, fastmath: Option<FastMath> }
        results { out: FLOAT_LIKE }
    }
    /// Divides a float by a power of two, and rounds it to a narrower one.
    op ScalingTruncF = "arith.scaling_truncf" {
        traits: [Pure, Elementwise],
        syntax: "$input `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict \
                 `:` type($input) `,` type($scale) `to` type($out)",
        verify: verify_narrows,
    }

    shape {
        operands { input: FIXED_INT_LIKE }
        results { out: FLOAT_LIKE }
        with { traits: [Pure, Elementwise], fold: fold, syntax: SYNTAX, verify: verify_shape }
    }
    /// The float nearest to a signed integer.
    op SIToFP = "arith.sitofp";
    /// The float nearest to an unsigned integer.
    op UIToFP = "arith.uitofp";

    shape {
        operands { input: FLOAT_LIKE }
        results { out: FIXED_INT_LIKE }
        with { traits: [Pure, Elementwise], fold: fold, syntax: SYNTAX, verify: verify_shape }
    }
    /// Rounds a float toward zero, to a signed integer.
    op FPToSI = "arith.fptosi";
    /// Rounds a float toward zero, to an unsigned integer.
    op FPToUI = "arith.fptoui";

    shape {
        operands { input: INDEX_CASTABLE }
        results { out: INDEX_CASTABLE }
        with { traits: [Pure, Elementwise], fold: fold, syntax: SYNTAX, verify: verify_index_cast }
    }
    /// Converts between `index` and a signed integer.
    op IndexCast = "arith.index_cast";
    /// Converts between `index` and an unsigned integer.
    op IndexCastUI = "arith.index_castui";

    shape { operands { input: BITS } results { out: BITS } }
    /// Reads the same bits as another type.
    op Bitcast = "arith.bitcast" {
        traits: [Pure, Elementwise],
        fold: fold,
        syntax: SYNTAX,
        verify: |v, op| verify_widths(v, op, Ordering::Equal, "one of the same width"),
    }
}

fn verify_shape(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let from = op.operand_type(0);
    let to = op.result_type();
    let same = match (from.data(cx), to.data(cx)) {
        (TypeData::MemRef(_), _) | (_, TypeData::MemRef(_)) => {
            return check_compatible_shapes(op, op.operand(0), op.result(0));
        }
        (
            TypeData::Tensor { shape, encoding, .. },
            TypeData::Tensor { shape: other, encoding: code, .. },
        ) => (shape, encoding) == (other, code),
        _ => from.shape(cx) == to.shape(cx) && from.is_memref(cx) == to.is_memref(cx),
    };
    ensure!(same, op, "must keep the shape, but casts {} to {}", cx.show(from), cx.show(to));
    Ok(())
}

fn verify_widths(v: &Verifier, op: OpRef, order: Ordering, wanted: &str) -> Result {
    let cx = v.cx;
    let from = element_of(op, op.operand(0));
    let to = element_of(op, op.result(0));
    let fits = to.bit_width(cx).cmp(&from.bit_width(cx)) == order;
    ensure!(fits, op, "must cast {} to {wanted}, not to {}", cx.show(from), cx.show(to));
    verify_shape(v, op)
}

fn verify_widens(v: &Verifier, op: OpRef) -> Result {
    verify_widths(v, op, Ordering::Greater, "a wider type")
}

fn verify_narrows(v: &Verifier, op: OpRef) -> Result {
    verify_widths(v, op, Ordering::Less, "a narrower type")
}

fn verify_index_cast(v: &Verifier, op: OpRef) -> Result {
    verify_one_index(v, op)?;
    verify_shape(v, op)
}

/// Checks that a cast has `index` on just one side.
pub(crate) fn verify_one_index(_: &Verifier, op: OpRef) -> Result {
    let is_index = |value| element_of(op, value) == Type::INDEX;
    let fits = is_index(op.operand(0)) != is_index(op.result(0));
    ensure!(fits, op, "needs index on one side and an integer on the other");
    Ok(())
}
