//! The extended instructions of `GLSL.std.450`.

use grammar::Glsl;

use crate::prelude::*;
use crate::syntax::{UNARY, UNIFORM};

const CHANGING: &str = "attr-dict $operand `:` type($operand) `->` type($result)";

ops! {
    family GL_OPS;

    shape {
        operands { operand: NARROW_FLOATS }
        results { result: NARROW_FLOATS }
        with { traits: [Pure], types: &[Same("operand result")], syntax: UNARY }
    }
    /// The sine of an angle in radians.
    op GLSin = "spirv.GL.Sin" { glsl: Glsl::Sin }
    /// The cosine of an angle in radians.
    op GLCos = "spirv.GL.Cos" { glsl: Glsl::Cos }
    /// The tangent of an angle in radians.
    op GLTan = "spirv.GL.Tan" { glsl: Glsl::Tan }
    /// The arc sine.
    op GLAsin = "spirv.GL.Asin" { glsl: Glsl::Asin }
    /// The arc cosine.
    op GLAcos = "spirv.GL.Acos" { glsl: Glsl::Acos }
    /// The arc tangent.
    op GLAtan = "spirv.GL.Atan" { glsl: Glsl::Atan }
    /// The hyperbolic sine.
    op GLSinh = "spirv.GL.Sinh" { glsl: Glsl::Sinh }
    /// The hyperbolic cosine.
    op GLCosh = "spirv.GL.Cosh" { glsl: Glsl::Cosh }
    /// The hyperbolic tangent.
    op GLTanh = "spirv.GL.Tanh" { glsl: Glsl::Tanh }
    /// The inverse hyperbolic sine.
    op GLAsinh = "spirv.GL.Asinh" { glsl: Glsl::Asinh }
    /// The inverse hyperbolic cosine.
    op GLAcosh = "spirv.GL.Acosh" { glsl: Glsl::Acosh }
    /// The inverse hyperbolic tangent.
    op GLAtanh = "spirv.GL.Atanh" { glsl: Glsl::Atanh }
    /// e to a power.
    op GLExp = "spirv.GL.Exp" { glsl: Glsl::Exp }
    /// 2 to a power.
    op GLExp2 = "spirv.GL.Exp2" { glsl: Glsl::Exp2 }
    /// The natural logarithm.
    op GLLog = "spirv.GL.Log" { glsl: Glsl::Log }
    /// The logarithm to base 2.
    op GLLog2 = "spirv.GL.Log2" { glsl: Glsl::Log2 }

    shape {
        operands { operand: FLOATS }
        results { result: FLOATS }
        with { traits: [Pure], types: &[Same("operand result")], syntax: UNARY }
    }
    /// The magnitude of a float.
    op GLFAbs = "spirv.GL.FAbs" { glsl: Glsl::FAbs }
    /// -1, 0 or 1, by the sign of a float.
    op GLFSign = "spirv.GL.FSign" { glsl: Glsl::FSign }
    /// Rounds up.
    op GLCeil = "spirv.GL.Ceil" { glsl: Glsl::Ceil }
    /// Rounds down.
    op GLFloor = "spirv.GL.Floor" { glsl: Glsl::Floor }
    /// Rounds to the nearest whole number; a tie may go either way.
    op GLRound = "spirv.GL.Round" { glsl: Glsl::Round }
    /// Rounds to the nearest whole number; a tie goes to the even one.
    op GLRoundEven = "spirv.GL.RoundEven" { glsl: Glsl::RoundEven }
    /// What rounding down takes away.
    op GLFract = "spirv.GL.Fract" { glsl: Glsl::Fract }
    /// The square root.
    op GLSqrt = "spirv.GL.Sqrt" { glsl: Glsl::Sqrt }
    /// One over the square root.
    op GLInverseSqrt = "spirv.GL.InverseSqrt" { glsl: Glsl::InverseSqrt }
    /// Scales a vector to length 1.
    op GLNormalize = "spirv.GL.Normalize" { glsl: Glsl::Normalize }

    shape {
        operands { operand: INTS }
        results { result: INTS }
        with { traits: [Pure], types: &[Same("operand result")], syntax: UNARY }
    }
    /// The magnitude of a signed integer.
    op GLSAbs = "spirv.GL.SAbs" { glsl: Glsl::SAbs }
    /// -1, 0 or 1, by the sign of an integer.
    op GLSSign = "spirv.GL.SSign" { glsl: Glsl::SSign }
    /// The position of the lowest set bit, or -1.
    op GLFindILsb = "spirv.GL.FindILsb" { glsl: Glsl::FindILsb }

    shape {
        operands { operand: WORDS }
        results { result: WORDS }
        with { traits: [Pure], types: &[Same("operand result")], syntax: UNARY }
    }
    /// The position of the highest bit that differs from the sign, or -1.
    op GLFindSMsb = "spirv.GL.FindSMsb" { glsl: Glsl::FindSMsb }
    /// The position of the highest set bit, or -1.
    op GLFindUMsb = "spirv.GL.FindUMsb" { glsl: Glsl::FindUMsb }

    shape {
        operands { lhs: FLOATS, rhs: FLOATS }
        results { result: FLOATS }
        with { traits: [Pure], types: &[Same("result lhs rhs")], syntax: UNIFORM }
    }
    /// The lesser float; either one if there is a NaN.
    op GLFMin = "spirv.GL.FMin" { glsl: Glsl::FMin }
    /// The greater float; either one if there is a NaN.
    op GLFMax = "spirv.GL.FMax" { glsl: Glsl::FMax }
    /// The cross product.
    op GLCross = "spirv.GL.Cross" { glsl: Glsl::Cross }
    /// Reflects a direction at a surface with this normal.
    op GLReflect = "spirv.GL.Reflect" { glsl: Glsl::Reflect }

    shape {
        operands { lhs: NARROW_FLOATS, rhs: NARROW_FLOATS }
        results { result: NARROW_FLOATS }
        with { traits: [Pure], types: &[Same("result lhs rhs")], syntax: UNIFORM }
    }
    /// Raises a float that is not negative to a power.
    op GLPow = "spirv.GL.Pow" { glsl: Glsl::Pow }

    shape {
        operands { lhs: INTS, rhs: INTS }
        results { result: INTS }
        with { traits: [Pure], types: &[Same("result lhs rhs")], syntax: UNIFORM }
    }
    /// The lesser signed integer.
    op GLSMin = "spirv.GL.SMin" { glsl: Glsl::SMin }
    /// The greater signed integer.
    op GLSMax = "spirv.GL.SMax" { glsl: Glsl::SMax }
    /// The lesser unsigned integer.
    op GLUMin = "spirv.GL.UMin" { glsl: Glsl::UMin }
    /// The greater unsigned integer.
    op GLUMax = "spirv.GL.UMax" { glsl: Glsl::UMax }

    shape {
        operands { x: FLOATS, y: FLOATS, z: FLOATS }
        results { result: FLOATS }
        with { traits: [Pure], types: &[Same("result x y z")], syntax: UNIFORM }
    }
    /// Keeps the float `x` between `y` and `z`.
    op GLFClamp = "spirv.GL.FClamp" { glsl: Glsl::FClamp }
    /// `x * y + z`.
    op GLFma = "spirv.GL.Fma" { glsl: Glsl::Fma }

    shape {
        operands { x: INTS, y: INTS, z: INTS }
        results { result: INTS }
        with { traits: [Pure], types: &[Same("result x y z")], syntax: UNIFORM }
    }
    /// Keeps the signed integer `x` between `y` and `z`.
    op GLSClamp = "spirv.GL.SClamp" { glsl: Glsl::SClamp }
    /// Keeps the unsigned integer `x` between `y` and `z`.
    op GLUClamp = "spirv.GL.UClamp" { glsl: Glsl::UClamp }

    shape {
        operands { x: FLOATS, y: FLOATS, a: FLOATS }
        results { result: FLOATS }
    }
    /// `x * (1 - a) + y * a`.
    op GLFMix = "spirv.GL.FMix" {
        glsl: Glsl::FMix,
        traits: [Pure],
        types: &[Same("x y a result")],
        syntax: "attr-dict $x `:` type($x) `,` $y `:` type($y) `,` $a `:` type($a) `->` type($result)",
    }

    shape {
        operands { x: FLOATS, exp: INTS }
        results { y: FLOATS }
    }
    /// Multiplies a float by 2 to an integer power.
    op GLLdexp = "spirv.GL.Ldexp" {
        glsl: Glsl::Ldexp,
        traits: [Pure],
        types: &[Same("x y")],
        syntax: "attr-dict $x `:` type($x) `,` $exp `:` type($exp) `->` type($y)",
        verify: same_shape,
    }

    shape {
        operands { operand: FLOATS }
        results { result: STRUCT }
    }
    /// Splits a float into a significand from 0.5 to 1 and an exponent.
    op GLFrexpStruct = "spirv.GL.FrexpStruct" {
        glsl: Glsl::FrexpStruct,
        traits: [Pure],
        syntax: CHANGING,
        verify: verify_frexp,
    }

    shape {
        operands { operand: FLOATS }
        results { result: REAL }
    }
    /// The length of a vector.
    op GLLength = "spirv.GL.Length" {
        glsl: Glsl::Length,
        traits: [Pure],
        types: &[Derived("result", "operand", COMPONENT)],
        syntax: "$operand attr-dict `:` type($operand) `->` type($result)",
    }

    shape {
        operands { p0: FLOATS, p1: FLOATS }
        results { result: REAL }
    }
    /// The distance between two points.
    op GLDistance = "spirv.GL.Distance" {
        glsl: Glsl::Distance,
        traits: [Pure],
        types: &[Same("p0 p1"), Derived("result", "p0", COMPONENT)],
        syntax: "operands attr-dict `:` type(operands) `->` type($result)",
    }

    shape {
        operands { operand: TWO_F32 }
        results { result: UNSIGNED_WORD }
    }
    /// Packs two floats into a word, as f16.
    op GLPackHalf2x16 = "spirv.GL.PackHalf2x16" {
        glsl: Glsl::PackHalf2x16,
        traits: [Pure],
        syntax: CHANGING,
    }

    shape {
        operands { operand: UNSIGNED_WORD }
        results { result: TWO_F32 }
    }
    /// Unpacks two f16 from a word.
    op GLUnpackHalf2x16 = "spirv.GL.UnpackHalf2x16" {
        glsl: Glsl::UnpackHalf2x16,
        traits: [Pure],
        syntax: CHANGING,
    }

    shape {
        operands { operand: FOUR_F32 }
        results { result: UNSIGNED_WORD }
    }
    /// Packs four floats from -1 to 1 into the bytes of a word.
    op GLPackSnorm4x8 = "spirv.GL.PackSnorm4x8" {
        glsl: Glsl::PackSnorm4x8,
        traits: [Pure],
        syntax: CHANGING,
    }

    shape {
        operands { operand: UNSIGNED_WORD }
        results { result: FOUR_F32 }
    }
    /// Unpacks four floats from -1 to 1 from the bytes of a word.
    op GLUnpackSnorm4x8 = "spirv.GL.UnpackSnorm4x8" {
        glsl: Glsl::UnpackSnorm4x8,
        traits: [Pure],
        syntax: CHANGING,
    }
}

fn verify_frexp(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let operand = op.operand_type(0);
    let Some(&[significand, exponent]) = op.result_type().as_struct(cx).map(|body| &body.members[..]) else {
        return Err(op.error("needs a struct of two members as its result"));
    };
    expect_type(op, "the significand", operand, significand)?;
    ensure!((WORDS.accepts)(cx, exponent), op, "needs 32-bit integers as the exponent, not {}", cx.show(exponent));
    expect_count(op, "exponents", types::component_count(cx, operand), types::component_count(cx, exponent))
}
