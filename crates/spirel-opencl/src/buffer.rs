//! Buffers, and the commands that move their bytes.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::ptr;
use std::sync::Mutex;

use opencl3::command_queue::enqueue_copy_buffer;
use opencl3::error_codes::ClError;
use opencl3::event::Event;
use opencl3::memory::{self, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};
use rustc_hash::FxHashMap;

use crate::{Device, Result, lock};

/// Memory of one device. It may be dropped while commands use it.
pub struct Buffer {
    /// A kernel takes no offset, so each part that one has seen is a sub-buffer.
    parts: Mutex<FxHashMap<Range<usize>, memory::Buffer<u8>>>,
    whole: memory::Buffer<u8>,
    size: usize,
}

/// A kernel may reach bytes through their words, and OpenCL has no empty buffer.
fn padded(bytes: usize) -> usize {
    bytes.next_multiple_of(4).max(4)
}

impl Device {
    /// A buffer that starts with anything.
    pub fn scratch_buffer(&self, bytes: usize) -> Result<Buffer> {
        let size = padded(bytes);
        let adapter = self.adapter();
        adapter.check_limit("bytes in one buffer", size as u64, adapter.largest_buffer as u64)?;
        self.count_bytes(size)?;
        // SAFETY: with these flags, OpenCL takes no pointer of the host.
        let whole = unsafe {
            memory::Buffer::create(&self.context, CL_MEM_READ_WRITE, size, ptr::null_mut())
        }?;
        Ok(Buffer { parts: Mutex::default(), whole, size })
    }

    pub fn zeroed_buffer(&self, bytes: usize) -> Result<Buffer> {
        let mut buffer = self.scratch_buffer(bytes)?;
        // SAFETY: OpenCL copies the pattern before it returns, and checks the range.
        unsafe { self.queue.enqueue_fill_buffer(&mut buffer.whole, &[0], 0, buffer.size, &[]) }?;
        Ok(buffer)
    }

    /// Puts `bytes` at `offset`, and waits for that.
    pub fn write(&self, buffer: &mut Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            // SAFETY: the call blocks, so the bytes outlive it. OpenCL checks the range.
            unsafe {
                self.queue.enqueue_write_buffer(&mut buffer.whole, CL_BLOCKING, offset, bytes, &[])
            }?;
        }
        Ok(())
    }

    /// Waits for all work so far, and fills `bytes` from the start of `buffer`.
    pub fn read(&self, buffer: &Buffer, bytes: &mut [u8]) -> Result<()> {
        if !bytes.is_empty() {
            // SAFETY: the call blocks, so the bytes outlive it. OpenCL checks the range.
            unsafe { self.queue.enqueue_read_buffer(&buffer.whole, CL_BLOCKING, 0, bytes, &[]) }?;
        }
        Ok(())
    }

    /// Copies the `bytes` of `source` to `offset` in `target`.
    pub fn copy(
        &self,
        target: &Buffer,
        offset: usize,
        source: &Buffer,
        bytes: Range<usize>,
    ) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the handles are live, and OpenCL keeps the buffers for as long as the command.
        let event = unsafe {
            enqueue_copy_buffer(
                self.queue.get(),
                source.whole.get(),
                target.whole.get(),
                bytes.start,
                offset,
                bytes.len(),
                0,
                ptr::null(),
            )
        };
        drop(Event::new(event.map_err(ClError)?));
        self.count_command()
    }
}

impl Buffer {
    /// The handle of some of its bytes, which start at the device's alignment. It lives as long as
    /// the buffer.
    pub(crate) fn handle(&self, bytes: &Range<usize>) -> Result<cl_mem> {
        let size = padded(bytes.len()).min(self.size.saturating_sub(bytes.start));
        // Nothing is reached through an empty part.
        if size == self.size || bytes.is_empty() {
            return Ok(self.whole.get());
        }
        Ok(match lock(&self.parts).entry(bytes.clone()) {
            Entry::Occupied(part) => part.get().get(),
            Entry::Vacant(place) => {
                // SAFETY: OpenCL checks the range and its alignment.
                let part =
                    unsafe { self.whole.create_sub_buffer(CL_MEM_READ_WRITE, bytes.start, size) };
                place.insert(part?).get()
            }
        })
    }
}
