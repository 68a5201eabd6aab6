//! The bytes of a resource, which stay in the input until somebody needs them.

use std::io::{self, Write};

use crate::Input;
use crate::input::WINDOW_BYTES;

/// The bytes of one resource. Clones share them.
///
/// Those of a mapped file take no memory: each read gives the pages back as it passes them.
#[derive(Clone, Debug)]
pub struct Blob {
    stored: Input,
    /// Whether each byte is stored as two hex digits.
    is_hex: bool,
    alignment: u32,
}

impl Blob {
    /// A blob of a `Vec<u8>`, or of a part of an input. `alignment` is a power of two.
    pub fn new(bytes: impl Into<Input>, alignment: u32) -> Self {
        Self { stored: bytes.into(), is_hex: false, alignment }
    }

    /// A blob of pairs of hex digits, which have been checked.
    pub(crate) fn of_hex(digits: Input) -> Self {
        Self { stored: digits, is_hex: true, alignment: 1 }
    }

    /// The blob that this one spells in MLIR's text: an alignment in four bytes, then its bytes.
    pub(crate) fn split_off_alignment(&self) -> Option<Self> {
        let mut header = [0; 4];
        if self.len() < header.len() {
            return None;
        }
        self.read(0, &mut header);
        let alignment = u32::from_le_bytes(header);
        let stored = self.stored.part(header.len() * self.stride()..self.stored.len());
        let is_valid = alignment == 0 || alignment.is_power_of_two();
        is_valid.then_some(Self { stored, alignment, is_hex: self.is_hex })
    }

    /// How many stored bytes make one byte.
    fn stride(&self) -> usize {
        if self.is_hex { 2 } else { 1 }
    }

    pub fn len(&self) -> usize {
        self.stored.len() / self.stride()
    }

    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    /// What the input asks of the bytes' address: a power of two, or zero.
    pub fn alignment(&self) -> u32 {
        self.alignment
    }

    /// Fills `out` with the bytes from `offset` on. Panics if there are too few.
    pub fn read(&self, offset: usize, out: &mut [u8]) {
        let mut start = offset * self.stride();
        for window in out.chunks_mut(WINDOW_BYTES) {
            let end = start + window.len() * self.stride();
            let stored = &self.stored[start..end];
            if self.is_hex {
                const_hex::decode_to_slice(stored, window).expect("the digits have been checked");
            } else {
                window.copy_from_slice(stored);
            }
            self.stored.release(start..end);
            start = end;
        }
    }

    /// Writes all the bytes, and holds only a few megabytes at a time.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.for_each_window(|window| out.write_all(window))
    }

    pub(crate) fn for_each_window<E>(
        &self,
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut buffer = vec![0; self.len().min(WINDOW_BYTES)];
        for offset in (0..self.len()).step_by(WINDOW_BYTES) {
            let window = &mut buffer[..WINDOW_BYTES.min(self.len() - offset)];
            self.read(offset, window);
            visit(window)?;
        }
        Ok(())
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.len()];
        self.read(0, &mut bytes);
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_range_reads_alike_from_hex_and_from_raw_bytes() {
        let bytes: Vec<u8> = (0..WINDOW_BYTES + 1000).map(|at| (at % 251) as u8).collect();
        let mut digits = vec![0; 2 * bytes.len()];
        const_hex::encode_to_slice(&bytes, &mut digits).unwrap();
        for blob in [Blob::of_hex(digits.into()), Blob::new(bytes.clone(), 1)] {
            for range in [0..0, 3..40, 7..WINDOW_BYTES + 9, bytes.len() - 1..bytes.len()] {
                let mut part = vec![0; range.len()];
                blob.read(range.start, &mut part);
                assert!(part == bytes[range]);
            }
            let mut written = Vec::new();
            blob.write_to(&mut written).unwrap();
            assert!(written == bytes);
        }
    }
}
