//! Runs compute shaders on a Vulkan device.
//!
//! Internal to spirel: its API may change in any release. It knows SPIR-V binaries and bytes, and
//! no IR. The Vulkan loader is opened at run time, so building needs no SDK.
//!
//! Every call returns only when the device is idle, so no object is ever destroyed while in use.

// Vulkan is a C API, and this crate is where it is wrapped.
#![allow(unsafe_code)]

mod adapter;
mod device;
mod features;
mod format;
mod instance;
mod pipeline;
mod resource;
mod shader;

pub use adapter::{Adapter, adapters};
pub use device::Device;
pub use format::Texel;
pub use pipeline::{Dispatch, Pipeline};
pub use resource::Resource;
pub use shader::{Binding, Block, Descriptor, EntryPoint, Image, Scalar, ScalarKind, Shader};

/// Why a shader could not be run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no Vulkan driver is available: {0}")]
    NoDriver(String),
    #[error("not a usable SPIR-V binary: {0}")]
    Malformed(String),
    #[error("{device} lacks {}", .missing.join(", "))]
    Unsupported { device: String, missing: Vec<String> },
    #[error("{what} is {found}, but {device} allows at most {limit}")]
    Limit { device: String, what: String, found: u64, limit: u64 },
    #[error("{0}")]
    Mismatch(String),
    #[error("the Vulkan driver reported {0:?}: {0}")]
    Driver(#[from] ash::vk::Result),
}

type Result<T> = std::result::Result<T, Error>;
