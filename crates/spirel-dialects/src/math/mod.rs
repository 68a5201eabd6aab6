//! The `math` dialect: elementary functions, rounding and bit counts.

mod fold;

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

use self::fold::fold;
use crate::arith::{self, FastMathProp};
use crate::rules::check_compatible_shapes;
use crate::syntax::name_as_declared;

pub static DIALECT: Dialect =
    Dialect { families: &[MATH], constant: Some(arith::materialize), ..Dialect::named("math") };

ops! {
    family MATH;

    shape {
        operands { operand: FLOAT_LIKE }
        options { fastmath: FastMathProp }
        results { result: FLOAT_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("result operand")],
            fold: fold,
            syntax: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        }
    }
    /// The magnitude.
    op AbsF = "math.absf";
    /// The inverse cosine.
    op Acos = "math.acos";
    /// The inverse hyperbolic cosine.
    op Acosh = "math.acosh";
    /// The inverse sine.
    op Asin = "math.asin";
    /// The inverse hyperbolic sine.
    op Asinh = "math.asinh";
    /// The inverse tangent.
    op Atan = "math.atan";
    /// The inverse hyperbolic tangent.
    op Atanh = "math.atanh";
    /// The cube root.
    op Cbrt = "math.cbrt";
    /// Rounds up.
    op Ceil = "math.ceil";
    /// The cosine.
    op Cos = "math.cos";
    /// The hyperbolic cosine.
    op Cosh = "math.cosh";
    /// The error function.
    op Erf = "math.erf";
    /// One minus the error function.
    op Erfc = "math.erfc";
    /// e to a power.
    op Exp = "math.exp";
    /// 2 to a power.
    op Exp2 = "math.exp2";
    /// e to a power, minus one.
    op ExpM1 = "math.expm1";
    /// Rounds down.
    op Floor = "math.floor";
    /// The natural logarithm.
    op Log = "math.log";
    /// The logarithm to base 10.
    op Log10 = "math.log10";
    /// The natural logarithm of one more than the operand.
    op Log1p = "math.log1p";
    /// The logarithm to base 2.
    op Log2 = "math.log2";
    /// Rounds to the nearest whole number, halves away from zero.
    op Round = "math.round";
    /// Rounds to the nearest whole number, halves to the even one.
    op RoundEven = "math.roundeven";
    /// One over the square root.
    op Rsqrt = "math.rsqrt";
    /// The sine.
    op Sin = "math.sin";
    /// The hyperbolic sine.
    op Sinh = "math.sinh";
    /// The square root.
    op Sqrt = "math.sqrt";
    /// The tangent.
    op Tan = "math.tan";
    /// The hyperbolic tangent.
    op Tanh = "math.tanh";
    /// Rounds toward zero.
    op Trunc = "math.trunc";

    shape {
        operands { lhs: FLOAT_LIKE, rhs: FLOAT_LIKE }
        options { fastmath: FastMathProp }
        results { result: FLOAT_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("result lhs rhs")],
            fold: fold,
            syntax: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        }
    }
    /// The angle of the point whose y is `lhs` and whose x is `rhs`.
    op Atan2 = "math.atan2";
    /// The magnitude of `lhs` with the sign of `rhs`.
    op CopySign = "math.copysign";
    /// `lhs` to the power `rhs`.
    op PowF = "math.powf";

    shape {
        operands { operand: FLOAT_LIKE }
        options { fastmath: FastMathProp }
        results { result: BOOL_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Derived("result", "operand", BOOLS_OF_SHAPE)],
            fold: fold,
            syntax: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)",
        }
    }
    /// Whether it is neither infinite nor NaN.
    op IsFinite = "math.isfinite";
    /// Whether it is infinite.
    op IsInf = "math.isinf";
    /// Whether it is NaN.
    op IsNaN = "math.isnan";
    /// Whether it is finite, and neither zero nor subnormal.
    op IsNormal = "math.isnormal";

    shape {
        operands { a: FLOAT_LIKE, b: FLOAT_LIKE, c: FLOAT_LIKE }
        options { fastmath: FastMathProp }
        results { result: FLOAT_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("result a b c")],
            syntax: "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        }
    }
    /// `a * b + c`, rounded once.
    op Fma = "math.fma";

    shape {
        operands { value: FLOAT_LIKE, min: FLOAT_LIKE, max: FLOAT_LIKE }
        options { fastmath: FastMathProp }
        results { result: FLOAT_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("result value min max")],
            syntax: "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? \
                     attr-dict `:` type($result)",
        }
    }
    /// The number from `min` to `max` that is nearest to `value`.
    op ClampF = "math.clampf";

    shape {
        operands { lhs: FLOAT_LIKE, rhs: INT_LIKE }
        options { fastmath: FastMathProp }
        results { result: FLOAT_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("lhs result")],
            syntax: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict \
                     `:` type($lhs) `,` type($rhs)",
        }
    }
    /// A float to the power of a signed integer.
    op FPowI = "math.fpowi" { verify: verify_fpowi }

    shape {
        operands { operand: FLOAT_LIKE }
        options { fastmath: FastMathProp }
        results { sin: FLOAT_LIKE, cos: FLOAT_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("operand sin cos")],
            syntax: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)",
        }
    }
    /// The sine and the cosine.
    op Sincos = "math.sincos" { names: name_as_declared }

    shape {
        operands { operand: INT_LIKE }
        results { result: INT_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("result operand")],
            fold: fold,
            syntax: "$operand attr-dict `:` type($result)",
        }
    }
    /// The magnitude of a signed integer.
    op AbsI = "math.absi";
    /// The number of zeros above the highest set bit.
    op CountLeadingZeros = "math.ctlz";
    /// The number of zeros below the lowest set bit.
    op CountTrailingZeros = "math.cttz";
    /// The number of set bits.
    op CtPop = "math.ctpop";

    shape {
        operands { lhs: INT_LIKE, rhs: INT_LIKE }
        results { result: INT_LIKE }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("result lhs rhs")],
            fold: fold,
            syntax: "$lhs `,` $rhs attr-dict `:` type($result)",
        }
    }
    /// A signed integer to the power of another.
    op IPowI = "math.ipowi";
}

fn verify_fpowi(_: &Verifier, op: OpRef) -> Result {
    check_compatible_shapes(op, FPowI(op).lhs(), FPowI(op).rhs())
}
