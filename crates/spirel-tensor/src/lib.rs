//! Turns what a host function does in parallel into launches of kernels.
//!
//! Internal to spirel: its API may change in any release. Tensors become buffers, linalg becomes
//! `scf.parallel`, loops that are provably parallel become that too, and the outermost of those
//! become `gpu.launch`es, which are outlined.

mod bufferize;
mod buffers;
mod decompose;
mod dependence;
mod launch;
mod linalg;
mod outline;
mod parallelize;
mod passes;
mod slice;

use spirel_ir::pass::Pass;

pub use self::decompose::DECOMPOSE;
pub use self::passes::{BUFFERIZE, LAUNCH_LOOPS, OUTLINE_LAUNCHES};

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &DECOMPOSE,
    &BUFFERIZE,
    &LAUNCH_LOOPS,
    &OUTLINE_LAUNCHES,
    &outline::OUTLINE_KERNELS,
    &outline::SINK_INTO_LAUNCHES,
];
