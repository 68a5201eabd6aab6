//! Reduces a kernel to what SPIR-V can express, while it is still in the source dialects.
//!
//! Internal to spirel: its API may change in any release. After its [`passes`], control flow is
//! structured, each memref is a flat buffer or an image, vectors have 2 to 4 lanes, and each op and
//! type has a counterpart on the target.

mod aliases;
mod atomics;
mod cells;
mod coalesce;
mod collective;
mod control;
mod dots;
mod expand_arith;
pub mod interface;
mod numbers;
pub mod passes;
mod vector;
mod views;

pub use self::coalesce::COALESCE;
pub use self::collective::{HAS_MATRICES, SUBGROUPS, describe_subgroups, subgroup_size};
pub use self::control::structure_function;
pub use self::passes::PASSES;
pub use self::views::{Descriptor, packed_strides, storage_class};
