//! The dialects above SPIR-V: a folder or file for each, and a file for each family of ops.
//!
//! Internal to spirel: its API may change in any release.

pub mod func;

use spirel_ir::Dialect;

/// Every dialect of this crate.
pub static DIALECTS: &[&Dialect] = &[&func::DIALECT];
