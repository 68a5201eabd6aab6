//! What a SPIR-V binary asks of its host, with no IR.
//!
//! Internal to spirel: its API may change in any release, but for [`reflect`].

mod checksum;
pub mod describe;
pub mod reflect;
pub mod shader;

pub use self::checksum::Checksum;
