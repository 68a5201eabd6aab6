//! MLIR's SPIR-V stack in pure Rust: read MLIR, compile its kernels to SPIR-V, and run them.
//!
//! - [`Module`] reads, verifies and prints MLIR, runs passes by name, and imports binaries.
//! - [`Compiler`] makes a [`Binary`] of a module, with its [reflection](reflect).
//! - [`run`] launches kernels and runs host programs. The default feature `vulkan` adds devices.
//! - [`build`] makes a kernel with no text, and [`ir`] walks and rewrites a module.
//!
//! Errors are values with locations. Nothing here prints, exits, or panics on bad input.

#![warn(missing_docs)]

pub mod build;
mod compile;
mod error;
#[doc(hidden)]
pub mod internal;
pub mod ir;
mod module;
pub mod reflect;
pub mod run;
mod target;

pub use compile::{Binary, Compiler};
pub use error::{Error, Location, Result};
pub use module::{Module, PrintOptions, ReadOptions};
pub use target::Target;
