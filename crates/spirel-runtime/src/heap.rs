//! A device that takes binaries, as far as its memory goes: which mirror serves a view or a copy.

use std::ops::Range;
use std::sync::Arc;

use crate::buffer::{DeviceMemory, Form, Upload};
use crate::{Result, SharedBuffer, Span};

pub(crate) trait Heap {
    type Memory: DeviceMemory;

    /// Tells it from all other devices that are open.
    fn id(&self) -> usize;

    fn limits(&self) -> HeapLimits;

    /// A buffer, or an image if `form` is that of one.
    fn allocate(&self, form: &Form, contents: Upload) -> Result<Self::Memory>;

    /// A buffer for the few bytes of a scalar argument.
    fn allocate_scalar(&self, bytes: &[u8]) -> Result<Self::Memory>;

    /// Copies between two parts of one length, in two buffers.
    fn copy(&self, target: Part<Self::Memory>, source: Part<Self::Memory>) -> Result<()>;
}

/// All are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct HeapLimits {
    pub buffer: usize,
    /// How much of a buffer a kernel can see, and at the multiples of what that may start.
    pub binding: usize,
    pub alignment: usize,
}

/// Some bytes of a mirror.
pub(crate) struct Part<M> {
    pub memory: Arc<M>,
    pub bytes: Range<usize>,
}

impl HeapLimits {
    /// Whether a kernel can see `bytes` in a mirror of all of a buffer of `size` bytes.
    pub fn binds_in_place(self, bytes: &Range<usize>, size: usize) -> bool {
        size <= self.buffer && bytes.start.is_multiple_of(self.alignment)
    }
}

/// A buffer that holds `bytes` where kernels will look for them.
pub(crate) fn upload(heap: &impl Heap, bytes: &[u8]) -> Result<SharedBuffer> {
    // Host code can still use it, and hand parts of it to kernels.
    if bytes.len() > heap.limits().buffer {
        return Ok(SharedBuffer::on_host(bytes.to_vec()));
    }
    let form = Form::plain(heap.id(), bytes.len());
    let memory = heap.allocate(&form, Upload::Bytes(bytes))?;
    Ok(SharedBuffer::on_device(form, Arc::new(memory)))
}

/// Copies on the device if the bytes are there, and else on the host.
pub(crate) fn copy(heap: &impl Heap, target: Span, source: Span) -> Result<()> {
    let target_form = Form::plain(heap.id(), target.buffer.size());
    let source_form = Form::plain(heap.id(), source.buffer.size());
    // The host would have to wait for the device to fetch either side. Only a target that is
    // overwritten whole needs no fetch.
    let keeps_some = target.bytes.len() < target.buffer.size();
    let is_on_device = source.buffer.has_mirror(&source_form)
        || keeps_some && target.buffer.has_mirror(&target_form);
    if !is_on_device || target.buffer.size().max(source.buffer.size()) > heap.limits().buffer {
        return target.copy_on_host(source);
    }
    target.check()?;
    source.check()?;
    let from = source.buffer.mirror(&source_form, |old| heap.allocate(&source_form, old))?;
    let to = target.buffer.mirror(&target_form, |old| {
        heap.allocate(&target_form, if keeps_some { old } else { Upload::Undefined })
    })?;
    heap.copy(
        Part { memory: to, bytes: target.bytes },
        Part { memory: from, bytes: source.bytes },
    )?;
    target.buffer.mark_written([&target_form].into_iter())
}
