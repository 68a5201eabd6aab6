//! Turns what a host function does in parallel into launches of kernels.
//!
//! Internal to spirel: its API may change in any release. Ops on tensors are fused, and then become
//! loops over buffers. The outermost parallel loops are outlined as kernels, and those are scheduled
//! for the kind of device. [`passes`] has a step for each of these.

mod arenas;
mod bindings;
mod bufferize;
mod buffers;
mod constants;
mod decompose;
mod dependence;
mod device;
mod fuse;
mod kernels;
mod launch;
mod marks;
mod nest;
mod outline;
mod overlap;
mod parallelize;
pub mod passes;
mod schedule;
mod split;
pub mod standalone;

pub use self::launch::trip_count;
pub use self::marks::{DESCRIPTION, SCHEDULES, TUNING};
pub use self::parallelize::to_parallel;
pub use self::passes::{PASSES, may_launch};
