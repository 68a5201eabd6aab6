//! The handle of a Vulkan device, and its memory and its errors in the runtime's terms.

use std::ops::Deref;
use std::sync::Arc;

use spirel_vulkan::{Region, Resource, Texel};

use crate::buffer::{DeviceMemory, Form, ImageForm, Upload, read_blob};
use crate::heap::{Heap, HeapLimits, Part};
use crate::{Error, ErrorKind, Monitor, Result};

/// Kernels and buffers each hold one, so they may outlive the program that made them.
#[derive(Clone)]
pub(super) struct Gpu(pub Arc<spirel_vulkan::Device>);

pub(super) struct GpuMemory {
    gpu: Gpu,
    pub resource: Arc<Resource>,
    /// Weights are not: they last as long as their program, which then wants its memory freed.
    is_recycled: bool,
}

impl Deref for Gpu {
    type Target = spirel_vulkan::Device;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Heap for Gpu {
    type Memory = GpuMemory;

    fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn limits(&self) -> HeapLimits {
        let limits = &self.adapter().description.limits;
        let known = |limit: Option<u32>| limit.expect("a device states its limits") as usize;
        HeapLimits {
            buffer: self.largest_buffer(),
            binding: known(limits.storage_buffer_bytes),
            // A shader may reach bytes through their words.
            alignment: known(limits.storage_buffer_alignment).max(4),
        }
    }

    fn allocate(&self, form: &Form, contents: Upload) -> Result<GpuMemory> {
        let size = form.device_bytes();
        let is_recycled = !matches!(contents, Upload::Blob(..));
        let resource = match (&form.image, contents) {
            (Some(image), contents) => self.upload_image(image, size, contents)?,
            (None, Upload::Undefined) => self.scratch_buffer(size)?,
            (None, Upload::Zeros) => self.zeroed_buffer(size)?,
            (None, Upload::Bytes(bytes)) => self.buffer(bytes)?,
            (None, Upload::Blob(blob, range)) => {
                self.buffer_with(size, |bytes| blob.read(range.start, bytes))?
            }
        };
        Ok(GpuMemory { gpu: self.clone(), resource, is_recycled })
    }

    fn allocate_scalar(&self, bytes: &[u8]) -> Result<GpuMemory> {
        let resource = self.transient_buffer(bytes)?;
        Ok(GpuMemory { gpu: self.clone(), resource, is_recycled: true })
    }

    fn copy(&self, target: Part<GpuMemory>, source: Part<GpuMemory>) -> Result<()> {
        let region = |part: &Part<GpuMemory>| Region {
            buffer: Arc::clone(&part.memory.resource),
            offset: part.bytes.start,
        };
        Ok(self.0.copy(region(&target), region(&source), source.bytes.len())?)
    }
}

impl Gpu {
    fn upload_image(
        &self,
        form: &ImageForm,
        size: usize,
        contents: Upload,
    ) -> Result<Arc<Resource>> {
        let texels = match contents {
            Upload::Undefined | Upload::Zeros => &vec![0; size],
            Upload::Bytes(bytes) => bytes,
            Upload::Blob(blob, range) => &read_blob(blob, range)?,
        };
        let texel = Texel { channels: form.channels, bits: form.bits };
        Ok(self.image(&form.descriptor, texel, form.extent, texels)?)
    }

    /// Follows the launch of a kernel that prints. It waits, so that the text comes before what
    /// the host prints next.
    pub fn forward_printing(&self, monitor: &mut Monitor) -> Result<()> {
        self.wait()?;
        let Some(text) = self.take_printed() else {
            monitor
                .note("what a SPIR-V binary prints is lost without the Khronos validation layer");
            return Ok(());
        };
        monitor.print(&text)
    }
}

impl DeviceMemory for GpuMemory {
    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        Ok(self.gpu.read(&self.resource, bytes)?)
    }
}

impl Drop for GpuMemory {
    fn drop(&mut self) {
        if self.is_recycled {
            self.gpu.recycle(Arc::clone(&self.resource));
        }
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
            Interrupted => ErrorKind::Interrupted,
            Driver(_) => ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
