//! Arithmetic and logic on integers.

use spirel_ir::prelude::*;

use super::Overflow;
use super::fold::fold;
use crate::syntax::name_as_declared;

ops! {
    family INTEGER;

    shape {
        operands { lhs: INT_LIKE, rhs: INT_LIKE }
        options { overflow_flags = "overflowFlags": Defaulted<Overflow, 0> }
        results { result: INT_LIKE }
        with {
            traits: [Pure, Elementwise],
            fold: fold,
            types: &[Same("result lhs rhs")],
            syntax: "$lhs `,` $rhs (`overflow` `` $overflow_flags^)? attr-dict `:` type($result)",
        }
    }
    /// Adds, and wraps on overflow.
    op AddI = "arith.addi" { traits: [Commutative] }
    /// Subtracts, and wraps on overflow.
    op SubI = "arith.subi";
    /// Multiplies, and wraps on overflow.
    op MulI = "arith.muli" { traits: [Commutative] }
    /// Shifts left.
    op ShLI = "arith.shli";

    shape {
        operands { lhs: INT_LIKE, rhs: INT_LIKE }
        options { is_exact = "isExact": prop::Flag }
        results { result: INT_LIKE }
        with {
            traits: [NoEffect, Elementwise],
            fold: fold,
            types: &[Same("result lhs rhs")],
            syntax: "$lhs `,` $rhs (`exact` $is_exact^)? attr-dict `:` type($result)",
        }
    }
    /// Divides signed numbers, rounding toward zero.
    op DivSI = "arith.divsi";
    /// Divides unsigned numbers, rounding down.
    op DivUI = "arith.divui";
    /// Shifts right, and fills with the sign bit.
    op ShRSI = "arith.shrsi" { traits: [Pure] }
    /// Shifts right, and fills with zeros.
    op ShRUI = "arith.shrui" { traits: [Pure] }

    shape {
        operands { lhs: INT_LIKE, rhs: INT_LIKE }
        results { result: INT_LIKE }
        with {
            traits: [NoEffect, Elementwise],
            fold: fold,
            types: &[Same("result lhs rhs")],
            syntax: "$lhs `,` $rhs attr-dict `:` type($result)",
        }
    }
    /// Divides signed numbers, rounding up.
    op CeilDivSI = "arith.ceildivsi";
    /// Divides unsigned numbers, rounding up.
    op CeilDivUI = "arith.ceildivui";
    /// Divides signed numbers, rounding down.
    op FloorDivSI = "arith.floordivsi";
    /// The remainder of a signed division, which has the sign of `lhs`.
    op RemSI = "arith.remsi";
    /// The remainder of an unsigned division.
    op RemUI = "arith.remui";
    /// The bits that are set in both.
    op AndI = "arith.andi" { traits: [Pure, Commutative] }
    /// The bits that are set in either.
    op OrI = "arith.ori" { traits: [Pure, Commutative] }
    /// The bits that are set in just one.
    op XOrI = "arith.xori" { traits: [Pure, Commutative] }
    /// The greater of two signed numbers.
    op MaxSI = "arith.maxsi" { traits: [Pure, Commutative] }
    /// The greater of two unsigned numbers.
    op MaxUI = "arith.maxui" { traits: [Pure, Commutative] }
    /// The lesser of two signed numbers.
    op MinSI = "arith.minsi" { traits: [Pure, Commutative] }
    /// The lesser of two unsigned numbers.
    op MinUI = "arith.minui" { traits: [Pure, Commutative] }

    shape {
        operands { lhs: INT_LIKE, rhs: INT_LIKE }
        results { sum: INT_LIKE, overflow: BOOL_LIKE }
    }
    /// Adds unsigned numbers, and says whether the sum wrapped.
    op AddUIExtended = "arith.addui_extended" {
        traits: [Pure, Commutative, Elementwise],
        types: &[Same("sum lhs rhs")],
        syntax: "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
        names: name_as_declared,
    }

    shape {
        operands { lhs: INT_LIKE, rhs: INT_LIKE }
        results { low: INT_LIKE, high: INT_LIKE }
        with {
            traits: [Pure, Commutative, Elementwise],
            types: &[Same("lhs rhs low high")],
            syntax: "$lhs `,` $rhs attr-dict `:` type($lhs)",
            names: name_as_declared,
        }
    }
    /// Both halves of the product of signed numbers.
    op MulSIExtended = "arith.mulsi_extended";
    /// Both halves of the product of unsigned numbers.
    op MulUIExtended = "arith.mului_extended";
}
