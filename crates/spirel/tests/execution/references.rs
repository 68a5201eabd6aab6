//! What each op of `arith`, `math` and `index` must give, worked out in Rust.
//!
//! In the text of an op, `T` is its type, `%a`, `%b` and `%c` are operands, and `%r` is the result.

/// An integer, as its bits read both ways.
#[derive(Clone, Copy)]
pub struct Int {
    pub s: i128,
    pub u: i128,
    pub width: u32,
}

/// `None` where the op is undefined.
type IntReference = fn(Int, Int) -> Option<i128>;

fn divides_signed(a: Int, b: Int) -> bool {
    b.s != 0 && (a.s, b.s) != (-1 << (a.width - 1), -1)
}

fn floor_div(a: i128, b: i128) -> i128 {
    a / b - i128::from(a % b != 0 && (a < 0) != (b < 0))
}

fn power(a: Int, b: Int) -> Option<i128> {
    match (a.s, b.s) {
        (0, ..0) => None,
        (1 | -1, exponent) => Some(a.s.pow((exponent & 1) as u32)),
        (_, ..0) => Some(0),
        (base, exponent) => Some(base.wrapping_pow(exponent.try_into().ok()?)),
    }
}

/// The name in `arith` or `math`, the name in `index` if there is one, and the result.
#[rustfmt::skip]
pub const INT_BINARY: &[(&str, &str, IntReference)] = &[
    ("arith.addi", "add", |a, b| Some(a.s + b.s)),
    ("arith.subi", "sub", |a, b| Some(a.s - b.s)),
    ("arith.muli", "mul", |a, b| Some(a.s * b.s)),
    ("arith.andi", "and", |a, b| Some(a.u & b.u)),
    ("arith.ori", "or", |a, b| Some(a.u | b.u)),
    ("arith.xori", "xor", |a, b| Some(a.u ^ b.u)),
    ("arith.maxsi", "maxs", |a, b| Some(a.s.max(b.s))),
    ("arith.minsi", "mins", |a, b| Some(a.s.min(b.s))),
    ("arith.maxui", "maxu", |a, b| Some(a.u.max(b.u))),
    ("arith.minui", "minu", |a, b| Some(a.u.min(b.u))),
    ("arith.shli", "shl", |a, b| (b.u < a.width.into()).then(|| a.u << b.u)),
    ("arith.shrsi", "shrs", |a, b| (b.u < a.width.into()).then(|| a.s >> b.u)),
    ("arith.shrui", "shru", |a, b| (b.u < a.width.into()).then(|| a.u >> b.u)),
    ("arith.divsi", "divs", |a, b| divides_signed(a, b).then(|| a.s / b.s)),
    ("arith.remsi", "rems", |a, b| divides_signed(a, b).then(|| a.s % b.s)),
    ("arith.floordivsi", "floordivs", |a, b| divides_signed(a, b).then(|| floor_div(a.s, b.s))),
    ("arith.ceildivsi", "ceildivs", |a, b| divides_signed(a, b).then(|| -floor_div(-a.s, b.s))),
    ("arith.divui", "divu", |a, b| a.u.checked_div(b.u)),
    ("arith.remui", "remu", |a, b| a.u.checked_rem(b.u)),
    ("arith.ceildivui", "ceildivu", |a, b| (a.u + b.u - 1).checked_div(b.u)),
    ("math.ipowi", "", power),
];

/// Other ops on integers of a fixed width, each with the type of its result.
#[rustfmt::skip]
pub const INT_OTHER: &[(&str, &str, IntReference)] = &[
    ("%r = math.absi %a : T", "T", |a, _| Some(a.s.abs())),
    ("%r = math.ctpop %a : T", "T", |a, _| Some(a.u.count_ones().into())),
    ("%r = math.ctlz %a : T", "T", |a, _| Some((a.u.leading_zeros() + a.width - 128).into())),
    ("%r = math.cttz %a : T", "T", |a, _| Some(a.u.trailing_zeros().min(a.width).into())),
    ("%r, %carry = arith.addui_extended %a, %b : T, i1", "T", |a, b| Some(a.u + b.u)),
    ("%sum, %r = arith.addui_extended %a, %b : T, i1", "i1", |a, b| Some((a.u + b.u) >> a.width)),
    ("%r, %high = arith.mulsi_extended %a, %b : T", "T", |a, b| Some(a.s * b.s)),
    ("%low, %r = arith.mulsi_extended %a, %b : T", "T", |a, b| Some((a.s * b.s) >> a.width)),
    ("%low, %r = arith.mului_extended %a, %b : T", "T", |a, b| Some(a.u.wrapping_mul(b.u) >> a.width)),
    // An emulated sum has its carry in a bit that must not count.
    ("%sum = arith.addi %a, %b : T\n%r = arith.maxui %sum, %b : T", "T", |a, b| Some(((a.u + b.u) % (1 << a.width)).max(b.u))),
    ("%less = arith.cmpi slt, %a, %b : T\n%r = arith.select %less, %a, %b : i1, T", "T", |a, b| Some(a.s.min(b.s))),
    ("%r = arith.index_cast %a : T to index", "index", |a, _| Some(a.s)),
    ("%r = arith.index_castui %a : T to index", "index", |a, _| Some(a.u)),
    ("%r = index.casts %a : T to index", "index", |a, _| Some(a.s)),
    ("%wide = index.casts %a : T to index\n%back = index.castu %wide : index to T\n%r = arith.cmpi eq, %back, %a : T", "i1", |a, _| (a.width < 64).then_some(1)),
    ("%r = index.castu %a : T to index", "index", |a, _| Some(a.u)),
];

type Predicate<T> = (&'static str, fn(T, T) -> bool);

#[rustfmt::skip]
pub const INT_PREDICATES: &[Predicate<Int>] = &[
    ("eq", |a, b| a.u == b.u), ("ne", |a, b| a.u != b.u),
    ("slt", |a, b| a.s < b.s), ("sle", |a, b| a.s <= b.s), ("sgt", |a, b| a.s > b.s), ("sge", |a, b| a.s >= b.s),
    ("ult", |a, b| a.u < b.u), ("ule", |a, b| a.u <= b.u), ("ugt", |a, b| a.u > b.u), ("uge", |a, b| a.u >= b.u),
];

/// The ordered predicates, each with the unordered one that is its negation.
#[rustfmt::skip]
pub const FLOAT_PREDICATES: &[(Predicate<f64>, &str)] = &[
    (("oeq", |a, b| a == b), "une"), (("one", |a, b| a != b && !a.is_nan() && !b.is_nan()), "ueq"),
    (("olt", |a, b| a < b), "uge"), (("ole", |a, b| a <= b), "ugt"),
    (("ogt", |a, b| a > b), "ule"), (("oge", |a, b| a >= b), "ult"),
    (("ord", |a, b| !a.is_nan() && !b.is_nan()), "uno"), (("false", |_, _| false), "true"),
];

pub const FLOAT_CLASSES: &[Predicate<f64>] = &[
    ("math.isnan", |a, _| a.is_nan()),
    ("math.isinf", |a, _| a.is_infinite()),
    ("math.isfinite", |a, _| a.is_finite()),
    // No edge value is subnormal.
    ("math.isnormal", |a, _| a.is_normal()),
];

/// How close a float must be to the reference.
#[derive(Clone, Copy)]
pub enum Accuracy {
    /// The reference, rounded.
    Exact,
    /// Near, in proportion to the reference.
    Relative,
    /// Near, in proportion to the reference or to 1. Vulkan promises no more of these.
    Absolute,
}

use Accuracy::*;

/// `None` where Vulkan promises nothing.
type FloatReference = fn(f64, f64, f64) -> Option<f64>;

fn small(x: f64) -> Option<f64> {
    (x.abs() <= 4.0 || x.is_nan()).then_some(x)
}

/// Vulkan's division and `pow` are only accurate well inside the range of `f32`.
fn moderate(x: f64) -> Option<f64> {
    (x == 0.0 || !x.is_finite() || (1e-37..1e37).contains(&x.abs())).then_some(x)
}

/// Each op with its number of operands.
#[rustfmt::skip]
pub const FLOAT_OPS: &[(&str, usize, Accuracy, FloatReference)] = &[
    ("arith.negf", 1, Exact, |a, _, _| Some(-a)),
    ("arith.addf", 2, Exact, |a, b, _| Some(a + b)),
    ("arith.subf", 2, Exact, |a, b, _| Some(a - b)),
    ("arith.mulf", 2, Exact, |a, b, _| Some(a * b)),
    ("arith.divf", 2, Relative, |a, b, _| Some(a / moderate(b)?)),
    ("arith.remf", 2, Exact, |a, b, _| Some(a % b)),
    ("arith.maximumf", 2, Exact, |a, b, _| Some(libm::fmaximum(a, b))),
    ("arith.minimumf", 2, Exact, |a, b, _| Some(libm::fminimum(a, b))),
    ("arith.maxnumf", 2, Exact, |a, b, _| (a != b).then(|| a.max(b))),
    ("arith.minnumf", 2, Exact, |a, b, _| (a != b).then(|| a.min(b))),
    ("math.absf", 1, Exact, |a, _, _| Some(a.abs())),
    ("math.copysign", 2, Exact, |a, b, _| Some(a.copysign(b))),
    ("math.ceil", 1, Exact, |a, _, _| Some(a.ceil())),
    ("math.floor", 1, Exact, |a, _, _| Some(a.floor())),
    ("math.trunc", 1, Exact, |a, _, _| Some(a.trunc())),
    ("math.round", 1, Exact, |a, _, _| Some(a.round())),
    ("math.roundeven", 1, Exact, |a, _, _| Some(a.round_ties_even())),
    ("math.fma", 3, Absolute, |a, b, c| Some(small(a)?.mul_add(small(b)?, c))),
    ("math.sqrt", 1, Relative, |a, _, _| Some(a.sqrt())),
    ("math.rsqrt", 1, Relative, |a, _, _| Some(a.sqrt().recip())),
    ("math.cbrt", 1, Relative, |a, _, _| Some(a.cbrt())),
    ("math.powf", 2, Relative, |a, b, _| Some(moderate(a)?.powf(b))),
    ("math.exp", 1, Relative, |a, _, _| Some(a.exp())),
    ("math.exp2", 1, Relative, |a, _, _| Some(a.exp2())),
    ("math.expm1", 1, Relative, |a, _, _| Some(a.exp_m1())),
    ("math.log", 1, Absolute, |a, _, _| Some(a.ln())),
    ("math.log2", 1, Absolute, |a, _, _| Some(a.log2())),
    ("math.log10", 1, Absolute, |a, _, _| Some(a.log10())),
    ("math.log1p", 1, Relative, |a, _, _| Some(a.ln_1p())),
    ("math.sin", 1, Absolute, |a, _, _| Some(small(a)?.sin())),
    ("math.cos", 1, Absolute, |a, _, _| Some(small(a)?.cos())),
    ("math.tan", 1, Absolute, |a, _, _| Some(small(a)?.tan())),
    ("math.asin", 1, Absolute, |a, _, _| Some(a.asin())),
    ("math.acos", 1, Absolute, |a, _, _| Some(a.acos())),
    ("math.atan", 1, Absolute, |a, _, _| Some(a.atan())),
    ("math.atan2", 2, Absolute, |a, b, _| Some(moderate(a)?.atan2(moderate(b)?))),
    ("math.sinh", 1, Relative, |a, _, _| Some(a.sinh())),
    ("math.cosh", 1, Relative, |a, _, _| Some(a.cosh())),
    ("math.tanh", 1, Relative, |a, _, _| Some(a.tanh())),
    ("math.asinh", 1, Relative, |a, _, _| Some(libm::asinh(a))),
    ("math.acosh", 1, Absolute, |a, _, _| Some(if a < 1.0 { f64::NAN } else { libm::acosh(a) })),
    ("math.atanh", 1, Relative, |a, _, _| Some(libm::atanh(a))),
    ("math.erf", 1, Relative, |a, _, _| Some(libm::erf(a))),
    ("math.erfc", 1, Absolute, |a, _, _| Some(libm::erfc(a))),
];
