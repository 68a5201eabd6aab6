//! Conversion to the SPIR-V dialect.
//!
//! Internal to spirel: its API may change in any release.

/// Every pass of this crate.
pub static PASSES: &[&spirel_ir::pass::Pass] = &[];
