//! Numbers as the interpreter holds them: their bits, sign-extended to 64.

use half::f16;
use spirel_ir::{Context, FloatKind, Type, TypeData};

/// Where code runs, which decides the width of `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Host,
    Kernel,
}

/// An integer or float type of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub width: u32,
    pub float: Option<FloatKind>,
    /// The width in memory: 64 for `index` on both sides, so that they can share a buffer.
    stored: u32,
}

/// A number, a complex number or a vector, as a run of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub number: Number,
    pub lanes: usize,
}

impl Number {
    pub const fn int(width: u32) -> Self {
        Self { width, float: None, stored: width }
    }

    pub fn float(kind: FloatKind) -> Self {
        Self { float: Some(kind), ..Self::int(kind.width()) }
    }

    pub const fn index(side: Side) -> Self {
        Self { width: if matches!(side, Side::Host) { 64 } else { 32 }, ..Self::int(64) }
    }

    /// The bytes that it takes in memory.
    pub fn bytes(self) -> usize {
        self.stored.div_ceil(8).next_power_of_two() as usize
    }

    /// Keeps the low bits.
    #[inline]
    pub fn wrap(self, bits: i64) -> i64 {
        bits << (64 - self.width) >> (64 - self.width)
    }

    #[inline]
    pub fn unsigned(self, bits: i64) -> u64 {
        bits as u64 & (u64::MAX >> (64 - self.width))
    }

    /// The value of a float, or of a signed integer.
    #[inline]
    pub fn decode(self, bits: i64) -> f64 {
        match self.float {
            Some(FloatKind::F32) => f32::from_bits(bits as u32).into(),
            Some(FloatKind::F64) => f64::from_bits(bits as u64),
            Some(FloatKind::F16) => f16::from_bits(bits as u16).into(),
            Some(kind) => kind.decode(self.unsigned(bits).into()),
            None => bits as f64,
        }
    }

    /// The nearest float, or the integer towards zero.
    #[inline]
    pub fn encode(self, value: f64) -> i64 {
        self.wrap(match self.float {
            Some(FloatKind::F32) => (value as f32).to_bits().into(),
            Some(FloatKind::F64) => value.to_bits() as i64,
            Some(kind) => kind.encode(value) as i64,
            None => value as i64,
        })
    }

    /// The next float above a finite one that is not zero. All others stay.
    pub(crate) fn next_up(self, bits: i64) -> i64 {
        let value = self.decode(bits);
        if self.float.is_none() || value == 0.0 || !value.is_finite() {
            return bits;
        }
        // The bits of a float count its magnitude.
        if value > 0.0 { bits + 1 } else { bits - 1 }
    }

    /// Reads it from the start of little-endian `bytes`.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> i64 {
        self.wrap(match *bytes.get(..self.bytes()).unwrap_or_default() {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes.first_chunk().map_or(0, |&all| i64::from_le_bytes(all)),
        })
    }

    /// Writes it to the start of `bytes`. The bits of a byte that it does not fill are zero.
    #[inline]
    pub fn write(self, bits: i64, bytes: &mut [u8]) {
        let size = self.bytes();
        bytes[..size].copy_from_slice(&Self::int(self.stored).unsigned(bits).to_le_bytes()[..size]);
    }
}

impl Element {
    const MAX_LANES: usize = 1 << 16;

    /// `None` for any other type, and for numbers or vectors that are too large.
    pub fn of(cx: &Context, ty: Type, side: Side) -> Option<Self> {
        let scalar = |number| Self { number, lanes: 1 };
        let element = match *ty.data(cx) {
            TypeData::Index => scalar(Number::index(side)),
            TypeData::Int { width, .. } => scalar(Number::int(width)),
            TypeData::Float(kind) => scalar(Number::float(kind)),
            TypeData::Complex(part) => Self { lanes: 2, ..Self::of(cx, part, side)? },
            TypeData::Vector { element, scalable: 0, .. } => Self {
                lanes: ty.element_count(cx)?.try_into().ok()?,
                ..Self::of(cx, element, side)?
            },
            _ => return None,
        };
        ((1..=64).contains(&element.number.width) && element.lanes <= Self::MAX_LANES)
            .then_some(element)
    }

    pub fn bytes(self) -> usize {
        self.number.bytes() * self.lanes
    }
}
