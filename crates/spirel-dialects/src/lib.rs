//! The dialects above SPIR-V: a folder or file for each, and a file for each family of ops.
//!
//! Internal to spirel: its API may change in any release.

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod cf;
pub mod complex;
mod emit;
pub mod func;
pub mod gpu;
pub mod index;
pub mod linalg;
pub mod llvm;
pub mod math;
pub mod memref;
mod mixed;
pub mod ml_program;
pub mod nvgpu;
mod rules;
pub mod scf;
mod syntax;
pub mod tensor;
pub mod tm_tensor;
pub mod ub;
pub mod vector;

use spirel_ir::Dialect;

pub use self::emit::{Emit, Values};
pub use self::mixed::{Mixed, MixedList, ToValue};
pub use self::rules::{Alignment, IntArray, Locality, element_of, shape_of};

/// Every dialect of this crate.
pub static DIALECTS: &[&Dialect] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &bufferization::DIALECT,
    &cf::DIALECT,
    &complex::DIALECT,
    &func::DIALECT,
    &gpu::DIALECT,
    &index::DIALECT,
    &linalg::DIALECT,
    &llvm::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &ml_program::DIALECT,
    &nvgpu::DIALECT,
    &scf::DIALECT,
    &tensor::DIALECT,
    &tm_tensor::DIALECT,
    &ub::DIALECT,
    &vector::DIALECT,
];
