//! Conversion to the SPIR-V dialect: one walk builds a new body from the old one.
//!
//! Internal to spirel: its API may change in any release.
//!
//! A rule converts one kind of op, and has one behaviour: it reads the op and the target, and
//! never who called it. A caller differs only in the tables of rules that it lists in its
//! `Conversion`. The [`PASSES`] list the tables of their dialects. [`lower_kernels`] lists all of
//! those, behind a table of its own for the ops whose form in MLIR is not valid, exact or lean.
//!
//! | Module | Its job |
//! |---|---|
//! | `conversion` | what a caller asks for: tables, types, and which ops may stay |
//! | `types` | converts types, and lays memrefs out |
//! | `driver` | the walk, and what each old value has become |
//! | `emit` | builds what several rules need |
//! | `rules` | a table for each source dialect |
//! | `kernel` | the table, the types and the last steps of `compile` |
//! | `passes` | MLIR's pass names and options |

mod conversion;
mod driver;
mod emit;
mod kernel;
mod passes;
mod refusal;
mod rules;
mod types;

pub use kernel::lower_kernels;
pub use passes::PASSES;

/// All that a file of rules needs.
mod prelude {
    pub(crate) use smallvec::smallvec;
    pub(crate) use spirel_ir::grammar::{Capability, StorageClass};
    pub(crate) use spirel_ir::{Attr, OpDef, OpRef, Type, Value};
    pub(crate) use spirel_spirv as spirv;

    pub(crate) use crate::driver::{Lowering, Values, rules};
    pub(crate) use crate::emit::{Binary, Extension, FastMath, IntOp};
    pub(crate) use crate::refusal::{Lowered, Refusal, refuse};
}
