//! Float formats that a target lacks. A number is held in an `f32`, and stored as its own bits.

use spirel_dialects::arith::{self, RoundingMode};
use spirel_dialects::math;
use spirel_ir::{FloatKind, Type};

use crate::num::Num;

// The fields of an `f32`.
const FRACTION_BITS: u32 = 23;
const BIAS: i64 = 127;
const MAGNITUDE: i64 = 0x7FFF_FFFF;
const SIGN: i64 = !MAGNITUDE;
const INFINITY: i64 = 0x7F80_0000;
/// The bit that makes a NaN quiet.
const QUIET: i64 = 0x40_0000;

/// A format whose numbers an `f32` holds exactly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NarrowFormat(pub FloatKind);

fn bits_of(value: f64) -> i64 {
    (value as f32).to_bits().into()
}

impl NarrowFormat {
    fn fraction_bits(self) -> u32 {
        self.0.precision() - 1
    }

    /// The low bits of an `f32` that it lacks.
    fn dropped_bits(self) -> i64 {
        (FRACTION_BITS - self.fraction_bits()).into()
    }

    fn sign_bit(self) -> i64 {
        1 << (self.0.width() - 1)
    }

    fn decode(self, bits: i64) -> f64 {
        self.0.decode(bits as u128)
    }

    fn encode(self, value: f64) -> i64 {
        self.0.encode(value) as i64
    }

    /// What `value` becomes, which need not be a number that the format has.
    fn nearest(self, value: f64) -> f64 {
        self.decode(self.encode(value))
    }

    pub fn least_normal(self) -> f64 {
        self.decode(1 << self.fraction_bits())
    }

    /// Only powers of two, with no sign and no zero.
    pub fn is_scale(self) -> bool {
        self.0 == FloatKind::F8E8M0FNU
    }

    /// Whether its bits are the leading ones of an `f32`.
    pub fn is_prefix(self) -> bool {
        matches!(self.0, FloatKind::BF16 | FloatKind::TF32)
    }

    fn has_infinity(self) -> bool {
        self.nearest(f64::INFINITY).is_infinite()
    }

    fn has_negative_zero(self) -> bool {
        self.decode(self.sign_bit()) == 0.0
    }

    /// The bits of the largest finite number.
    fn largest_bits(self) -> i64 {
        if self.has_infinity() {
            return self.encode(f64::INFINITY) - 1;
        }
        (0..self.sign_bit()).rfind(|&bits| self.decode(bits).is_finite()).expect("0 is finite")
    }

    /// What an exponent of `f32` exceeds its own by, where its own lies.
    fn rebias(self) -> i64 {
        (bits_of(self.least_normal()) >> self.dropped_bits()) - (1 << self.fraction_bits())
    }

    /// The number of this format that `x` rounds to. Both are `f32`s.
    pub fn round<'a, 'b>(self, x: Num<'a, 'b>, mode: RoundingMode) -> Num<'a, 'b> {
        let bits = x.to_bits();
        if self.is_scale() {
            return self.round_to_scale(x, mode);
        }
        // A carry out of the fraction goes into the exponent, which is what rounding up does.
        let rounded = (bits + self.increment(bits, mode)) & (-1_i64 << self.dropped_bits());
        let quiet = (bits | QUIET) & (-1_i64 << self.dropped_bits());
        if self.is_prefix() {
            return rounded.unless(x.is_nan(), quiet).to_float(Type::F32);
        }

        let is_tiny = x.abs().below(self.least_normal());
        let magnitude = (rounded & MAGNITUDE).unless(is_tiny, self.round_tiny(x, mode).to_bits());
        let largest = bits_of(self.decode(self.largest_bits()));
        let mut beyond = magnitude.constant(bits_of(self.nearest(f64::INFINITY)));
        if let Some(grows) = grows(bits, mode) {
            beyond = beyond.unless(!grows & x.abs().below(f64::INFINITY), largest);
        }
        let magnitude = magnitude.unless(magnitude.above(largest), beyond);
        let mut signed = magnitude | (bits & SIGN);
        if !self.has_negative_zero() {
            signed = signed.unless(magnitude.equals(0_i64), 0_i64);
        }
        let nan = match self.nearest(f64::NAN) {
            nan if nan.is_nan() => quiet,
            largest => (bits & SIGN) | bits_of(largest),
        };
        signed.unless(x.is_nan(), nan).to_float(Type::F32)
    }

    /// What to add to the `bits` of an `f32`, so that dropping its low bits rounds it.
    fn increment<'a, 'b>(self, bits: Num<'a, 'b>, mode: RoundingMode) -> Num<'a, 'b> {
        let half = 1_i64 << (self.dropped_bits() - 1);
        match grows(bits, mode) {
            Some(grows) => bits.constant(0_i64).unless(grows, 2 * half - 1),
            None if mode == RoundingMode::ToNearestAway => bits.constant(half),
            // Just under half a unit, or half if the kept part is odd.
            None => ((bits >> self.dropped_bits()) & 1_i64) + (half - 1),
        }
    }

    /// The magnitude for a subnormal result, which is a whole number of the least one.
    fn round_tiny<'a, 'b>(self, x: Num<'a, 'b>, mode: RoundingMode) -> Num<'a, 'b> {
        let least = self.decode(1);
        let whole = match mode {
            RoundingMode::ToNearestEven => math::RoundEven::DEF,
            RoundingMode::ToNearestAway => math::Round::DEF,
            RoundingMode::Downward => math::Floor::DEF,
            RoundingMode::Upward => math::Ceil::DEF,
            RoundingMode::TowardZero => math::Trunc::DEF,
        };
        ((x * least.recip()).apply(whole) * least).abs()
    }

    /// The only digit of a scale is a one, so a tie goes up. The least is subnormal in `f32`.
    fn round_to_scale<'a, 'b>(self, x: Num<'a, 'b>, mode: RoundingMode) -> Num<'a, 'b> {
        let is_nearest = mode == RoundingMode::ToNearestEven;
        let mode = if is_nearest { RoundingMode::ToNearestAway } else { mode };
        let least = bits_of(self.decode(0));
        let magnitude = x.to_bits() & MAGNITUDE;
        let rounded = (magnitude + self.increment(x.to_bits(), mode)) & INFINITY;
        rounded
            .unless(magnitude.below(least + least / 2) | rounded.equals(0_i64), least)
            .unless(rounded.equals(INFINITY) | x.is_nan(), INFINITY | QUIET)
            .to_float(Type::F32)
    }

    /// The bits of `x`, an `f32` that the format has.
    pub fn to_bits<'a, 'b>(self, x: Num<'a, 'b>) -> Num<'a, 'b> {
        let narrow = x.b.borrow().cx.int_type(self.0.width());
        let bits = x.to_bits();
        let leading = bits >> self.dropped_bits();
        if self.is_prefix() || self.is_scale() {
            return leading.cast(arith::TruncI::DEF, narrow);
        }
        let magnitude = bits & MAGNITUDE;
        let normal = (magnitude >> self.dropped_bits()) - self.rebias();
        let is_tiny = x.abs().below(self.least_normal());
        let units = x.constant(0.0).unless(is_tiny, x.abs()) * self.decode(1).recip();
        let finite = normal.unless(is_tiny, units.cast(arith::FPToSI::DEF, Type::I32));
        let special = if self.has_infinity() {
            leading & (self.sign_bit() - 1)
        } else {
            bits.constant(self.encode(f64::NAN))
        };
        let sign = (bits >> i64::from(32 - self.0.width())) & self.sign_bit();
        (finite.unless(magnitude.at_least(INFINITY), special) | sign)
            .cast(arith::TruncI::DEF, narrow)
    }

    /// The `f32` of the number with these bits.
    pub fn value_of<'a, 'b>(self, bits: Num<'a, 'b>) -> Num<'a, 'b> {
        let word = bits.cast(arith::ExtUI::DEF, Type::I32);
        if self.is_prefix() {
            return (word << self.dropped_bits()).to_float(Type::F32);
        }
        if self.is_scale() {
            return (word << self.dropped_bits())
                .unless(word.equals(0_i64), bits_of(self.decode(0)))
                .unless(word.equals(self.encode(f64::NAN)), INFINITY | QUIET)
                .to_float(Type::F32);
        }
        let magnitude = word & (self.sign_bit() - 1);
        let normal = (magnitude + self.rebias()) << self.dropped_bits();
        let tiny = magnitude.cast(arith::SIToFP::DEF, Type::F32) * self.decode(1);
        let is_special = if self.has_negative_zero() {
            magnitude.above(self.largest_bits())
        } else {
            word.equals(self.sign_bit())
        };
        let special = if self.has_infinity() {
            (magnitude << self.dropped_bits()) | INFINITY
        } else {
            word.constant(INFINITY | QUIET)
        };
        let sign = (word << i64::from(32 - self.0.width())) & SIGN;
        let finite = normal.unless(magnitude.below(1_i64 << self.fraction_bits()), tiny.to_bits());
        (finite.unless(is_special, special) | sign).to_float(Type::F32)
    }
}

/// For a directed `mode`, whether it takes the `f32` with these bits away from zero.
fn grows<'a, 'b>(bits: Num<'a, 'b>, mode: RoundingMode) -> Option<Num<'a, 'b>> {
    match mode {
        RoundingMode::ToNearestEven | RoundingMode::ToNearestAway => None,
        RoundingMode::Downward => Some(bits.below(0_i64)),
        RoundingMode::Upward => Some(bits.at_least(0_i64)),
        RoundingMode::TowardZero => Some(bits.differs(bits)),
    }
}

// The fields of an `f64`, in its high word.
const HIGH_FRACTION_BITS: i64 = 20;
const HIGH_INFINITY: i64 = 0x7FF0_0000;
const DOUBLE_REBIAS: i64 = (1023 - BIAS) << HIGH_FRACTION_BITS;
/// The bits of an `f32`'s fraction that lie in the low word, and the bits below those.
const SPILLED_BITS: i64 = FRACTION_BITS as i64 - HIGH_FRACTION_BITS;
const EXTRA_BITS: i64 = 32 - SPILLED_BITS;

impl Num<'_, '_> {
    /// An `f32` that rounds to the same narrow float as this `f64`. It is rounded to odd, after
    /// which a second rounding is that of the original (Boldo and Melquiond).
    pub fn double_to_odd_single(self) -> Self {
        let nearest = self.cast(arith::TruncF::DEF, Type::F32);
        let back = nearest.cast(arith::ExtF::DEF, Type::F64);
        let bits = nearest.to_bits();
        let truncated = bits.unless(back.abs().above(self.abs()), bits - 1_i64);
        (truncated | 1_i64).unless(back.equals(self), bits).to_float(Type::F32)
    }

    /// The same for an integer, whose `magnitude` is given: it keeps as many digits as an `f32`.
    pub fn integer_to_odd(self, magnitude: Self) -> Self {
        let spare = i64::from(self.width()) - i64::from(FRACTION_BITS) - 1;
        let zeros = magnitude.apply(math::CountLeadingZeros::DEF);
        let dropped = (self.constant(spare) - zeros).with(arith::MaxSI::DEF, 0_i64);
        let mask = (self.constant(1_i64) << dropped) - 1_i64;
        (self | ((self & mask) + mask)) & !mask
    }

    /// The `f32` nearest to the `f64` that has these bits, with no op on an `f64`. A result that
    /// would be subnormal is zero.
    pub fn double_bits_to_single(self) -> Self {
        let low = self.cast(arith::TruncI::DEF, Type::I32);
        let high = (self >> 32_i64).cast(arith::TruncI::DEF, Type::I32);
        let magnitude = high & MAGNITUDE;
        let kept = ((magnitude - DOUBLE_REBIAS) << SPILLED_BITS) | (low >> EXTRA_BITS);
        let extra = low & ((1_i64 << EXTRA_BITS) - 1);
        let carry = (extra + (kept & 1_i64) + ((1_i64 << (EXTRA_BITS - 1)) - 1)) >> EXTRA_BITS;
        let is_nan = (magnitude | low.with(arith::MinUI::DEF, 1_i64)).above(HIGH_INFINITY);
        let rounded = (kept + carry)
            .unless(magnitude.below(DOUBLE_REBIAS + (1 << HIGH_FRACTION_BITS)), 0_i64)
            .unless(magnitude.at_least(DOUBLE_REBIAS + (INFINITY >> SPILLED_BITS)), INFINITY)
            .unless(is_nan, INFINITY | QUIET);
        (rounded | (high & SIGN)).to_float(Type::F32)
    }

    /// The bits of the `f64` that equals this `f32`, likewise.
    pub fn single_to_double_bits(self) -> Self {
        let bits = self.to_bits();
        let magnitude = bits & MAGNITUDE;
        let is_tiny = magnitude.below(1_i64 << FRACTION_BITS);
        let leading = magnitude >> SPILLED_BITS;
        let high = (leading + DOUBLE_REBIAS)
            .unless(is_tiny, 0_i64)
            .unless(magnitude.at_least(INFINITY), leading | HIGH_INFINITY);
        let low = (bits << EXTRA_BITS).unless(is_tiny, 0_i64);
        let widen = |word: Self| word.cast(arith::ExtUI::DEF, Type::I64);
        (widen(high | (bits & SIGN)) << 32_i64) | widen(low)
    }
}
