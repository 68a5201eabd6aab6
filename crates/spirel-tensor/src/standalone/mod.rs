//! MLIR's passes on tensors and linalg, which each do one part of what `compile` does.

mod deallocate;
mod fuse_elementwise;
mod one_shot;
mod to_linalg;
mod to_loops;

use spirel_ir::pass::Pass;

pub static PASSES: &[&Pass] = &[
    &to_linalg::ELEMENTWISE_TO_LINALG,
    &to_linalg::TENSOR_TO_LINALG,
    &to_linalg::GENERALIZE,
    &fuse_elementwise::FUSE_ELEMENTWISE,
    &one_shot::EMPTY_TO_ALLOC_TENSOR,
    &one_shot::ONE_SHOT_BUFFERIZE,
    &deallocate::DEALLOCATE,
    &deallocate::BUFFERIZATION_TO_MEMREF,
    &to_loops::TO_LOOPS,
    &to_loops::TO_AFFINE_LOOPS,
    &to_loops::TO_PARALLEL_LOOPS,
];
