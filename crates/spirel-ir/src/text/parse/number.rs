//! Number literals, and their meaning for a given type.

use num_bigint::BigInt;

use super::Parser;
use crate::{Attr, AttrData, Loc, Result, Signedness, Type, ensure};

/// Beyond this, reading and printing a number would take long.
const MAX_DIGITS: usize = 20_000;

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Literal<'s> {
    pub loc: Loc,
    pub negative: bool,
    pub is_float: bool,
    radix: u32,
    digits: &'s str,
}

impl Literal<'_> {
    #[inline]
    pub fn magnitude(self) -> Option<u128> {
        match (self.radix, self.digits.len()) {
            (10, ..20) => self.digits.parse::<u64>().ok().map(u128::from),
            _ => u128::from_str_radix(self.digits, self.radix).ok(),
        }
    }
}

impl<'s> Parser<'s> {
    /// Whether a number comes next.
    #[inline]
    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || self.at("-")
    }

    #[inline]
    pub(super) fn literal(&mut self) -> Result<Literal<'s>> {
        let loc = self.loc();
        let negative = self.eat("-");
        let is_digit = |byte: u8| byte.is_ascii_digit();
        if self.rest().starts_with(b"0x") && self.peek_at(2).is_ascii_hexdigit() {
            let digits = &self.take(self.span(2, |byte| byte.is_ascii_hexdigit()))[2..];
            return Ok(Literal { loc, negative, is_float: false, radix: 16, digits });
        }
        let mut length = self.span(0, is_digit);
        if length == 0 {
            return Err(self.expected("a number"));
        }
        let is_float = self.peek_at(length) == b'.';
        if is_float {
            length = self.span(length + 1, is_digit);
            let exponent =
                length + 1 + usize::from(matches!(self.peek_at(length + 1), b'+' | b'-'));
            if matches!(self.peek_at(length), b'e' | b'E') && is_digit(self.peek_at(exponent)) {
                length = self.span(exponent, is_digit);
            }
        }
        Ok(Literal { loc, negative, is_float, radix: 10, digits: self.take(length) })
    }

    /// An integer that fits `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let literal = self.literal()?;
        ensure!(
            !literal.is_float,
            literal.loc,
            "expected an integer, but found `{}`",
            literal.digits
        );
        let value = literal.magnitude().and_then(|magnitude| i128::try_from(magnitude).ok());
        let value =
            value.and_then(|value| T::try_from(if literal.negative { -value } else { value }).ok());
        value.ok_or_else(|| literal.loc.error("this integer is out of range here"))
    }

    /// The bits of `literal` as a value of `ty`, which is at most 64 bits wide or a float.
    pub(super) fn literal_bits(&self, literal: Literal, ty: Type) -> Result<u128> {
        let Literal { loc, negative, digits, .. } = literal;
        let cx = self.cx;
        let Some(width) = ty.bit_width(cx) else {
            return Err(loc.error(format!("a number cannot have the type {}", cx.show(ty))));
        };
        if let Some(kind) = ty.float_kind(cx) {
            if literal.is_float {
                let value: f64 = digits.parse().map_err(|_| loc.error("this is no number"))?;
                return Ok(kind.encode(if negative { -value } else { value }));
            }
            ensure!(literal.radix == 16, loc, "a float needs a decimal point, as in `{digits}.0`");
            ensure!(!negative, loc, "a float in hex gives its bits, so it takes no sign");
            let bits = literal.magnitude().filter(|bits| 128 - bits.leading_zeros() <= width);
            return bits
                .ok_or_else(|| loc.error(format!("these are more bits than {} has", kind.name())));
        }
        ensure!(
            !literal.is_float,
            loc,
            "expected an integer for {}, but found `{digits}`",
            cx.show(ty)
        );
        let all = 1_u128 << width;
        let half = 1_u128 << width >> 1;
        let bound = match (ty.signedness(cx).unwrap_or(Signedness::Signed), negative) {
            (Signedness::Unsigned, true) => 0,
            (_, true) => half + 1,
            (Signedness::Signed, false) => half.max(1),
            (_, false) => all,
        };
        match literal.magnitude().filter(|&magnitude| magnitude < bound) {
            Some(magnitude) => Ok(if negative { (all - magnitude) % all } else { magnitude }),
            None => Err(loc.error(format!("this integer does not fit {}", cx.show(ty)))),
        }
    }

    pub(super) fn literal_attr(&self, literal: Literal, ty: Type) -> Result<Attr> {
        // Most integers are small, and fit whatever the sign of their type.
        if let (Type::INDEX | Type::I32 | Type::I64, 10, Ok(small)) =
            (ty, literal.radix, literal.digits.parse::<i32>())
        {
            return Ok(self.cx.int(ty, if literal.negative { -small } else { small }.into()));
        }
        match ty.int_width(self.cx) {
            Some(width @ 65..) if !literal.is_float => self.wide_literal(literal, ty, width.into()),
            _ if ty.is_float(self.cx) => {
                Ok(self.cx.intern_attr(AttrData::Float(ty, self.literal_bits(literal, ty)?)))
            }
            _ => Ok(self.cx.int(ty, self.literal_bits(literal, ty)? as i64)),
        }
    }

    fn wide_literal(&self, literal: Literal, ty: Type, width: u64) -> Result<Attr> {
        let Literal { loc, negative, digits, radix, .. } = literal;
        ensure!(digits.len() <= MAX_DIGITS, loc, "this integer has more than {MAX_DIGITS} digits");
        let magnitude = BigInt::parse_bytes(digits.as_bytes(), radix).unwrap_or_default();
        let fits = match (ty.signedness(self.cx), negative) {
            (Some(Signedness::Unsigned), true) => false,
            (_, true) => (&magnitude - 1_u8).bits() < width,
            (Some(Signedness::Signed), false) => magnitude.bits() < width,
            (_, false) => magnitude.bits() <= width,
        };
        ensure!(fits, loc, "this integer does not fit {}", self.cx.show(ty));
        Ok(self.cx.wide_int(ty, if negative { -magnitude } else { magnitude }))
    }
}
