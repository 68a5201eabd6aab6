//! MLIR's SPIR-V stack in pure Rust.

#[doc(hidden)]
pub mod internal;
