//! The reference interpreter for source-level MLIR: host functions and kernels.
//!
//! Internal to spirel: its API may change in any release. It shares no lowering with the compiler,
//! so that it can judge it.
//! It runs tensors, linalg, parallel loops and `gpu.launch` as they are written.
//!
//! A function is translated on its first call to a flat list of steps over a frame of 64-bit
//! slots, in which each value has a fixed run. A thread is then only a position and a stack of
//! frames, so it can wait at a barrier while the others catch up. For the same reason a host
//! function can stop at each launch and each copy, and leave those to whoever runs it.

mod array;
mod code;
mod env;
mod global;
mod host;
mod machine;
mod memory;
mod number;
mod ops;
mod shadow;
mod text;
mod translate;
mod trial;
mod view;
mod workgroup;

pub use global::{InitialBytes, InitialValue};
pub use host::{HostCall, Launch, Stop, Transfer};
pub use machine::Machine;
pub use memory::{Buffer, BufferId, Cause, Contents, Memory, Storage, StorageError, try_zeros};
pub use number::{Element, Number, Side};
pub use text::printf;
pub use translate::OpKey;
pub use trial::{Printed, Variation};
pub use view::{Descriptor, View};
