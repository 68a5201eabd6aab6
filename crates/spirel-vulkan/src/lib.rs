//! Runs compute shaders on a Vulkan device.
//!
//! Internal to spirel: its API may change in any release. It knows SPIR-V binaries and bytes, and
//! no IR. The Vulkan loader is opened at run time, so building needs no SDK.
//!
//! A [`Device`] collects commands in a batch, in the order in which threads give them, and
//! submits the batch when it is full or a result is wanted. A batch holds all that its commands
//! use until it has run, so no object is ever destroyed while in use. One that equals an earlier
//! batch runs that one's command buffer again.

// Vulkan is a C API, and this crate is where it is wrapped.
#![allow(unsafe_code)]

mod adapter;
mod batch;
mod cache;
mod context;
mod description;
mod descriptors;
mod device;
mod features;
mod format;
mod hazards;
mod instance;
mod pipeline;
mod queue;
mod recording;
mod resource;
mod set_pool;
mod spares;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::vk;

pub use adapter::{Adapter, adapters};
pub use batch::{Bound, Dispatch, Region, Times};
pub use device::{Device, Options};
pub use format::Texel;
pub use pipeline::Pipeline;
pub use resource::Resource;

/// Why a shader could not be run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no Vulkan driver is available: {0}")]
    NoDriver(String),
    #[error("no Vulkan device can run compute shaders")]
    NoDevices,
    #[error("there is no Vulkan device {number}; the last one is {last}")]
    NoSuchDevice { number: usize, last: usize },
    #[error("{device} lacks {}", .missing.join(", "))]
    Unsupported { device: String, missing: Vec<String> },
    #[error("{what} is {found}, but {device} allows at most {limit}")]
    Limit { device: String, what: String, found: u64, limit: u64 },
    /// What the caller gave does not fit the shader.
    #[error("{0}")]
    Mismatch(String),
    #[error("there is no memory left for the device: {0}")]
    OutOfMemory(String),
    /// Work that was recorded will never run, so no buffer can be trusted.
    #[error("the device is lost: the Vulkan driver reported {0:?}")]
    Lost(vk::Result),
    /// The work goes on, but nobody waits for it.
    #[error("interrupted")]
    Interrupted,
    #[error("the Vulkan driver reported {0:?}: {0}")]
    Driver(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(code: vk::Result) -> Self {
        match code {
            vk::Result::ERROR_DEVICE_LOST => Self::Lost(code),
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Self::OutOfMemory(format!("the Vulkan driver reported {code:?}"))
            }
            _ => Self::Driver(code),
        }
    }
}

type Result<T> = std::result::Result<T, Error>;

/// Locks even after another thread has panicked, so that handles can still be destroyed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
