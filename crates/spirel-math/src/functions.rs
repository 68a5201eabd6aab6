//! Real functions in `f32` and `f64`, from the few instructions that Vulkan computes well enough.
//!
//! Vulkan has no transcendental instruction for `f64`, and bounds only the absolute error of most
//! for `f32`. So each function takes a series near zero, and names its special cases.
//!
//! An error such as "32 and 4 ulps" is the bound in `f32` and in `f64` that the accuracy test
//! holds it to, over the range that `docs/numerics.md` gives.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use spirel_dialects::{arith, math};
use spirel_ir::{OpDef, Type};

use crate::num::{Num, Terms};

const INFINITY: f64 = f64::INFINITY;

/// ln 2 for Cody and Waite's range reduction: a short head, whose products with small integers
/// are exact, and the rest.
const LN_2_PARTS: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

pub(crate) fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

pub(crate) fn alternating(k: i32) -> f64 {
    if k % 2 == 0 { 1.0 } else { -1.0 }
}

impl Num<'_, '_> {
    fn nearest_integer(self) -> Self {
        self.apply(math::RoundEven::DEF)
    }

    /// To the nearest integer, and a tie to the even one. Each step is exact.
    pub fn round_to_even(self) -> Self {
        let whole = self.abs().apply(math::Floor::DEF);
        let fraction = self.abs() - whole;
        let is_odd = (whole * 0.5).apply(math::Floor::DEF).differs(whole * 0.5);
        let goes_up = fraction.above(0.5) | (fraction.equals(0.5) & is_odd);
        whole.unless(goes_up, whole + 1.0).copysign(self)
    }

    /// `e^rest * 2^power` in `f64`, by Taylor's series for a `rest` within `ln(2) / 2`. The power is
    /// applied as two factors, since one cannot reach the subnormal numbers.
    fn scaled_exp(rest: Self, power: Self) -> Self {
        let two_to = |n: Self| {
            (n + 1023_i64).with(arith::ShLI::DEF, 52_i64).cast(arith::Bitcast::DEF, Type::F64)
        };
        let power = power.unless(power.is_nan(), 0.0).cast(arith::FPToSI::DEF, Type::I64);
        let half = power.with(arith::ShRSI::DEF, 1_i64);
        rest.series(Terms { single: 14, double: 14 }, |k| 1.0 / factorial(k))
            * two_to(half)
            * two_to(power - half)
    }

    /// An exponential's instruction, which need not give NaN for NaN. SwiftShader's does not.
    fn exponential(self, instruction: &'static OpDef) -> Self {
        self.apply(instruction).unless(self.is_nan(), self)
    }

    /// The instruction in `f32`. In `f64`, Cody and Waite's reduction by ln 2: 2 ulps.
    pub fn exp(self) -> Self {
        if !self.is_double() {
            return self.exponential(math::Exp::DEF);
        }
        // Beyond these bounds the result is 0 or infinite, and the power would not fit.
        let x = self.clamp(-750.0, 710.0);
        let power = (x * LOG2_E).nearest_integer();
        Self::scaled_exp(x - power * LN_2_PARTS[0] - power * LN_2_PARTS[1], power)
    }

    /// The instruction in `f32`. In `f64`, 2 ulps.
    pub fn exp2(self) -> Self {
        if !self.is_double() {
            return self.exponential(math::Exp2::DEF);
        }
        let x = self.clamp(-1080.0, 1025.0);
        let power = x.nearest_integer();
        Self::scaled_exp((x - power) * LN_2, power)
    }

    /// Taylor's series where `e^x - 1` would cancel: 32 and 4 ulps.
    pub fn expm1(self) -> Self {
        let near_zero =
            self * self.series(Terms { single: 8, double: 15 }, |k| 1.0 / factorial(k + 1));
        (self.exp() - 1.0).unless(self.abs().below(0.5), near_zero)
    }

    /// `log(1 + x)`, for `x` from -0.3 to 0.42: the series of `2 * atanh(s)`, `s = x / (x + 2)`.
    fn log1p_near_zero(self) -> Self {
        let s = self / (self + 2.0);
        // `2 * s` is `x - x * s`, which keeps the digits of a tiny `x`.
        let tail = (s * s).series(Terms { single: 4, double: 11 }, |k| 2.0 / f64::from(2 * k + 3))
            * (s * s);
        self - s * (self - tail)
    }

    /// `scale(n, log m)` for an `f64` that is `m * 2^n`, with the special cases of a logarithm.
    fn logarithm(self, scale: impl FnOnce(Self, Self) -> Self) -> Self {
        // A subnormal number has no exponent to read, until it is scaled up by this many bits.
        const LIFT: i64 = 54;
        let is_tiny = self.below(f64::MIN_POSITIVE);
        let bits = self
            .unless(is_tiny, self * (1_i64 << LIFT) as f64)
            .cast(arith::Bitcast::DEF, Type::I64);
        // Counting from sqrt(1/2) puts `m` between that and sqrt(2), where the series is short.
        let power = (bits - (SQRT_2 / 2.0).to_bits() as i64).with(arith::ShRSI::DEF, 52_i64);
        let mantissa =
            (bits - power.with(arith::ShLI::DEF, 52_i64)).cast(arith::Bitcast::DEF, Type::F64);
        let power = power.unless(is_tiny, power - LIFT).cast(arith::SIToFP::DEF, Type::F64);
        self.with_edges_of_log(scale(power, (mantissa - 1.0).log1p_near_zero()))
    }

    /// `log` where this is positive and finite. Elsewhere Vulkan leaves a logarithm undefined.
    fn with_edges_of_log(self, log: Self) -> Self {
        self.unless(self.below(INFINITY), log)
            .unless(self.equals(0.0), -INFINITY)
            .unless(self.below(0.0), f64::NAN)
    }

    /// The instruction in `f32`. In `f64`, 2 ulps.
    pub fn log(self) -> Self {
        if self.is_double() {
            self.logarithm(|power, rest| power * LN_2_PARTS[0] + (power * LN_2_PARTS[1] + rest))
        } else {
            self.with_edges_of_log(self.apply(math::Log::DEF))
        }
    }

    /// The instruction in `f32`. In `f64`, 2 ulps.
    pub fn log2(self) -> Self {
        if self.is_double() {
            self.logarithm(|power, rest| power + rest * LOG2_E)
        } else {
            self.with_edges_of_log(self.apply(math::Log2::DEF))
        }
    }

    /// A series where `1 + x` would round the digits of `x` away: 16 and 4 ulps.
    pub fn log1p(self) -> Self {
        (self + 1.0).log().unless(self.above(-0.3) & self.below(0.42), self.log1p_near_zero())
    }

    /// `(e^x + sign * e^-x) / 2` for `x >= 0`, with no overflow before the result's own.
    fn hyperbolic(self, sign: f64) -> Self {
        let root = (self * 0.5).exp();
        root * 0.5 * root + root.constant(0.5 * sign) / (root * root)
    }

    /// Taylor's series where the two exponentials would cancel: 32 and 4 ulps.
    pub fn sinh(self) -> Self {
        let near_zero = self
            * (self * self).series(Terms { single: 6, double: 10 }, |k| 1.0 / factorial(2 * k + 1));
        self.abs().hyperbolic(-1.0).copysign(self).unless(self.abs().below(1.0), near_zero)
    }

    /// 32 and 4 ulps.
    pub fn cosh(self) -> Self {
        self.abs().hyperbolic(1.0)
    }

    /// `expm1(2x) / (expm1(2x) + 2)` in `f64`, 4 ulps. In `f32` the instruction, and Taylor's
    /// series near zero, 32 ulps.
    pub fn tanh(self) -> Self {
        if self.is_double() {
            let grown = (self.clamp(-20.0, 20.0).abs() * 2.0).expm1();
            return (grown / (grown + 2.0)).copysign(self);
        }
        let square = self * self;
        let near_zero = self
            * square.series(Terms { single: 3, double: 3 }, |k| {
                [1.0, -1.0 / 3.0, 2.0 / 15.0][k as usize]
            });
        // Vulkan defines it as `sinh / cosh`, which overflows to a NaN for a large operand.
        self.clamp(-10.0, 10.0).apply(math::Tanh::DEF).unless(square.below(1.0 / 64.0), near_zero)
    }

    /// Beyond this, `x * x + 1` is `x * x`, and may overflow.
    const HUGE: f64 = 1e9;

    /// `log(x + sqrt(x * x + 1))`, rearranged for `log1p`: 16 and 4 ulps.
    pub fn asinh(self) -> Self {
        let x = self.abs();
        let moderate = (x + x * x / ((x * x + 1.0).sqrt() + 1.0)).log1p();
        moderate.unless(x.above(Self::HUGE), x.log() + LN_2).copysign(self)
    }

    /// `log(x + sqrt(x * x - 1))`, rearranged for `log1p`: 16 and 4 ulps.
    pub fn acosh(self) -> Self {
        let excess = self - 1.0;
        let moderate = (excess + (excess * (excess + 2.0)).sqrt()).log1p();
        moderate.unless(self.above(Self::HUGE), self.log() + LN_2).unless(self.below(1.0), f64::NAN)
    }

    /// `log((1 + x) / (1 - x)) / 2`, rearranged for `log1p`: 16 and 4 ulps.
    pub fn atanh(self) -> Self {
        let x = self.abs();
        let inside = (x * 2.0 / (-x + 1.0)).log1p() * 0.5;
        inside.unless(x.equals(1.0), INFINITY).unless(x.above(1.0), f64::NAN).copysign(self)
    }

    /// The angle of the point (`x`, this). Symmetries bring it within pi / 8 of zero, for
    /// Gregory's series: 8 and 4 ulps.
    pub fn atan2(self, x: Self) -> Self {
        let width = x.abs();
        let height = self.abs();
        let is_steep = height.above(width);
        let short = height.unless(is_steep, width);
        let long = width.unless(is_steep, height);
        let ratio = (short / long).unless(short.equals(long), 1.0).unless(long.equals(0.0), 0.0);
        let is_turned = ratio.above(SQRT_2 - 1.0);
        let t = ratio.unless(is_turned, (ratio - 1.0) / (ratio + 1.0));
        let angle = t
            * (t * t)
                .series(Terms { single: 9, double: 21 }, |k| alternating(k) / f64::from(2 * k + 1));
        let angle = angle.unless(is_turned, angle + FRAC_PI_4);
        let angle = angle.unless(is_steep, -angle + FRAC_PI_2);
        angle
            .unless(x.has_sign(), -angle + PI)
            .copysign(self)
            .unless(x.is_nan() | self.is_nan(), f64::NAN)
    }

    /// `sqrt(1 - x * x)`, and NaN where that has no root.
    pub fn other_leg(self) -> Self {
        ((-self + 1.0) * (self + 1.0)).sqrt().unless(self.abs().above(1.0), f64::NAN)
    }

    /// Taylor's series, up to 0.75.
    fn erf_near_zero(self) -> Self {
        let coefficient =
            |k| FRAC_2_SQRT_PI * alternating(k) / (factorial(k) * f64::from(2 * k + 1));
        self * (self * self).series(Terms { single: 9, double: 16 }, coefficient)
    }

    /// `erfc` from 0.75 up, by the trapezoid rule on its integral with Chiarella and Reichel's
    /// term for the poles. The error is about `e^(-(pi / step)^2)`.
    fn erfc_far(self) -> Self {
        let step = if self.is_double() { 0.5 } else { 0.75 };
        // Enough to reach where `e^(-t * t)` is below the precision.
        let nodes = if self.is_double() { 12 } else { 5 };
        let x = self.clamp(0.5, 30.0);
        let term = |k: i32| {
            let at = (f64::from(k) * step).powi(2);
            x.constant(if k == 0 { 1.0 } else { 2.0 * libm::exp(-at) }) / (x * x + at)
        };
        let sum = (0..nodes).rev().fold(term(nodes), |sum, k| sum + term(k));
        let poles = x.constant(2.0) / ((x * (2.0 * PI / step)).exp() - 1.0);
        (-(x * x)).exp() * (x * sum * (step / PI)) - poles.unless(x.above(PI / step), 0.0)
    }

    /// 16 and 4 ulps.
    pub fn erf(self) -> Self {
        let far = (-self.abs().erfc_far() + 1.0).copysign(self);
        far.unless(self.abs().below(0.75), self.erf_near_zero())
    }

    /// 200 and 64 ulps.
    pub fn erfc(self) -> Self {
        let far = self.abs().erfc_far();
        far.unless(self.below(0.0), -far + 2.0)
            .unless(self.abs().below(0.75), -self.erf_near_zero() + 1.0)
    }

    /// `e^(log(x) / 3)`, and one step of Newton's method: 4 and 2 ulps.
    pub fn cbrt(self) -> Self {
        let x = self.abs();
        let guess = (x.log() * (1.0 / 3.0)).exp();
        let root = guess + (x / (guess * guess) - guess) * (1.0 / 3.0);
        root.copysign(self).unless(x.equals(0.0) | x.equals(INFINITY), self)
    }

    /// As in C, where Vulkan leaves all but a positive base undefined. For such a base it is the
    /// instruction in `f32`, and `e^(y * log(x))` in `f64`: 200 and 64 ulps.
    pub fn pow(self, y: Self) -> Self {
        let base = self.abs();
        let is_whole = |value: Self| value.apply(math::Floor::DEF).equals(value);
        let ordinary =
            if self.is_double() { (y * base.log()).exp() } else { base.with(math::PowF::DEF, y) };
        let is_extreme = base.equals(0.0) | base.equals(INFINITY) | y.abs().equals(INFINITY);
        let extreme = base.constant(INFINITY).unless(base.above(1.0) ^ y.above(0.0), 0.0);
        let magnitude = ordinary.unless(is_extreme, extreme).unless(base.equals(1.0), 1.0);
        // Half of a tiny `y` may be flushed to 0, which is whole.
        let is_odd = is_whole(y) & (y * 0.5).apply(math::Floor::DEF).differs(y * 0.5);
        let is_complex =
            self.below(0.0) & base.below(INFINITY) & y.apply(math::Floor::DEF).differs(y);
        magnitude
            .unless(is_odd & self.has_sign(), -magnitude)
            .unless(is_complex | self.is_nan() | y.is_nan(), f64::NAN)
            .unless(y.equals(0.0) | self.equals(1.0), 1.0)
    }
}
