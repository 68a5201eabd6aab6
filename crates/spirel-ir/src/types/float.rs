//! The float formats, and exact conversion between their bits and `f64`.

use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

/// Which bit patterns of a format are not finite numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    Ieee,
    /// No infinity; all ones is NaN.
    NanOnly,
    /// No infinity; the pattern of negative zero is NaN.
    NanForNegativeZero,
    /// No sign, zero or infinity; all ones is NaN.
    ExponentOnly,
    Finite,
}

struct Layout {
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! float_kinds {
    ($($kind:ident = $name:literal, $width:literal, $exponent:literal, $fraction:literal, $bias:literal, $specials:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FloatKind { $($kind),* }

        impl FloatKind {
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$kind),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            pub fn width(self) -> u32 {
                match self { $(Self::$kind => $width),* }
            }

            fn layout(self) -> Layout {
                match self {
                    $(Self::$kind => Layout {
                        exponent_bits: $exponent,
                        fraction_bits: $fraction,
                        bias: $bias,
                        specials: Specials::$specials,
                    }),*
                }
            }
        }
    };
}

// Name, width, exponent bits, fraction bits, bias, special values.
float_kinds! {
    F16 = "f16", 16, 5, 10, 15, Ieee;
    BF16 = "bf16", 16, 8, 7, 127, Ieee;
    TF32 = "tf32", 19, 8, 10, 127, Ieee;
    F32 = "f32", 32, 8, 23, 127, Ieee;
    F64 = "f64", 64, 11, 52, 1023, Ieee;
    F80 = "f80", 80, 15, 63, 16383, Ieee;
    F128 = "f128", 128, 15, 112, 16383, Ieee;
    F8E5M2 = "f8E5M2", 8, 5, 2, 15, Ieee;
    F8E4M3 = "f8E4M3", 8, 4, 3, 7, Ieee;
    F8E3M4 = "f8E3M4", 8, 3, 4, 3, Ieee;
    F8E4M3FN = "f8E4M3FN", 8, 4, 3, 7, NanOnly;
    F8E5M2FNUZ = "f8E5M2FNUZ", 8, 5, 2, 16, NanForNegativeZero;
    F8E4M3FNUZ = "f8E4M3FNUZ", 8, 4, 3, 8, NanForNegativeZero;
    F8E4M3B11FNUZ = "f8E4M3B11FNUZ", 8, 4, 3, 11, NanForNegativeZero;
    F8E8M0FNU = "f8E8M0FNU", 8, 8, 0, 127, ExponentOnly;
    F6E2M3FN = "f6E2M3FN", 6, 2, 3, 1, Finite;
    F6E3M2FN = "f6E3M2FN", 6, 3, 2, 3, Finite;
    F4E2M1FN = "f4E2M1FN", 4, 2, 1, 1, Finite;
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl FloatKind {
    /// The bits of the significand, the implicit one included.
    pub fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    /// The value of `bits`; exact but for the two formats that are wider than `f64`.
    pub fn decode(self, bits: u128) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits as u64),
            Self::F80 => f64::from_bits(convert::<X87DoubleExtended, Double>(bits) as u64),
            Self::F128 => f64::from_bits(convert::<Quad, Double>(bits) as u64),
            _ => self.layout().decode(bits as u32),
        }
    }

    /// The bits of the value nearest to `value`, ties to even.
    pub fn encode(self, value: f64) -> u128 {
        match self {
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits().into(),
            Self::F80 => convert::<Double, X87DoubleExtended>(value.to_bits().into()),
            Self::F128 => convert::<Double, Quad>(value.to_bits().into()),
            _ => self.layout().encode(value).into(),
        }
    }
}

impl Layout {
    fn sign_bit(&self) -> u32 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn largest_finite(&self) -> u32 {
        match self.specials {
            Specials::Ieee => self.sign_bit() - (1 << self.fraction_bits) - 1,
            Specials::NanOnly | Specials::ExponentOnly => self.sign_bit() - 2,
            Specials::NanForNegativeZero | Specials::Finite => self.sign_bit() - 1,
        }
    }

    fn decode(&self, bits: u32) -> f64 {
        let magnitude = bits & (self.sign_bit() - 1);
        let exponent = (magnitude >> self.fraction_bits) as i32;
        let one = 1 << self.fraction_bits;
        let fraction = magnitude & (one - 1);
        let unit = |exponent: i32| power_of_two(exponent - self.bias - self.fraction_bits as i32);
        let value = match self.specials {
            Specials::Ieee if magnitude == self.largest_finite() + 1 => f64::INFINITY,
            Specials::NanForNegativeZero if bits == self.sign_bit() => f64::NAN,
            _ if magnitude > self.largest_finite() => f64::NAN,
            Specials::ExponentOnly => unit(exponent),
            _ if exponent == 0 => f64::from(fraction) * unit(1),
            _ => f64::from(one | fraction) * unit(exponent),
        };
        if bits & self.sign_bit() != 0 { -value } else { value }
    }

    fn encode(&self, value: f64) -> u32 {
        let has_sign = self.specials != Specials::ExponentOnly;
        let sign = if value.is_sign_negative() && has_sign { self.sign_bit() } else { 0 };
        let lowest = i32::from(has_sign) - self.bias;
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(lowest, 1000);
        let units =
            (value.abs() / power_of_two(exponent - self.fraction_bits as i32)).round_ties_even();
        // The implicit one in `units` carries into the exponent field.
        let magnitude = f64::from((exponent + self.bias - 1) << self.fraction_bits) + units;
        let beyond = self.largest_finite() + 1;
        let finite = magnitude < f64::from(beyond);
        match self.specials {
            Specials::NanForNegativeZero if magnitude == 0.0 => 0,
            _ if finite => sign | magnitude as u32,
            Specials::Ieee if value.is_nan() => sign | beyond | 1 << (self.fraction_bits - 1),
            Specials::Ieee | Specials::NanOnly | Specials::ExponentOnly => sign | beyond,
            Specials::NanForNegativeZero => self.sign_bit(),
            Specials::Finite => sign | self.largest_finite(),
        }
    }
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::Half;

    use super::*;

    #[test]
    fn every_narrow_number_survives_decoding() {
        use FloatKind::*;
        for kind in [F16, BF16, F8E5M2, F8E4M3FN, F8E4M3FNUZ, F8E8M0FNU, F6E3M2FN, F4E2M1FN] {
            for bits in (0..1 << kind.width()).filter(|&bits| !kind.decode(bits).is_nan()) {
                assert_eq!(kind.encode(kind.decode(bits)), bits, "{kind:?}");
            }
        }
    }

    #[test]
    fn rounding_to_half_agrees_with_apfloat() {
        for bits in (0..u32::MAX).step_by(0x1_1000).map(f32::from_bits).filter(|x| !x.is_nan()) {
            let value = f64::from(bits);
            assert_eq!(
                FloatKind::F16.encode(value),
                convert::<Double, Half>(value.to_bits().into())
            );
        }
    }
}
