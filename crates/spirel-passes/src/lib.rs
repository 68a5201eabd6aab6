//! MLIR's passes on loops and memrefs, for the pipelines that name them.
//!
//! Internal to spirel: its API may change in any release. `compile` runs none of these, but they are
//! made of its parts where it does the same work.

mod loops;
mod memory;

use spirel_ir::pass::Pass;

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &loops::forall::FORALL_TO_PARALLEL,
    &loops::tile::TILE,
    &loops::fuse::FUSE,
    &loops::parallel_to_gpu::MAP_TO_GPU,
    &loops::parallel_to_gpu::PARALLEL_TO_GPU,
    &loops::affine_to_gpu::AFFINE_TO_GPU,
    &loops::to_cf::SCF_TO_CF,
    &memory::transfers::VECTOR_TO_SCF,
    &memory::metadata::EXPAND_STRIDED_METADATA,
    &memory::metadata::EXPAND_RESHAPES,
    &memory::normalize::NORMALIZE,
];
