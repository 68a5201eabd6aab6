//! The extended instructions of `OpenCL.std`.

use grammar::OpenCl;

use crate::prelude::*;
use crate::syntax::{UNARY, UNIFORM};

ops! {
    family CL_OPS;

    shape {
        operands { operand: FLOATS }
        results { result: FLOATS }
        with { traits: [Pure], types: &[Same("operand result")], syntax: UNARY }
    }
    /// The sine of an angle in radians.
    op CLSin = "spirv.CL.sin" { opencl: OpenCl::sin }
    /// The cosine of an angle in radians.
    op CLCos = "spirv.CL.cos" { opencl: OpenCl::cos }
    /// The tangent of an angle in radians.
    op CLTan = "spirv.CL.tan" { opencl: OpenCl::tan }
    /// The arc sine.
    op CLAsin = "spirv.CL.asin" { opencl: OpenCl::asin }
    /// The arc cosine.
    op CLAcos = "spirv.CL.acos" { opencl: OpenCl::acos }
    /// The arc tangent.
    op CLAtan = "spirv.CL.atan" { opencl: OpenCl::atan }
    /// The hyperbolic sine.
    op CLSinh = "spirv.CL.sinh" { opencl: OpenCl::sinh }
    /// The hyperbolic cosine.
    op CLCosh = "spirv.CL.cosh" { opencl: OpenCl::cosh }
    /// The hyperbolic tangent.
    op CLTanh = "spirv.CL.tanh" { opencl: OpenCl::tanh }
    /// The inverse hyperbolic sine.
    op CLAsinh = "spirv.CL.asinh" { opencl: OpenCl::asinh }
    /// The inverse hyperbolic cosine.
    op CLAcosh = "spirv.CL.acosh" { opencl: OpenCl::acosh }
    /// The inverse hyperbolic tangent.
    op CLAtanh = "spirv.CL.atanh" { opencl: OpenCl::atanh }
    /// e to a power.
    op CLExp = "spirv.CL.exp" { opencl: OpenCl::exp }
    /// The natural logarithm.
    op CLLog = "spirv.CL.log" { opencl: OpenCl::log }
    /// The error function.
    op CLErf = "spirv.CL.erf" { opencl: OpenCl::erf }
    /// The magnitude of a float.
    op CLFAbs = "spirv.CL.fabs" { opencl: OpenCl::fabs }
    /// Rounds up.
    op CLCeil = "spirv.CL.ceil" { opencl: OpenCl::ceil }
    /// Rounds down.
    op CLFloor = "spirv.CL.floor" { opencl: OpenCl::floor }
    /// Rounds to the nearest whole number; a tie goes away from zero.
    op CLRound = "spirv.CL.round" { opencl: OpenCl::round }
    /// Rounds to the nearest whole number; a tie goes to the even one.
    op CLRint = "spirv.CL.rint" { opencl: OpenCl::rint }
    /// The square root.
    op CLSqrt = "spirv.CL.sqrt" { opencl: OpenCl::sqrt }
    /// One over the square root.
    op CLRsqrt = "spirv.CL.rsqrt" { opencl: OpenCl::rsqrt }

    shape {
        operands { operand: INTS }
        results { result: INTS }
        with { traits: [Pure], types: &[Same("operand result")], syntax: UNARY }
    }
    /// The magnitude of a signed integer.
    op CLSAbs = "spirv.CL.s_abs" { opencl: OpenCl::s_abs }

    shape {
        operands { lhs: FLOATS, rhs: FLOATS }
        results { result: FLOATS }
        with { traits: [Pure], types: &[Same("result lhs rhs")], syntax: UNIFORM }
    }
    /// The angle of the point whose y is `lhs` and whose x is `rhs`.
    op CLAtan2 = "spirv.CL.atan2" { opencl: OpenCl::atan2 }
    /// The lesser float; the other one if one is a NaN.
    op CLFMin = "spirv.CL.fmin" { opencl: OpenCl::fmin }
    /// The greater float; the other one if one is a NaN.
    op CLFMax = "spirv.CL.fmax" { opencl: OpenCl::fmax }
    /// Raises a float to a power.
    op CLPow = "spirv.CL.pow" { opencl: OpenCl::pow }

    shape {
        operands { lhs: INTS, rhs: INTS }
        results { result: INTS }
        with { traits: [Pure], types: &[Same("result lhs rhs")], syntax: UNIFORM }
    }
    /// The lesser signed integer.
    op CLSMin = "spirv.CL.s_min" { opencl: OpenCl::s_min }
    /// The greater signed integer.
    op CLSMax = "spirv.CL.s_max" { opencl: OpenCl::s_max }
    /// The lesser unsigned integer.
    op CLUMin = "spirv.CL.u_min" { opencl: OpenCl::u_min }
    /// The greater unsigned integer.
    op CLUMax = "spirv.CL.u_max" { opencl: OpenCl::u_max }

    shape {
        operands { x: FLOATS, y: FLOATS, z: FLOATS }
        results { result: FLOATS }
        with { traits: [Pure], types: &[Same("result x y z")], syntax: UNIFORM }
    }
    /// `x * y + z`, rounded once.
    op CLFma = "spirv.CL.fma" { opencl: OpenCl::fma }
    /// `x + (y - x) * z`.
    op CLMix = "spirv.CL.mix" { opencl: OpenCl::mix }

    shape {
        operands { format: POINTER, arguments: [VALUE] }
        results { result: INTEGER }
    }
    /// Prints values by a format string, and gives 0 if that worked.
    op CLPrintf = "spirv.CL.printf" {
        opencl: OpenCl::printf,
        syntax: "$format ($arguments^)? attr-dict `:` type($format) (`,` type($arguments)^)? `->` type($result)",
    }
}
