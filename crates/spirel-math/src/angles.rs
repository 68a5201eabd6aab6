//! The sine, cosine and tangent. In `f64` they are right for every argument.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use spirel_dialects::{arith, math};
use spirel_ir::Type;

use crate::functions::{alternating, factorial};
use crate::num::{Num, Terms};
use crate::wide::{Sign, Wide};

/// pi / 2 for Cody and Waite's range reduction: two heads of 33 bits, and the rest.
const HALF_PI_PARTS: [f64; 3] =
    [1.570_796_326_734_125_6, 6.077_100_506_303_966e-11, 2.022_266_248_795_950_6e-21];

/// Below this, the products of those heads with the number of quarter turns are exact.
const LARGE: f64 = 1_048_576.0;

/// The bits of 1 / (2 pi), from the word before the point on, as far as the largest `f64` needs.
#[rustfmt::skip]
const TURNS_PER_RADIAN: [u64; 20] = [
    0x0000_0000_0000_0000, 0x28BE_60DB_9391_054A, 0x7F09_D5F4_7D4D_3770, 0x36D8_A566_4F10_E410,
    0x7F94_58EA_F7AE_F158, 0x6DC9_1B8E_9093_74B8, 0x0192_4BBA_8274_6487, 0x3F87_7AC7_2C4A_69CF,
    0xBA20_8D7D_4BAE_D121, 0x3A67_1C09_AD17_DF90, 0x4E64_758E_60D4_CE7D, 0x2721_17E2_EF7E_4A0E,
    0xC7FE_25FF_F781_6603, 0xFBCB_C462_D682_9B47, 0xDB4D_9FB3_C9F2_C26D, 0xD3D1_8FD9_A797_FA8B,
    0x5D49_EEB1_FAF9_7C5E, 0xCF41_CE7D_E294_A4BA, 0x9AFE_D7EC_47E3_5742, 0x1580_CC11_BF1E_DAEA,
];

/// An angle as whole quarter turns, and the sine and cosine of the rest.
#[derive(Clone, Copy)]
struct Reduced<'a, 'b> {
    quarters: Num<'a, 'b>,
    sine: Num<'a, 'b>,
    cosine: Num<'a, 'b>,
}

impl<'a, 'b> Reduced<'a, 'b> {
    /// Taylor's series, for a rest within pi / 4.
    fn of(angle: Num<'a, 'b>) -> Self {
        let [quarters, rest] = angle.by_lane(reduce);
        let series = |count, first: i32| {
            let terms = Terms { single: count, double: count };
            (rest * rest).series(terms, |k| alternating(k) / factorial(2 * k + first))
        };
        Self { quarters, sine: rest * series(9, 1), cosine: series(10, 0) }
    }

    /// The sine of the angle plus some more quarter turns.
    fn sine_after(self, more: f64) -> Num<'a, 'b> {
        let quarters = self.quarters + more;
        let quadrant = quarters - (quarters * 0.25).apply(math::Floor::DEF) * 4.0;
        let magnitude = self.sine.unless(quadrant.equals(1.0) | quadrant.equals(3.0), self.cosine);
        magnitude.unless(quadrant.at_least(2.0), -magnitude)
    }
}

/// The nearest number of quarter turns, or one that differs by whole turns, and the rest.
fn reduce<'a, 'b>(angle: Num<'a, 'b>) -> [Num<'a, 'b>; 2] {
    let quarters = (angle * FRAC_2_PI).apply(math::RoundEven::DEF);
    let rest = (HALF_PI_PARTS.iter())
        .fold(angle, |rest, &part| rest - quarters * part)
        .unless(quarters.equals(0.0), angle);
    let is_large = angle.abs().at_least(LARGE) & angle.abs().below(f64::INFINITY);
    let of_large = || reduce_large(angle.abs()).map(|part| part.unless(angle.below(0.0), -part));
    is_large.branch(of_large, [quarters, rest])
}

/// Payne and Hanek's reduction. The angle is an integer times a power of two, so the bits of
/// 1 / (2 pi) before that power give only whole turns. The next 192 give the fraction of a turn to
/// 128 bits, of which at most 63 cancel.
fn reduce_large<'a, 'b>(angle: Num<'a, 'b>) -> [Num<'a, 'b>; 2] {
    let bits = angle.to_bits();
    let integer = (bits & ((1_i64 << 52) - 1)) | (1_i64 << 52);
    let position = (bits >> 52_i64) - (1075_i64 - 64);
    let first_word = position >> 6_i64;
    let mut words = [bits.constant(0_i64); 4];
    for (first, window) in (0_i64..).zip(TURNS_PER_RADIAN.windows(words.len())) {
        let is_meant = first_word.equals(first);
        for (word, &known) in words.iter_mut().zip(window) {
            *word = word.unless(is_meant, known as i64);
        }
    }
    let [first, second, third] = std::array::from_fn(|at| {
        Wide { high: words[at], low: words[at + 1] }.shift_left(position & 63_i64).high
    });
    let last = Wide::extend(Wide::product(integer, third).high, Sign::Unsigned);
    let Wide { low, high } = Wide::product(integer, second) + last;
    let turn = Wide { low, high: high + integer * first };

    let quarters = (turn.high + (1_i64 << 61)) >> 62_i64;
    let rest = turn.shift_left(bits.constant(2_i64));
    let quarter = 2_f64.powi(128);
    let radians = rest.to_float(Type::F64, Sign::Signed) * (FRAC_PI_2 / quarter);
    [quarters.cast(arith::SIToFP::DEF, Type::F64), radians]
}

impl Num<'_, '_> {
    /// The instruction in `f32`. In `f64`, 2 ulps of 1.
    pub fn sin(self) -> Self {
        if self.is_double() {
            Reduced::of(self).sine_after(0.0)
        } else {
            self.apply(math::Sin::DEF)
        }
    }

    pub fn cos(self) -> Self {
        if self.is_double() {
            Reduced::of(self).sine_after(1.0)
        } else {
            self.apply(math::Cos::DEF)
        }
    }

    pub fn tan(self) -> Self {
        if !self.is_double() {
            return self.sin() / self.cos();
        }
        let reduced = Reduced::of(self);
        reduced.sine_after(0.0) / reduced.sine_after(1.0)
    }
}
