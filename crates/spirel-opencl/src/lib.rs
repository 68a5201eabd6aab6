//! OpenCL devices that take SPIR-V: buffers, kernels, and one queue that keeps its order.
//!
//! Internal to spirel: its API may change in any release. The library is loaded at run time.

#![allow(unsafe_code, reason = "OpenCL is a C API")]

mod adapter;
mod buffer;
mod device;
mod kernel;

use opencl3::error_codes::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, ClError,
};

pub use self::adapter::{Adapter, adapters};
pub use self::buffer::Buffer;
pub use self::device::Device;
pub use self::kernel::{Dispatch, Kernel, Parameter};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no OpenCL driver")]
    NoDriver,
    #[error("no OpenCL device takes SPIR-V")]
    NoDevices,
    #[error("there is no OpenCL device {number}; the last one is {last}")]
    NoSuchDevice { number: usize, last: usize },
    #[error("{device} lacks {missing}")]
    Unsupported { device: String, missing: String },
    #[error("it needs {needed} {what}, but {device} has only {limit}")]
    Limit { device: String, what: &'static str, needed: u64, limit: u64 },
    #[error("the driver of {device} cannot build it ({code}):\n{log}")]
    Build { device: String, code: ClError, log: String },
    #[error("OpenCL is out of memory or resources ({0})")]
    OutOfMemory(ClError),
    #[error("OpenCL failed with {0}")]
    Driver(ClError),
}

impl From<ClError> for Error {
    fn from(error: ClError) -> Self {
        match error.0 {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY | CL_OUT_OF_RESOURCES => {
                Self::OutOfMemory(error)
            }
            _ => Self::Driver(error),
        }
    }
}

/// Locks even after another thread has panicked: that ends its own call, and not the device.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
