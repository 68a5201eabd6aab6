//! Integers of twice the width that a target has, as two halves.

use std::ops::{Add, Mul, Neg, Sub};

use spirel_dialects::{arith, math};
use spirel_ir::{OpDef, Type};

use crate::num::Num;

/// The width of each half is a power of two. Both may be vectors of one shape.
#[derive(Clone, Copy)]
pub struct Wide<'a, 'b> {
    pub low: Num<'a, 'b>,
    pub high: Num<'a, 'b>,
}

/// How the bits of an integer are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl<'a, 'b> Wide<'a, 'b> {
    /// The same number as `low`, which has the type of a half.
    pub fn extend(low: Num<'a, 'b>, sign: Sign) -> Self {
        let high = match sign {
            Sign::Signed => low.shift_signed(i64::from(low.width()) - 1),
            Sign::Unsigned => low.constant(0_i64),
        };
        Self { low, high }
    }

    pub fn constant(self, value: i64) -> Self {
        Self::extend(self.low.constant(value), Sign::Signed)
    }

    fn half_width(self) -> i64 {
        self.low.width().into()
    }

    /// 1 where `condition` holds, and 0 elsewhere, as a half.
    fn bit(self, condition: Num<'a, 'b>) -> Num<'a, 'b> {
        condition.cast(arith::ExtUI::DEF, self.low.scalar())
    }

    /// `value` where `condition` holds, and this elsewhere.
    pub fn unless(self, condition: Num<'a, 'b>, value: Self) -> Self {
        Self {
            low: self.low.unless(condition, value.low),
            high: self.high.unless(condition, value.high),
        }
    }

    pub fn equals(self, other: Self) -> Num<'a, 'b> {
        self.low.equals(other.low) & self.high.equals(other.high)
    }

    pub fn below(self, other: Self, sign: Sign) -> Num<'a, 'b> {
        let by_high = match sign {
            Sign::Signed => self.high.below(other.high),
            Sign::Unsigned => self.high.below_unsigned(other.high),
        };
        by_high.unless(self.high.equals(other.high), self.low.below_unsigned(other.low))
    }

    pub fn is_negative(self) -> Num<'a, 'b> {
        self.high.below(0_i64)
    }

    pub fn abs(self) -> Self {
        self.unless(self.is_negative(), -self)
    }

    /// A distance in less than a half, what that lacks of a half less one, and whether a whole
    /// half is to be added. No shift may be by a full width, so what crosses over takes two.
    fn split_distance(distance: Num<'a, 'b>) -> [Num<'a, 'b>; 3] {
        let width = i64::from(distance.width());
        let near = distance & (width - 1);
        [near, near ^ (width - 1), (distance & width).differs(0_i64)]
    }

    pub fn shift_left(self, distance: Num<'a, 'b>) -> Self {
        let [near, rest, is_far] = Self::split_distance(distance);
        let low = self.low << near;
        let high = (self.high << near) | (self.low >> 1_i64 >> rest);
        Self { low: low.unless(is_far, 0_i64), high: high.unless(is_far, low) }
    }

    pub fn shift_right(self, distance: Num<'a, 'b>, sign: Sign) -> Self {
        let [near, rest, is_far] = Self::split_distance(distance);
        let high = match sign {
            Sign::Signed => self.high.shift_signed(near),
            Sign::Unsigned => self.high >> near,
        };
        let low = (self.low >> near) | (self.high << 1_i64 << rest);
        Self { low, high }.unless(is_far, Self::extend(high, sign))
    }

    /// The whole product of two unsigned halves.
    pub fn product(left: Num<'a, 'b>, right: Num<'a, 'b>) -> Self {
        let ty = left.ty();
        let op =
            arith::MulUIExtended::build(&mut left.b.borrow_mut(), ty, ty, left.value, right.value);
        let [low, high] = left.results_of(op);
        Self { low, high }
    }

    /// The half of a product that does not fit: long multiplication, in which no sum overflows.
    pub fn high_product(self, other: Self, sign: Sign) -> Self {
        let carried = |half| Self::extend(half, Sign::Unsigned);
        let lowest = Self::product(self.low, other.low);
        let first = Self::product(self.high, other.low) + carried(lowest.high);
        let second = Self::product(self.low, other.high) + carried(first.low);
        let high =
            Self::product(self.high, other.high) + carried(first.high) + carried(second.high);
        if sign == Sign::Unsigned {
            return high;
        }
        // Read as unsigned, a negative factor is too large by one unit of this half.
        let excess = |factor: Self, by: Self| self.constant(0).unless(factor.is_negative(), by);
        high - excess(self, other) - excess(other, self)
    }

    /// The quotient, rounded toward zero, and the remainder.
    pub fn divide(self, divisor: Self, sign: Sign) -> [Self; 2] {
        if sign == Sign::Unsigned {
            return self.divide_unsigned(divisor);
        }
        let [quotient, remainder] = self.abs().divide_unsigned(divisor.abs());
        [
            quotient.unless(self.is_negative() ^ divisor.is_negative(), -quotient),
            remainder.unless(self.is_negative(), -remainder),
        ]
    }

    fn divide_unsigned(self, divisor: Self) -> [Self; 2] {
        let long_division = || self.long_division(divisor);
        let halves = if self.low.ty() == self.low.scalar() {
            // Most wide numbers are small, such as indices, and take one instruction.
            let is_long = (self.high | divisor.high).differs(0_i64);
            let short_divisor = divisor.low.unless(is_long, 1_i64);
            let quotient = self.low.with(arith::DivUI::DEF, short_divisor);
            let remainder = self.low - quotient * short_divisor;
            let zero = self.low.constant(0_i64);
            is_long.branch(long_division, [quotient, zero, remainder, zero])
        } else {
            long_division()
        };
        Self::pair(halves)
    }

    fn pair([low, high, next_low, next_high]: [Num<'a, 'b>; 4]) -> [Self; 2] {
        [Self { low, high }, Self { low: next_low, high: next_high }]
    }

    /// Each round moves a bit of the dividend into the remainder, and one of the quotient into
    /// the room that this leaves.
    fn long_division(self, divisor: Self) -> [Num<'a, 'b>; 4] {
        let zero = self.low.constant(0_i64);
        let rounds = zero.int(Type::I32, 2 * self.half_width());
        rounds.times([self.low, self.high, zero, zero], |_, halves| {
            let [dividend, remainder] = Self::pair(halves);
            let doubled = remainder + remainder;
            let remainder = Self { low: doubled.low | self.bit(dividend.is_negative()), ..doubled };
            let fits = !remainder.below(divisor, Sign::Unsigned);
            let remainder = remainder.unless(fits, remainder - divisor);
            let quotient = dividend + dividend;
            [quotient.low | self.bit(fits), quotient.high, remainder.low, remainder.high]
        })
    }

    pub fn leading_zeros(self) -> Num<'a, 'b> {
        Self::count_zeros(math::CountLeadingZeros::DEF, self.high, self.low)
    }

    pub fn trailing_zeros(self) -> Num<'a, 'b> {
        Self::count_zeros(math::CountTrailingZeros::DEF, self.low, self.high)
    }

    /// A run of zeros goes on into the second half only if it fills the first.
    fn count_zeros(def: &'static OpDef, first: Num<'a, 'b>, second: Num<'a, 'b>) -> Num<'a, 'b> {
        first.apply(def).unless(first.equals(0_i64), second.apply(def) + i64::from(first.width()))
    }

    /// The nearest float of the scalar type `float`, rounded once.
    pub fn to_float(self, float: Type, sign: Sign) -> Num<'a, 'b> {
        if sign == Sign::Signed {
            let magnitude = self.abs().to_float(float, Sign::Unsigned);
            return magnitude.unless(self.is_negative(), -magnitude);
        }
        let width = self.half_width();
        let convert = |half: Num<'a, 'b>| half.cast(arith::UIToFP::DEF, float);
        let format = float.float_kind(self.low.b.borrow().cx).expect("it is a float");
        if i64::from(format.precision()) >= width {
            return convert(self.high) * 2_f64.powi(width as i32) + convert(self.low);
        }
        // SwiftShader rounds an unsigned word twice. Its halves are exact, so their sum rounds once.
        let round = |half: Num<'a, 'b>| {
            let bits = width / 2;
            if i64::from(format.precision()) < bits {
                return convert(half);
            }
            convert(half >> bits) * 2_f64.powi(bits as i32) + convert(half & ((1_i64 << bits) - 1))
        };
        // The leading bits decide, with a sticky one that stands for all below them.
        let zeros = self.high.apply(math::CountLeadingZeros::DEF) & (width - 1);
        let leading = self.shift_left(zeros);
        let sticky = self.bit(leading.low.differs(0_i64));
        let half_scale = zeros.constant(1_i64) << (zeros ^ (width - 1));
        let large = round(leading.high | sticky) * convert(half_scale) * 2.0;
        large.unless(self.high.equals(0_i64), round(self.low))
    }

    /// The float `x` rounded toward zero, in halves of the scalar type `half`. Each step is exact.
    pub fn from_float(x: Num<'a, 'b>, half: Type) -> Self {
        let x = if x.width() < 32 { x.cast(arith::ExtF::DEF, Type::F32) } else { x };
        let width = half.int_width(x.b.borrow().cx).expect("a half is an integer");
        let unit = 2_f64.powi(width as i32);
        let high = (x.abs() * unit.recip()).apply(math::Floor::DEF);
        let low = x.abs() - high * unit;
        let [low, high] = [low, high].map(|part| part.cast(arith::FPToUI::DEF, half));
        let magnitude = Self { low, high };
        magnitude.unless(x.below(0.0), -magnitude)
    }
}

impl Add for Wide<'_, '_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let low = self.low + other.low;
        Self { low, high: self.high + other.high + self.bit(low.below_unsigned(self.low)) }
    }
}

impl Sub for Wide<'_, '_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let borrow = self.bit(self.low.below_unsigned(other.low));
        Self { low: self.low - other.low, high: self.high - other.high - borrow }
    }
}

impl Neg for Wide<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.constant(0) - self
    }
}

impl Mul for Wide<'_, '_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let Self { low, high } = Self::product(self.low, other.low);
        Self { low, high: high + self.low * other.high + self.high * other.low }
    }
}
