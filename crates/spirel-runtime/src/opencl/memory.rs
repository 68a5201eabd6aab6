//! The memory of an OpenCL device, in the runtime's terms.

use std::sync::Arc;

use spirel_opencl::Buffer;

use super::OpenCl;
use crate::Result;
use crate::buffer::{DeviceMemory, Form, Upload, read_blob};
use crate::heap::{Heap, HeapLimits, Part};

/// Weights go from their file to the device in pieces of this size, so the host holds no more.
const PIECE_BYTES: usize = 4 << 20;

pub(crate) struct OpenClMemory {
    pub buffer: Buffer,
    device: OpenCl,
}

impl OpenCl {
    pub(super) fn buffer(&self, size: usize, contents: Upload) -> Result<Buffer> {
        if let Upload::Zeros = contents {
            return Ok(self.0.zeroed_buffer(size)?);
        }
        let mut buffer = self.0.scratch_buffer(size)?;
        match contents {
            Upload::Undefined | Upload::Zeros => {}
            Upload::Bytes(bytes) => self.0.write(&mut buffer, 0, bytes)?,
            Upload::Blob(blob, range) => {
                for start in range.clone().step_by(PIECE_BYTES) {
                    let piece = read_blob(blob, start..range.end.min(start + PIECE_BYTES))?;
                    self.0.write(&mut buffer, start - range.start, &piece)?;
                }
            }
        }
        Ok(buffer)
    }
}

impl Heap for OpenCl {
    type Memory = OpenClMemory;

    fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn limits(&self) -> HeapLimits {
        let adapter = self.0.adapter();
        let limits = &adapter.description.limits;
        let known = |limit: Option<u32>| limit.expect("a device states its limits") as usize;
        HeapLimits {
            buffer: adapter.largest_buffer,
            binding: known(limits.storage_buffer_bytes),
            alignment: known(limits.storage_buffer_alignment),
        }
    }

    fn allocate(&self, form: &Form, contents: Upload) -> Result<OpenClMemory> {
        let buffer = self.buffer(form.device_bytes(), contents)?;
        Ok(OpenClMemory { buffer, device: self.clone() })
    }

    fn allocate_scalar(&self, bytes: &[u8]) -> Result<OpenClMemory> {
        let buffer = self.buffer(bytes.len(), Upload::Bytes(bytes))?;
        Ok(OpenClMemory { buffer, device: self.clone() })
    }

    fn copy(&self, target: Part<OpenClMemory>, source: Part<OpenClMemory>) -> Result<()> {
        let offset = target.bytes.start;
        Ok(self.0.copy(&target.memory.buffer, offset, &source.memory.buffer, source.bytes)?)
    }
}

impl DeviceMemory for OpenClMemory {
    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        Ok(self.device.0.read(&self.buffer, bytes)?)
    }
}
