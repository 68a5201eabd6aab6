//! The types of numbers, their bits and their edge values.

use half::{bf16, f16};
use spirel::run::{Array, Scalar};

use crate::references::Int;

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub name: &'static str,
    pub width: u32,
}

const fn ty(name: &'static str, width: u32) -> Type {
    Type { name, width }
}

pub const BOOL: Type = ty("i1", 1);
pub const I32: Type = ty("i32", 32);
pub const I64: Type = ty("i64", 64);
pub const INDEX: Type = ty("index", 32);
pub const INTS: [Type; 5] = [BOOL, ty("i8", 8), ty("i16", 16), I32, I64];
pub const F16: Type = ty("f16", 16);
pub const F32: Type = ty("f32", 32);
pub const F64: Type = ty("f64", 64);
pub const FLOATS: [Type; 4] = [F16, ty("bf16", 16), F32, F64];

impl Type {
    pub fn is_float(self) -> bool {
        FLOATS.contains(&self)
    }

    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.width))
    }

    pub fn int(self, bits: u64) -> Int {
        let unused = 128 - self.width;
        Int { s: i128::from(bits) << unused >> unused, u: bits.into(), width: self.width }
    }

    pub fn encode(self, value: f64) -> u64 {
        match self.name {
            "f16" => f16::from_f64(value).to_bits().into(),
            "bf16" => bf16::from_f64(value).to_bits().into(),
            "f32" => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self.name {
            "f16" => f16::from_bits(bits as u16).into(),
            "bf16" => bf16::from_bits(bits as u16).into(),
            "f32" => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The smallest normal number, and the distance from 1 to the next.
    pub fn scale(self) -> (f64, f64) {
        let one = self.encode(1.0);
        (self.decode(self.encode(2.0) - one), self.decode(one + 1) - 1.0)
    }

    /// `None` for a subnormal number, which a device may flush to zero.
    pub fn encode_normal(self, value: f64) -> Option<u64> {
        (value == 0.0 || value.is_nan() || value.abs() >= self.scale().0)
            .then(|| self.encode(value))
    }

    pub fn edges(self) -> Vec<u64> {
        #[rustfmt::skip]
        let mut edges: Vec<_> = if self.is_float() {
            let below = |value| self.decode(self.encode(value) - 1);
            let magnitudes = [
                0.0, self.scale().0, 1e-4, below(0.5), 0.5, 1.0, 1.5, 2.5, 3.0, 100.25,
                below(f64::INFINITY), f64::INFINITY,
            ];
            let signed = magnitudes.into_iter().flat_map(|x| [x, -x]);
            signed.chain([f64::NAN]).map(|x| self.encode(x)).collect()
        } else {
            let lowest = -1 << (self.width - 1);
            let width = i128::from(self.width);
            let pattern = 0x5a5a_5a5a_5a5a_5a5a;
            [0, 1, 2, 3, 7, width - 1, 100, pattern, -1, -2, -7, lowest, lowest + 1, !lowest]
                .map(|x| self.wrap(x))
                .into()
        };
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    pub fn array(self, shape: &[usize], bits: impl Iterator<Item = u64>) -> spirel::Result<Array> {
        let scalar =
            if self.is_float() { Scalar::Float(self.width) } else { Scalar::Signed(self.width) };
        let bytes = bits.flat_map(|bits| bits.to_le_bytes().into_iter().take(scalar.bytes()));
        Array::new(scalar, shape, bytes.collect())
    }

    pub fn bits_of(self, array: &Array) -> Vec<u64> {
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        array.bytes().chunks(self.width as usize / 8).map(number).collect()
    }
}
