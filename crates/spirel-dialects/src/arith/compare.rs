//! Comparisons, and the choice between two values.

use spirel_ir::prelude::*;

use super::fold::fold;
use super::{CmpFPredicate, CmpIPredicate, FastMathProp};
use crate::rules::check_type;

ops! {
    family COMPARE;

    shape {
        operands { lhs: INT_LIKE, rhs: INT_LIKE }
        props { predicate: CmpIPredicate }
        results { result: BOOL_LIKE }
    }
    /// Compares integers.
    op CmpI = "arith.cmpi" {
        traits: [Pure, Elementwise],
        fold: fold,
        types: &[Same("lhs rhs"), Derived("result", "lhs", BOOLS_OF_SHAPE)],
        syntax: "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
    }

    shape {
        operands { lhs: FLOAT_LIKE, rhs: FLOAT_LIKE }
        props { predicate: CmpFPredicate }
        options { fastmath: FastMathProp }
        results { result: BOOL_LIKE }
    }
    /// Compares floats.
    op CmpF = "arith.cmpf" {
        traits: [Pure, Elementwise],
        fold: fold,
        types: &[Same("lhs rhs"), Derived("result", "lhs", BOOLS_OF_SHAPE)],
        syntax: "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
    }

    shape {
        operands { condition: BOOL_LIKE, true_value: ANY, false_value: ANY }
        results { result: ANY }
    }
    /// One of two values, as a whole or element by element.
    op Select = "arith.select" {
        traits: [Pure, Elementwise],
        fold: fold,
        types: &[Same("result true_value false_value")],
        parse: parse_select,
        print: print_select,
        verify: verify_select,
    }
}

/// Builds a comparison of integers.
pub fn cmpi(b: &mut Builder, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
    CmpI::build(b, b.ty(lhs).with_element(b.cx, Type::I1), lhs, rhs, predicate)
}

/// Builds a comparison of floats.
pub fn cmpf(b: &mut Builder, predicate: CmpFPredicate, lhs: Value, rhs: Value) -> Value {
    CmpF::build(b, b.ty(lhs).with_element(b.cx, Type::I1), lhs, rhs, predicate)
}

/// Builds a choice between two values.
pub fn select(b: &mut Builder, condition: Value, if_true: Value, if_false: Value) -> Value {
    Select::build(b, b.ty(if_true), condition, if_true, if_false)
}

fn parse_select(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let names = p.operands()?;
    ensure!(names.len() == 3, loc, "expected 3 operands, but found {}", names.len());
    p.attr_dict(state)?;
    let first = p.colon_type()?;
    let (condition, ty) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
    state.operands = p.resolve_all(&names, &[condition, ty, ty], loc)?;
    state.results.push(ty);
    Ok(())
}

fn print_select(p: &mut Printer, op: OpRef) {
    p.text(" ").values(op.operands()).attr_dict(op, &[]).text(" : ");
    if op.operand_type(0) != Type::I1 {
        p.ty(op.operand_type(0)).text(", ");
    }
    p.ty(op.result_type());
}

fn verify_select(v: &Verifier, op: OpRef) -> Result {
    match op.operand_type(0) {
        Type::I1 => Ok(()),
        ty => check_type(op, "its condition", ty, op.result_type().with_element(v.cx, Type::I1)),
    }
}
