//! The handle of a Vulkan device, and its memory and its errors in the runtime's terms.

use std::ops::Deref;
use std::sync::Arc;

use spirel_vulkan::{Resource, Texel};
use spirel_words::shader::Descriptor;

use crate::buffer::{DeviceMemory, Upload, read_blob};
use crate::{Error, ErrorKind, Monitor, Result};

/// Kernels and buffers each hold one, so they may outlive the program that made them.
#[derive(Clone)]
pub(super) struct Gpu(pub Arc<spirel_vulkan::Device>);

pub(super) struct GpuMemory {
    gpu: Gpu,
    pub resource: Arc<Resource>,
}

impl Deref for Gpu {
    type Target = spirel_vulkan::Device;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Gpu {
    /// Tells it from all other devices that are open.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Whether a kernel can reach all of a buffer of this size.
    pub fn can_bind(&self, bytes: usize) -> bool {
        let limit = self.adapter().description.limits.storage_buffer_bytes;
        limit.is_none_or(|limit| bytes <= limit as usize)
    }

    pub fn upload(&self, contents: Upload) -> Result<GpuMemory> {
        let resource = match contents {
            Upload::Zeros(size) => self.zeroed_buffer(size),
            Upload::Bytes(bytes) => self.buffer(bytes),
            Upload::Blob(blob, range) => {
                self.buffer_with(range.len(), |bytes| blob.read(range.start, bytes))
            }
        };
        Ok(GpuMemory { gpu: self.clone(), resource: resource? })
    }

    pub fn upload_image(
        &self,
        descriptor: &Descriptor,
        texel: Texel,
        extent: [u32; 3],
        contents: Upload,
    ) -> Result<GpuMemory> {
        let resource = match contents {
            Upload::Zeros(size) => self.image(descriptor, texel, extent, &vec![0; size]),
            Upload::Bytes(bytes) => self.image(descriptor, texel, extent, bytes),
            Upload::Blob(blob, range) => {
                self.image(descriptor, texel, extent, &read_blob(blob, range)?)
            }
        };
        Ok(GpuMemory { gpu: self.clone(), resource: resource? })
    }

    /// Follows the launch of a kernel that prints. It waits, so that the text comes before what
    /// the host prints next.
    pub fn forward_printing(&self, monitor: &mut Monitor) -> Result<()> {
        self.wait()?;
        let Some(text) = self.take_printed() else {
            monitor.note(
                "what kernels print on Vulkan is lost without the Khronos validation layer; the interpreter needs none",
            );
            return Ok(());
        };
        let written = monitor.output().write_all(text.as_bytes());
        written.map_err(|error| Error::new(ErrorKind::Io, format!("cannot print: {error}")))
    }
}

impl DeviceMemory for GpuMemory {
    fn size(&self) -> usize {
        self.resource.size()
    }

    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        Ok(self.gpu.read(&self.resource, bytes)?)
    }
}

impl From<spirel_vulkan::Error> for Error {
    fn from(error: spirel_vulkan::Error) -> Self {
        use spirel_vulkan::Error::*;
        let kind = match error {
            NoDriver(_) | NoDevices | NoSuchDevice { .. } => ErrorKind::NoDevice,
            Unsupported { .. } | Limit { .. } => ErrorKind::Unsupported,
            Mismatch(_) => ErrorKind::Argument,
            OutOfMemory(_) => ErrorKind::OutOfMemory,
            Lost(_) => ErrorKind::DeviceLost,
            Driver(_) => ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}

/// The extent of an image, x first, from its sizes. One that is too large stays too large.
pub(super) fn image_extent(sizes: impl DoubleEndedIterator<Item = u64>) -> [u32; 3] {
    let mut sizes = sizes.rev().map(|size| size.try_into().unwrap_or(u32::MAX));
    [(); 3].map(|()| sizes.next().unwrap_or(1))
}
