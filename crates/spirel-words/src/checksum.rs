//! A checksum for stored code, which drivers would trust even if it were damaged.

/// The 64-bit FNV-1a hash of some bytes. Stored files hold it, so it never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checksum(pub u64);

impl Checksum {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;

    pub fn of(bytes: &[u8]) -> Self {
        Self(Self::OFFSET_BASIS).and(bytes)
    }

    /// That of its bytes, followed by `bytes`.
    #[must_use]
    pub fn and(self, bytes: &[u8]) -> Self {
        let add = |sum: u64, &byte: &u8| (sum ^ u64::from(byte)).wrapping_mul(Self::PRIME);
        Self(bytes.iter().fold(self.0, add))
    }
}
