//! The dialects above SPIR-V: a folder or file for each, and a file for each family of ops.
//!
//! Internal to spirel: its API may change in any release.

pub mod arith;
pub mod cf;
pub mod complex;
pub mod func;
pub mod index;
pub mod math;
pub mod memref;
mod mixed;
mod rules;
pub mod scf;
mod syntax;
pub mod ub;

use spirel_ir::Dialect;

pub use self::mixed::{Mixed, MixedList};
pub use self::rules::{Alignment, IntArray, Locality, element_of, shape_of};

/// Every dialect of this crate.
pub static DIALECTS: &[&Dialect] = &[
    &arith::DIALECT,
    &cf::DIALECT,
    &complex::DIALECT,
    &func::DIALECT,
    &index::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &scf::DIALECT,
    &ub::DIALECT,
];
