//! MLIR's SPIR-V stack in pure Rust: read MLIR, compile its kernels to SPIR-V, and run them.
//!
//! Errors are values with locations. Nothing here prints, exits, or panics on bad input.

#![warn(missing_docs)]

mod compile;
mod error;
#[doc(hidden)]
pub mod internal;
mod module;
pub mod reflect;
pub mod run;
mod target;

pub use compile::{Binary, Compiler};
pub use error::{Error, Location, Result};
pub use module::{Module, PrintOptions, ReadOptions};
pub use target::Target;
