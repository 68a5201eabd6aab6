//! How numbers lie in a device's memory, where that is not as on the host.

use spirel_interp::Number;

/// On the host each number has whole bytes. A kernel packs `i4` two to a byte, and has an `index`
/// of half the host's width.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Packing {
    pub number: Number,
    /// The bits of one number on the device: a power of two.
    pub bits: usize,
}

impl Packing {
    /// Whether the device has the same bytes as the host.
    pub fn is_plain(self) -> bool {
        self.bits == 8 * self.number.bytes()
    }

    /// The bytes that `count` numbers take on the device.
    pub fn size_of(self, count: usize) -> usize {
        (count * self.bits).div_ceil(8)
    }

    /// Puts `numbers` at the start of `device`, which must be zero there.
    pub fn write(self, numbers: impl IntoIterator<Item = i64>, device: &mut [u8]) {
        for (bits, position) in numbers.into_iter().zip(self.positions()) {
            let shifted = (self.number.unsigned(bits) << (position % 8)).to_le_bytes();
            let bytes = &mut device[position / 8..][..self.bits.div_ceil(8)];
            bytes.iter_mut().zip(shifted).for_each(|(to, from)| *to |= from);
        }
    }

    pub fn pack(self, host: &[u8]) -> Vec<u8> {
        let numbers = host.chunks_exact(self.number.bytes()).map(|bytes| self.number.read(bytes));
        let mut device = vec![0; self.size_of(numbers.len())];
        self.write(numbers, &mut device);
        device
    }

    pub fn unpack(self, device: &[u8], host: &mut [u8]) {
        let number = self.number;
        for (bytes, position) in host.chunks_exact_mut(number.bytes()).zip(self.positions()) {
            let stored = &device[position / 8..][..self.bits.div_ceil(8)];
            let bits = stored.iter().rfold(0, |bits, &byte| bits << 8 | i64::from(byte));
            number.write(number.wrap(bits >> (position % 8)), bytes);
        }
    }

    /// The bit at which each number starts on the device.
    fn positions(self) -> impl Iterator<Item = usize> {
        (0..).step_by(self.bits)
    }
}
