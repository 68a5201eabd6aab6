//! Arithmetic on floats.

use spirel_ir::prelude::*;

use super::FastMathProp;
use super::fold::fold;

ops! {
    family FLOAT_ARITHMETIC;

    shape {
        operands { lhs: FLOAT_LIKE, rhs: FLOAT_LIKE }
        options { fastmath: FastMathProp }
        results { result: FLOAT_LIKE }
        with {
            traits: [Pure, Elementwise],
            fold: fold,
            types: &[Same("result lhs rhs")],
            syntax: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        }
    }
    /// Adds.
    op AddF = "arith.addf" { traits: [Commutative] }
    /// Subtracts.
    op SubF = "arith.subf";
    /// Multiplies.
    op MulF = "arith.mulf" { traits: [Commutative] }
    /// Divides.
    op DivF = "arith.divf";
    /// The remainder of a division, which has the sign of `lhs`.
    op RemF = "arith.remf";
    /// The greater of two, or NaN if either is.
    op MaximumF = "arith.maximumf" { traits: [Commutative] }
    /// The lesser of two, or NaN if either is.
    op MinimumF = "arith.minimumf" { traits: [Commutative] }
    /// The greater of two; a NaN is passed over.
    op MaxNumF = "arith.maxnumf" { traits: [Commutative] }
    /// The lesser of two; a NaN is passed over.
    op MinNumF = "arith.minnumf" { traits: [Commutative] }

    shape {
        operands { operand: FLOAT_LIKE }
        options { fastmath: FastMathProp }
        results { result: FLOAT_LIKE }
    }
    /// Flips the sign.
    op NegF = "arith.negf" {
        traits: [Pure, Elementwise],
        fold: fold,
        types: &[Same("result operand")],
        syntax: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    }
}
