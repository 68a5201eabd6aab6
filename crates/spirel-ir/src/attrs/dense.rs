//! Constant vectors and tensors, as raw bytes.

use std::borrow::Cow;

use num_bigint::{BigInt, Sign};
use smallvec::SmallVec;

use super::{Attr, AttrData};
use crate::{Context, Type, TypeData};

pub type Bytes = SmallVec<[u8; 16]>;

/// Keeps the memory of a constant in proportion to its input.
pub(crate) const MAX_ELEMENT_BYTES: usize = 1024;

/// `dense<...>` of integers, floats or complex numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dense {
    ty: Type,
    stride: u32,
    /// Little-endian elements of `stride` bytes, in row-major order. A splat holds only one.
    bytes: Bytes,
}

/// The bytes that one element takes in a [`Dense`], if such a constant can hold it.
pub fn element_bytes(cx: &Context, element: Type) -> Option<usize> {
    match element.data(cx) {
        TypeData::Complex(part) => Some(2 * element_bytes(cx, *part)?),
        _ => Some(element.bit_width(cx)?.div_ceil(8).max(1) as usize),
    }
}

impl Dense {
    pub(super) fn new(cx: &Context, ty: Type, mut bytes: Bytes) -> Self {
        let stride = ty.element(cx).and_then(|element| element_bytes(cx, element));
        let stride = stride.expect("a dense constant holds numbers");
        if bytes.chunks(stride).all(|element| element == &bytes[..stride]) {
            bytes.truncate(stride);
            bytes.shrink_to_fit();
        }
        Self { ty, stride: stride as u32, bytes }
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    pub fn is_splat(&self) -> bool {
        self.bytes.len() == self.stride as usize
    }

    /// The stored elements: one for a splat, else all.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The stored elements as MLIR's files have them: with booleans packed, eight to a byte.
    pub fn packed_bytes(&self, cx: &Context) -> Cow<'_, [u8]> {
        if self.ty.element(cx).and_then(|element| element.bit_width(cx)) != Some(1) {
            return Cow::Borrowed(&self.bytes);
        }
        if self.is_splat() {
            return Cow::Borrowed(if self.bytes[0] == 0 { &[0] } else { &[0xFF] });
        }
        let pack = |bits: &[u8]| bits.iter().rev().fold(0, |all, bit| all << 1 | bit);
        self.bytes.chunks(8).map(pack).collect()
    }

    /// The bytes of the element at a row-major position.
    pub fn element_bytes(&self, index: usize) -> &[u8] {
        let stride = self.stride as usize;
        if self.is_splat() { &self.bytes } else { &self.bytes[index * stride..][..stride] }
    }

    /// The low 64 bits of an element, zero-extended.
    pub fn bits(&self, index: usize) -> u64 {
        little_endian(self.element_bytes(index)) as u64
    }

    /// An element as a constant; a complex one is an array of two.
    pub fn element(&self, cx: &Context, index: usize) -> Attr {
        cx.scalar_from_bytes(self.ty.element(cx).unwrap_or(self.ty), self.element_bytes(index))
    }
}

pub(crate) fn little_endian(bytes: &[u8]) -> u128 {
    bytes.iter().take(16).rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// Appends the bytes that the constant `element` has in a [`Dense`].
pub(crate) fn push_element(cx: &Context, out: &mut Bytes, element: Attr) {
    let start = out.len();
    let ty = element.ty(cx);
    let mut fill = 0;
    match element.data(cx) {
        AttrData::Int(_, value) => out.extend_from_slice(&value.to_le_bytes()),
        AttrData::Float(_, bits) => out.extend_from_slice(&bits.to_le_bytes()),
        AttrData::WideInt(_, value) => {
            fill = if value.sign() == Sign::Minus { 0xFF } else { 0 };
            out.extend_from_slice(&value.to_signed_bytes_le());
        }
        AttrData::Array(parts) => parts.iter().for_each(|&part| push_element(cx, out, part)),
        _ => {}
    }
    if let Some(width) = ty.and_then(|ty| ty.bit_width(cx)) {
        finish_element(out, start, width, fill);
    }
}

/// Cuts or pads the element that begins at `start` to `width` bits, and clears its spare bits.
pub(crate) fn finish_element(out: &mut Bytes, start: usize, width: u32, fill: u8) {
    let length = width.div_ceil(8).max(1);
    out.resize(start + length as usize, fill);
    let last = out.len() - 1;
    out[last] &= (0xFF_u32 >> (length * 8 - width)) as u8;
}

impl Context {
    /// A constant of the vector or tensor type `ty`, from the bytes of one element or of all.
    pub fn dense_from_bytes(&self, ty: Type, bytes: impl Into<Bytes>) -> Attr {
        self.intern_attr(AttrData::Dense(Dense::new(self, ty, bytes.into())))
    }

    /// The same from [`Dense::packed_bytes`], unless those are too few or too many for `ty`.
    pub fn dense_from_packed_bytes(&self, ty: Type, packed: Vec<u8>) -> Option<Attr> {
        let element = ty.element(self)?;
        let size = element_bytes(self, element).filter(|&size| size <= MAX_ELEMENT_BYTES)?;
        let count = usize::try_from(ty.element_count(self)?).ok()?;
        let bytes = match (element.bit_width(self), &packed[..]) {
            (Some(0), []) => vec![0; count.min(1)],
            (Some(1), [all @ (0 | 0xFF)]) => vec![all & 1],
            (Some(1), _) if packed.len() == count.div_ceil(8) => {
                (0..count).map(|at| packed[at / 8] >> (at % 8) & 1).collect()
            }
            (Some(1), _) => return None,
            _ if packed.len() == size || Some(packed.len()) == count.checked_mul(size) => packed,
            _ => return None,
        };
        Some(self.dense_from_bytes(ty, bytes))
    }

    /// A constant of the vector or tensor type `ty`, from one scalar constant or from all.
    pub fn dense(&self, ty: Type, elements: impl IntoIterator<Item = Attr>) -> Attr {
        let mut bytes = Bytes::new();
        elements.into_iter().for_each(|element| push_element(self, &mut bytes, element));
        self.dense_from_bytes(ty, bytes)
    }

    /// `scalar` in every element of `ty`; `scalar` itself if `ty` has no elements.
    pub fn splat(&self, ty: Type, scalar: Attr) -> Attr {
        if ty.element(self).is_some() { self.dense(ty, [scalar]) } else { scalar }
    }

    /// The bytes that the constant `scalar` has in a [`Dense`].
    pub fn scalar_to_bytes(&self, scalar: Attr) -> Bytes {
        let mut bytes = Bytes::new();
        push_element(self, &mut bytes, scalar);
        bytes
    }

    /// The constant that has these bytes in a [`Dense`]. Zeros at the end may be left out.
    pub fn scalar_from_bytes(&self, ty: Type, bytes: &[u8]) -> Attr {
        match *ty.data(self) {
            TypeData::Complex(part) => self.array(
                bytes.chunks(bytes.len() / 2).map(|half| self.scalar_from_bytes(part, half)),
            ),
            TypeData::Float(_) => self.intern_attr(AttrData::Float(ty, little_endian(bytes))),
            TypeData::Int { width: 65.., .. } => {
                self.wide_int(ty, BigInt::from_bytes_le(Sign::Plus, bytes))
            }
            _ => self.int(ty, little_endian(bytes) as i64),
        }
    }

    /// A constant of an integer type of over 64 bits, from a value that fits those bits.
    pub(crate) fn wide_int(&self, ty: Type, mut value: BigInt) -> Attr {
        let width = ty.int_width(self).unwrap_or(0);
        if !ty.is_unsigned_int(self)
            && value.sign() == Sign::Plus
            && value.bits() == u64::from(width)
        {
            value -= BigInt::from(1) << width;
        }
        self.intern_attr(AttrData::WideInt(ty, value))
    }
}
