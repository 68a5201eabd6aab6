//! Ops on the bits of integers.

use crate::prelude::*;
use crate::syntax::{UNARY, UNIFORM};

ops! {
    family BIT_OPS;

    shape {
        operands { operand1: INTS, operand2: INTS }
        results { result: INTS }
        with {
            traits: [Pure, Commutative, UsableInSpecConstant],
            types: &[Same("result operand1 operand2")],
            syntax: UNIFORM,
        }
    }
    /// Keeps the bits that are set in both operands.
    op BitwiseAnd = "spirv.BitwiseAnd" { opcode: Opcode::BitwiseAnd, fold: folds::and }
    /// Keeps the bits that are set in either operand.
    op BitwiseOr = "spirv.BitwiseOr" { opcode: Opcode::BitwiseOr, fold: folds::or }
    /// Keeps the bits that are set in just one operand.
    op BitwiseXor = "spirv.BitwiseXor" { opcode: Opcode::BitwiseXor, fold: folds::xor }

    shape {
        operands { operand: INTS }
        results { result: INTS }
        with { traits: [Pure], types: &[Same("operand result")], syntax: UNARY }
    }
    /// Flips every bit.
    op Not = "spirv.Not" { opcode: Opcode::Not, traits: [UsableInSpecConstant], fold: folds::not }
    /// Counts the bits that are set.
    op BitCount = "spirv.BitCount" { opcode: Opcode::BitCount }
    /// Reverses the order of the bits.
    op BitReverse = "spirv.BitReverse" { opcode: Opcode::BitReverse }

    shape {
        operands { operand1: INTS, operand2: INTS }
        results { result: INTS }
        with {
            traits: [Pure, UsableInSpecConstant],
            types: &[Same("operand1 result")],
            syntax: "operands attr-dict `:` type($operand1) `,` type($operand2)",
            verify: same_shape,
        }
    }
    /// Shifts left, and fills with zeros.
    op ShiftLeftLogical = "spirv.ShiftLeftLogical" {
        opcode: Opcode::ShiftLeftLogical,
        fold: folds::shift_left,
    }
    /// Shifts right, and fills with zeros.
    op ShiftRightLogical = "spirv.ShiftRightLogical" {
        opcode: Opcode::ShiftRightLogical,
        fold: folds::shift_right,
    }
    /// Shifts right, and fills with the sign bit.
    op ShiftRightArithmetic = "spirv.ShiftRightArithmetic" {
        opcode: Opcode::ShiftRightArithmetic,
        fold: folds::signed_shift_right,
    }

    shape {
        operands { base: INTS, offset: INTEGER, count: INTEGER }
        results { result: INTS }
        with { traits: [Pure], types: &[Same("base result")], syntax: BIT_FIELD }
    }
    /// Takes `count` bits from `offset` on, and extends their sign.
    op BitFieldSExtract = "spirv.BitFieldSExtract" {
        opcode: Opcode::BitFieldSExtract,
        traits: [SignedOp],
    }
    /// Takes `count` bits from `offset` on, and extends them with zeros.
    op BitFieldUExtract = "spirv.BitFieldUExtract" {
        opcode: Opcode::BitFieldUExtract,
        traits: [UnsignedOp],
    }

    shape {
        operands { base: INTS, insert: INTS, offset: INTEGER, count: INTEGER }
        results { result: INTS }
        with { traits: [Pure], types: &[Same("base insert result")], syntax: BIT_FIELD }
    }
    /// Replaces `count` bits from `offset` on by the low bits of `insert`.
    op BitFieldInsert = "spirv.BitFieldInsert" { opcode: Opcode::BitFieldInsert }
}

const BIT_FIELD: &str = "operands attr-dict `:` type($base) `,` type($offset) `,` type($count)";
