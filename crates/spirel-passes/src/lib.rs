//! The pass manager, and the passes that are not conversions to SPIR-V.
//!
//! Internal to spirel: its API may change in any release.

mod aliases;
mod canonicalize;
mod emit;
mod expand_arith;
mod fold;
mod inline;
mod lower_affine;
mod outline;
mod pipeline;
mod simplify;
pub mod spirv;
mod symbol_dce;
mod vector;

pub use canonicalize::rewrite_greedily;
pub use emit::{Emit, Values};
pub use fold::fold;
pub use inline::inline_calls;
pub use lower_affine::{evaluate_map, lower_affine};
pub use outline::outline_kernels;
pub use pipeline::{Catalog, Observer, Pipeline};
pub use simplify::{Simplify, remove_dead_ops};
use spirel_ir::pass::Pass;
pub use vector::legalize_vectors;

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &aliases::FOLD_ALIASES,
    &aliases::FOLD_AFFINE_ALIASES,
    &expand_arith::EXPAND_ARITH,
    &outline::OUTLINE_KERNELS,
    &outline::SINK_INTO_LAUNCHES,
    &vector::LEGALIZE_VECTORS,
    &canonicalize::CANONICALIZE,
    &simplify::CSE,
    &simplify::HOIST_INVARIANTS,
    &inline::INLINE,
    &symbol_dce::SYMBOL_DCE,
    &lower_affine::LOWER_AFFINE,
    &spirv::LOWER_ABI_ATTRS,
    &spirv::UPDATE_VCE,
    &spirv::DECORATE_LAYOUT,
    &spirv::CANONICALIZE_GL,
    &spirv::REWRITE_INSERTS,
    &spirv::PROMOTE_REPLICATED,
    &spirv::UNIFY_ALIASED_RESOURCE,
    &spirv::WEBGPU_PREPARE,
    &spirv::LINK_MODULES,
    &spirv::ATTACH_TARGET,
    &spirv::SET_ENTRY_POINT_ABI,
];
