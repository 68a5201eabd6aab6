//! Passes that reshape loops, or map them to the device.

pub mod affine_to_gpu;
pub mod forall;
pub mod fuse;
mod launch;
mod ordered;
pub mod parallel_to_gpu;
pub mod tile;
pub mod to_cf;
