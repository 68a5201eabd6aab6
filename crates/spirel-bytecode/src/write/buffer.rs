//! Numbers, byte strings and sections.

use crate::format::Section;

/// A part of the file that is being put together.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Buffer(pub Vec<u8>);

impl Buffer {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.0.push(byte);
        self
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    /// The trailing zeros of a number's first byte count the bytes that follow it.
    #[inline]
    pub fn number(&mut self, number: u64) -> &mut Self {
        match (u64::BITS - number.leading_zeros()).div_ceil(7) as usize {
            0 | 1 => self.byte((number as u8) << 1 | 1),
            length @ 2..=8 => {
                self.bytes(&((number << 1 | 1) << (length - 1)).to_le_bytes()[..length])
            }
            _ => self.byte(0).bytes(&number.to_le_bytes()),
        }
    }

    /// A count or an index.
    #[inline]
    pub fn size(&mut self, size: usize) -> &mut Self {
        self.number(size as u64)
    }

    /// A number with its sign in the lowest bit.
    pub fn signed(&mut self, number: i64) -> &mut Self {
        self.number((number << 1 ^ number >> 63) as u64)
    }

    /// A count or an index with a flag in the lowest bit.
    #[inline]
    pub fn flagged(&mut self, size: usize, flag: bool) -> &mut Self {
        self.number((size as u64) << 1 | u64::from(flag))
    }

    /// A length, and as many bytes.
    pub fn sized(&mut self, bytes: &[u8]) -> &mut Self {
        self.size(bytes.len()).bytes(bytes)
    }

    /// What precedes the `length` bytes of a section that needs no alignment.
    pub fn section_header(&mut self, section: Section, length: usize) -> &mut Self {
        self.byte(section as u8).size(length)
    }

    pub fn section(&mut self, section: Section, contents: &Self) -> &mut Self {
        self.section_header(section, contents.len()).bytes(&contents.0)
    }
}
