//! The pass manager, and the passes that are not conversions to SPIR-V.
//!
//! Internal to spirel: its API may change in any release.

mod pipeline;
pub mod spirv;
mod vector;

pub use pipeline::{Catalog, Observer, Pipeline};
use spirel_ir::pass::Pass;
pub use vector::legalize_vectors;

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &vector::LEGALIZE_VECTORS,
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
