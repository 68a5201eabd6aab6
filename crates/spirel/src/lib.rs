//! MLIR's SPIR-V stack in pure Rust: read MLIR, compile its kernels to SPIR-V, and run them.
//!
//! - [`Module`] reads, verifies and prints MLIR, runs passes by name, and imports binaries.
//! - [`Compiler`] makes a [`Binary`] of a module, with its [reflection](reflect).
//! - [`build`] makes a kernel with no text, and [`ir`] walks and rewrites a module.
//! - With the feature `run`, the module `run` launches kernels and runs host programs, on a Vulkan
//!   or OpenCL device or in an interpreter.
//!
//! Errors are values with locations. Nothing here prints, exits, or panics on bad input.
//!
//! ```
//! use spirel::{Compiler, Module};
//!
//! let module = Module::parse(
//!     "func.func @add(%a: memref<1024xf32>, %b: memref<1024xf32>) {
//!        linalg.add ins(%a, %b : memref<1024xf32>, memref<1024xf32>) outs(%a : memref<1024xf32>)
//!        return
//!      }",
//! )?;
//! let binary = Compiler::new().compile(module)?;
//! let (words, kernel) = (binary.words(), &binary.reflection().kernels[0]);
//! println!("{} has {} words", kernel.entry_point, words.len());
//! # Ok::<(), spirel::Error>(())
//! ```

#![warn(missing_docs, missing_debug_implementations, clippy::print_stdout, clippy::print_stderr)]

pub mod build;
mod compile;
mod error;
pub mod ir;
mod module;
pub mod reflect;
#[cfg(feature = "run")]
pub mod run;
mod target;
mod tuning;

#[cfg(feature = "wgsl")]
pub use self::compile::Wgsl;
pub use self::compile::{Binary, Compiler, Observer};
pub use self::error::{Error, ErrorKind, Location, Result};
pub use self::module::{Module, PrintOptions, ReadOptions};
pub use self::target::{DeviceKind, FloatControl, Limit, Target, TargetDescription};
pub use self::tuning::Tuning;
