//! Conversion to the SPIR-V dialect: one walk builds a new body from the old one.
//!
//! Internal to spirel: its API may change in any release. [`lower_kernels`] and the [`PASSES`] run
//! the same rules. `driver` walks, `types` converts types, `emit` builds what several rules need,
//! and `rules` has a module for each source dialect.

mod driver;
mod emit;
mod kernels;
mod passes;
mod refusal;
mod rules;
mod settings;
mod types;

pub use kernels::lower_kernels;
pub use passes::PASSES;

/// All that a file of rules needs.
mod prelude {
    pub(crate) use smallvec::smallvec;
    pub(crate) use spirel_ir::grammar::{Capability, StorageClass};
    pub(crate) use spirel_ir::{Attr, OpDef, OpRef, Type, Value};
    pub(crate) use spirel_spirv as spirv;

    pub(crate) use crate::driver::{Lowering, Values, one};
    pub(crate) use crate::emit::{Binary, FastMath, Reading, fast_math};
    pub(crate) use crate::refusal::{Lowered, Refusal, refuse};
}
