//! Comparisons, and ops on booleans.

use spirel_ir::def::TypeRule;

use crate::prelude::*;
use crate::syntax::UNARY;

const COMPARISON: &str = "$operand1 `,` $operand2 `:` type($operand1) attr-dict";
const COMPARED: &[TypeRule] = &[Same("operand1 operand2"), Derived("result", "operand1", BOOLS_OF_SHAPE)];

ops! {
    family LOGICAL_OPS;

    shape {
        operands { operand1: INTS, operand2: INTS }
        results { result: BOOLS }
        with { traits: [Pure, UsableInSpecConstant], types: COMPARED, syntax: COMPARISON }
    }
    /// Whether two integers are equal.
    op IEqual = "spirv.IEqual" { opcode: Opcode::IEqual, traits: [Commutative], fold: folds::equal }
    /// Whether two integers differ.
    op INotEqual = "spirv.INotEqual" {
        opcode: Opcode::INotEqual,
        traits: [Commutative],
        fold: folds::not_equal,
    }
    /// `<` on signed integers.
    op SLessThan = "spirv.SLessThan" {
        opcode: Opcode::SLessThan,
        traits: [SignedOp],
        fold: folds::signed_less,
    }
    /// `<=` on signed integers.
    op SLessThanEqual = "spirv.SLessThanEqual" {
        opcode: Opcode::SLessThanEqual,
        traits: [SignedOp],
        fold: folds::signed_at_most,
    }
    /// `>` on signed integers.
    op SGreaterThan = "spirv.SGreaterThan" {
        opcode: Opcode::SGreaterThan,
        traits: [SignedOp],
        fold: folds::signed_greater,
    }
    /// `>=` on signed integers.
    op SGreaterThanEqual = "spirv.SGreaterThanEqual" {
        opcode: Opcode::SGreaterThanEqual,
        traits: [SignedOp],
        fold: folds::signed_at_least,
    }
    /// `<` on unsigned integers.
    op ULessThan = "spirv.ULessThan" {
        opcode: Opcode::ULessThan,
        traits: [UnsignedOp],
        fold: folds::unsigned_less,
    }
    /// `<=` on unsigned integers.
    op ULessThanEqual = "spirv.ULessThanEqual" {
        opcode: Opcode::ULessThanEqual,
        traits: [UnsignedOp],
        fold: folds::unsigned_at_most,
    }
    /// `>` on unsigned integers.
    op UGreaterThan = "spirv.UGreaterThan" {
        opcode: Opcode::UGreaterThan,
        traits: [UnsignedOp],
        fold: folds::unsigned_greater,
    }
    /// `>=` on unsigned integers.
    op UGreaterThanEqual = "spirv.UGreaterThanEqual" {
        opcode: Opcode::UGreaterThanEqual,
        traits: [UnsignedOp],
        fold: folds::unsigned_at_least,
    }

    shape {
        operands { operand1: FLOATS, operand2: FLOATS }
        results { result: BOOLS }
        with { traits: [Pure], types: COMPARED, syntax: COMPARISON }
    }
    /// `==` on floats; false for a NaN.
    op FOrdEqual = "spirv.FOrdEqual" { opcode: Opcode::FOrdEqual, traits: [Commutative] }
    /// `!=` on floats; false for a NaN.
    op FOrdNotEqual = "spirv.FOrdNotEqual" { opcode: Opcode::FOrdNotEqual, traits: [Commutative] }
    /// `<` on floats; false for a NaN.
    op FOrdLessThan = "spirv.FOrdLessThan" { opcode: Opcode::FOrdLessThan }
    /// `<=` on floats; false for a NaN.
    op FOrdLessThanEqual = "spirv.FOrdLessThanEqual" { opcode: Opcode::FOrdLessThanEqual }
    /// `>` on floats; false for a NaN.
    op FOrdGreaterThan = "spirv.FOrdGreaterThan" { opcode: Opcode::FOrdGreaterThan }
    /// `>=` on floats; false for a NaN.
    op FOrdGreaterThanEqual = "spirv.FOrdGreaterThanEqual" { opcode: Opcode::FOrdGreaterThanEqual }
    /// `==` on floats; true for a NaN.
    op FUnordEqual = "spirv.FUnordEqual" { opcode: Opcode::FUnordEqual, traits: [Commutative] }
    /// `!=` on floats; true for a NaN.
    op FUnordNotEqual = "spirv.FUnordNotEqual" {
        opcode: Opcode::FUnordNotEqual,
        traits: [Commutative],
    }
    /// `<` on floats; true for a NaN.
    op FUnordLessThan = "spirv.FUnordLessThan" { opcode: Opcode::FUnordLessThan }
    /// `<=` on floats; true for a NaN.
    op FUnordLessThanEqual = "spirv.FUnordLessThanEqual" { opcode: Opcode::FUnordLessThanEqual }
    /// `>` on floats; true for a NaN.
    op FUnordGreaterThan = "spirv.FUnordGreaterThan" { opcode: Opcode::FUnordGreaterThan }
    /// `>=` on floats; true for a NaN.
    op FUnordGreaterThanEqual = "spirv.FUnordGreaterThanEqual" {
        opcode: Opcode::FUnordGreaterThanEqual,
    }
    /// Whether neither float is a NaN.
    op Ordered = "spirv.Ordered" { opcode: Opcode::Ordered, traits: [Commutative] }
    /// Whether either float is a NaN.
    op Unordered = "spirv.Unordered" { opcode: Opcode::Unordered, traits: [Commutative] }

    shape {
        operands { operand: FLOATS }
        results { result: BOOLS }
        with {
            traits: [Pure],
            types: &[Derived("result", "operand", BOOLS_OF_SHAPE)],
            syntax: UNARY,
        }
    }
    /// Whether a float is a NaN.
    op IsNan = "spirv.IsNan" { opcode: Opcode::IsNan }
    /// Whether a float is infinite.
    op IsInf = "spirv.IsInf" { opcode: Opcode::IsInf }
    /// Whether a float is neither infinite nor a NaN.
    op IsFinite = "spirv.IsFinite" { opcode: Opcode::IsFinite }

    shape {
        operands { operand1: BOOLS, operand2: BOOLS }
        results { result: BOOLS }
        with {
            traits: [Pure, Commutative, UsableInSpecConstant],
            types: &[Same("operand1 operand2 result")],
            syntax: COMPARISON,
        }
    }
    /// Whether both are true.
    op LogicalAnd = "spirv.LogicalAnd" { opcode: Opcode::LogicalAnd, fold: folds::and }
    /// Whether either is true.
    op LogicalOr = "spirv.LogicalOr" { opcode: Opcode::LogicalOr, fold: folds::or }
    /// Whether two booleans are equal.
    op LogicalEqual = "spirv.LogicalEqual" { opcode: Opcode::LogicalEqual, fold: folds::equal }
    /// Whether two booleans differ.
    op LogicalNotEqual = "spirv.LogicalNotEqual" {
        opcode: Opcode::LogicalNotEqual,
        fold: folds::xor,
    }

    shape {
        operands { operand: BOOLS }
        results { result: BOOLS }
        with {
            traits: [Pure, UsableInSpecConstant],
            types: &[Same("operand result")],
            syntax: UNARY,
        }
    }
    /// Negates a boolean.
    op LogicalNot = "spirv.LogicalNot" {
        opcode: Opcode::LogicalNot,
        fold: folds::not,
        canonicalize: folds::negate_comparison,
    }

    shape {
        operands { condition: BOOLS, true_value: VALUE, false_value: VALUE }
        results { result: VALUE }
        with {
            traits: [Pure, UsableInSpecConstant],
            types: &[Same("result true_value false_value")],
            syntax: "operands attr-dict `:` type($condition) `,` type($result)",
        }
    }
    /// Picks one of two values: whole, or component by component.
    op Select = "spirv.Select" {
        opcode: Opcode::Select,
        verify: verify_select,
        fold: folds::select,
    }

    shape { operands { condition: BOOL } }
    /// Promises the compiler that a condition holds.
    op KHRAssumeTrue = "spirv.KHR.AssumeTrue" {
        opcode: Opcode::AssumeTrueKHR,
        syntax: "$condition attr-dict",
    }
}

fn verify_select(v: &Verifier, op: OpRef) -> Result {
    if op.operand_type(0) == Type::I1 { Ok(()) } else { same_shape(v, op) }
}
