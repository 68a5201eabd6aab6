//! Runs programs: host code on the host, and kernels on a [`Device`].
//!
//! Internal to spirel: its API may change in any release. It knows no compiler. Binaries come
//! through [`Compile`], or are in the module already.
//!
//! A [`Program`] is loaded once and called from any number of threads. The executor steps through
//! its host code in a machine of the interpreter, and hands each launch and each copy to the
//! device. A buffer that a device has seen is a [`SharedBuffer`], which moves its bytes to where
//! they are wanted, and only then.

mod array;
mod binary;
mod buffer;
mod check;
mod device;
mod error;
mod executor;
mod foreign;
mod globals;
mod heap;
mod initializers;
mod interface;
mod interpreter;
mod interrupt;
mod kernels;
mod marshal;
mod monitor;
mod opencl;
mod packing;
mod picture;
mod plan;
mod printer;
mod program;
mod vulkan;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use self::array::{Argument, Array, DeviceArray, Scalar};
pub use self::binary::{Binary, Compile, CompileError};
pub use self::buffer::{SharedBuffer, Span};
pub use self::device::{Device, ForeignLaunch, Kernel};
pub use self::error::{Error, ErrorKind, Reason, Result};
pub use self::interpreter::Interpreter;
pub use self::interrupt::interruptible;
pub use self::kernels::{KernelSource, find_kernel, kernels_print};
pub use self::monitor::{Label, Monitor, Progress, Reporter, Times};
pub use self::opencl::{OpenCl, OpenClAdapter};
pub use self::plan::{Initial, PlannedBinding, PlannedPart, Recorder, record_plan};
pub use self::program::{Entry, Outputs, Program};
pub use self::vulkan::{Adapter, Vulkan};

/// Locks even after another thread has panicked: that ends its own call, and not the program.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The name of a function or a module; empty if it has none.
fn name_of(op: spirel_ir::OpRef<'_>) -> &str {
    op.symbol_name().and_then(|name| name.as_str(op.cx())).unwrap_or("")
}

/// The types that a function takes.
fn input_types(function: spirel_ir::OpRef<'_>) -> &[spirel_ir::Type] {
    &function.signature().expect("a function has a signature").inputs
}
