//! Writing and reading SPIR-V binaries.
//!
//! Internal to spirel: its API may change in any release.

mod edges;
mod kinds;
mod layout;
mod notes;
mod read;
mod structure;
mod write;

pub use notes::WORKGROUP_SIZE;
pub use read::{ReadOptions, read};
pub use write::{WriteOptions, to_bytes, write};
