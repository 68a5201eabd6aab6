//! The buffers of a machine.

use std::any::Any;
use std::error::Error;
use std::ops::Range;
use std::sync::Arc;

use crate::shadow::{Access, Hazard, Iterations, Shadow};
use crate::{Element, Variation, View};

/// A buffer's position, with a serial number above it that tells a freed one from its successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub(crate) i64);

pub type StorageError = Box<dyn Error + Send + Sync>;

/// Bytes that the owner of a machine keeps, and lends for one access at a time.
pub trait Storage: Any + Send + Sync {
    fn read(&self, reader: &mut dyn FnMut(&[u8])) -> Result<(), StorageError>;
    fn write(&self, writer: &mut dyn FnMut(&mut [u8])) -> Result<(), StorageError>;
}

/// Where the bytes of a buffer are.
pub enum Contents {
    /// So many zeros. They take memory only once they are touched.
    Zeros(usize),
    Bytes(Vec<u8>),
    External(Arc<dyn Storage>),
}

/// Why a machine has failed, where the running program is not at fault.
pub enum Cause {
    /// It has an op or a type that the interpreter lacks.
    Unsupported,
    OutOfMemory,
    Interrupted,
    Storage(StorageError),
}

/// Which threads of a kernel, or iterations of a parallel loop, can write to a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Global,
    Workgroup,
    Private,
}

pub struct Buffer {
    pub contents: Contents,
    /// What it was allocated to hold.
    pub element: Element,
    /// Whether it was allocated with `spirel.scratch`, so that a device need not clear it.
    pub is_scratch: bool,
    pub(crate) reach: Reach,
    pub(crate) shadow: Shadow,
    /// Whether it is a global or a constant, which outlasts a call.
    is_static: bool,
    /// How many tensors share it, with whoever has made it outside of a frame.
    references: usize,
    id: BufferId,
}

#[derive(Default)]
pub struct Memory {
    buffers: Vec<Option<Buffer>>,
    vacant: Vec<usize>,
    serial: u32,
    pub variation: Variation,
    /// Running code asks this now and then whether to give up.
    pub is_interrupted: Option<fn() -> bool>,
    ticks: u32,
    pub(crate) iterations: Iterations,
    pub(crate) cause: Option<Cause>,
}

/// `count` zeros, unless there is no memory for them.
pub fn try_zeros(count: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(count).ok()?;
    bytes.resize(count, 0);
    Some(bytes)
}

impl BufferId {
    fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Contents {
    /// Kernels index with 32 bits, so none could reach all of a larger buffer.
    const MAX_BYTES: usize = u32::MAX as usize;

    /// `count` elements, all zero.
    pub(crate) fn zeros(element: Element, count: i64) -> Result<Self, String> {
        let size = usize::try_from(count).ok().and_then(|count| count.checked_mul(element.bytes()));
        size.filter(|&size| size <= Self::MAX_BYTES)
            .map(Self::Zeros)
            .ok_or_else(|| format!("cannot allocate {count} elements of {} bytes", element.bytes()))
    }
}

impl Memory {
    /// A buffer of `count` elements, all zero.
    pub fn allocate(&mut self, element: Element, count: i64) -> Result<BufferId, String> {
        let zeros = Contents::zeros(element, count)
            .inspect_err(|_| self.cause = Some(Cause::OutOfMemory))?;
        Ok(self.adopt(element, zeros))
    }

    /// A buffer that holds `contents`.
    pub fn adopt(&mut self, element: Element, contents: Contents) -> BufferId {
        self.insert(element, contents, false)
    }

    pub(crate) fn insert(
        &mut self,
        element: Element,
        contents: Contents,
        is_static: bool,
    ) -> BufferId {
        let position = self.vacant.pop().unwrap_or_else(|| {
            self.buffers.push(None);
            self.buffers.len() - 1
        });
        // Never 0, so that slots that were never set name no buffer.
        self.serial = self.serial.wrapping_add(1).max(1);
        let id = BufferId(i64::from(self.serial) << 32 | position as i64);
        let shadow = Shadow::default();
        self.buffers[position] = Some(Buffer {
            contents,
            element,
            is_scratch: false,
            reach: Reach::Global,
            shadow,
            is_static,
            references: 1,
            id,
        });
        id
    }

    #[inline]
    pub fn get(&mut self, id: BufferId) -> Result<&mut Buffer, String> {
        let buffer = self.buffers.get_mut(id.position()).and_then(Option::as_mut);
        buffer
            .filter(|buffer| buffer.id == id)
            .ok_or_else(|| "use of a buffer that has been freed".into())
    }

    pub(crate) fn free(&mut self, id: BufferId) -> Result<(), String> {
        self.get(id)?;
        self.vacant.push(id.position());
        self.buffers[id.position()] = None;
        Ok(())
    }

    /// Notes that one more tensor shares the buffer.
    pub(crate) fn retain(&mut self, id: BufferId) {
        self.get(id).expect("a tensor keeps its buffer").references += 1;
    }

    /// Notes that one less tensor shares the buffer, and frees it after the last.
    pub(crate) fn release(&mut self, id: BufferId) {
        let buffer = self.get(id).expect("a tensor keeps its buffer");
        buffer.references -= 1;
        if buffer.references == 0 {
            self.free(id).expect("it was just there");
        }
    }

    /// Trades a reference to a buffer for the only one to a buffer with the same contents.
    pub(crate) fn unshare(&mut self, id: BufferId) -> Result<BufferId, String> {
        let buffer = self.get(id)?;
        if buffer.references == 1 {
            return Ok(id);
        }
        let element = buffer.element;
        let contents = match buffer.contents {
            Contents::Zeros(size) => Contents::Zeros(size),
            _ => Contents::Bytes(self.read(id, |bytes| Ok(bytes.to_vec()))?),
        };
        self.release(id);
        let copy = self.adopt(element, contents);
        self.get(copy)?.reach = Reach::Private;
        Ok(copy)
    }

    /// Frees all that a call has left but for the globals.
    pub fn clear(&mut self) {
        for (position, slot) in self.buffers.iter_mut().enumerate() {
            if slot.take_if(|buffer| !buffer.is_static).is_some() {
                self.vacant.push(position);
            }
        }
        // A kernel that has failed leaves its accesses behind.
        self.forget_accesses();
        self.iterations = Iterations::default();
        self.cause = None;
    }

    /// Counts a jump or the start of a thread. Fails if the run is to give up.
    #[inline]
    pub(crate) fn tick(&mut self) -> Result<(), &'static str> {
        const TICKS_PER_QUESTION: u32 = 1024;
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(TICKS_PER_QUESTION)
            && self.is_interrupted.is_some_and(|ask| ask())
        {
            self.cause = Some(Cause::Interrupted);
            return Err("interrupted");
        }
        Ok(())
    }

    /// What lay behind the last error, unless that was the program's own fault.
    pub fn take_cause(&mut self) -> Option<Cause> {
        self.cause.take()
    }

    /// Shows `reader` the bytes of a buffer.
    #[inline]
    pub(crate) fn read<T>(
        &mut self,
        id: BufferId,
        reader: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<T, String> {
        if let Contents::Bytes(bytes) = &self.get(id)?.contents {
            return reader(bytes);
        }
        let mut reader = Some(reader);
        let mut result = None;
        self.read_slowly(id, &mut |bytes| result = reader.take().map(|reader| reader(bytes)))?;
        result.expect("a storage calls its reader")
    }

    /// Lets `writer` change the bytes of a buffer.
    #[inline]
    pub(crate) fn write<T>(
        &mut self,
        id: BufferId,
        writer: impl FnOnce(&mut [u8]) -> Result<T, String>,
    ) -> Result<T, String> {
        if let Contents::Bytes(bytes) = &mut self.get(id)?.contents {
            return writer(bytes);
        }
        let mut writer = Some(writer);
        let mut result = None;
        self.write_slowly(id, &mut |bytes| result = writer.take().map(|writer| writer(bytes)))?;
        result.expect("a storage calls its writer")
    }

    fn read_slowly(&mut self, id: BufferId, reader: &mut dyn FnMut(&[u8])) -> Result<(), String> {
        match &self.get(id)?.contents {
            Contents::External(storage) => storage.read(reader).map_err(|error| self.fail(error)),
            _ => self.write_slowly(id, &mut |bytes| reader(bytes)),
        }
    }

    fn write_slowly(
        &mut self,
        id: BufferId,
        writer: &mut dyn FnMut(&mut [u8]),
    ) -> Result<(), String> {
        let contents = &mut self.get(id)?.contents;
        match contents {
            Contents::External(storage) => {
                storage.write(writer).map_err(|error| self.fail(error))?
            }
            Contents::Bytes(bytes) => writer(bytes),
            &mut Contents::Zeros(size) => {
                let Some(mut bytes) = try_zeros(size) else {
                    self.cause = Some(Cause::OutOfMemory);
                    return Err(format!("cannot allocate {size} bytes"));
                };
                writer(&mut bytes);
                *contents = Contents::Bytes(bytes);
            }
        }
        Ok(())
    }

    fn fail(&mut self, error: StorageError) -> String {
        let message = error.to_string();
        self.cause = Some(Cause::Storage(error));
        message
    }

    /// The numbers of `view`, in row-major order.
    pub fn gather(&mut self, view: View, element: Element) -> Result<Vec<i64>, String> {
        let number = element.number;
        self.read(view.buffer(), |bytes| {
            view.places(element)
                .map(|place| Ok(number.read(&bytes[place.span(number, bytes.len())?])))
                .collect()
        })
    }

    /// Sets the numbers of `view` in row-major order, as far as `numbers` goes.
    pub fn scatter(
        &mut self,
        view: View,
        element: Element,
        numbers: impl IntoIterator<Item = i64>,
    ) -> Result<(), String> {
        self.write(view.buffer(), |bytes| view.store(element, numbers, bytes))
    }

    /// Copies between two views of one shape.
    pub fn copy(&mut self, target: View, source: View, element: Element) -> Result<(), String> {
        if let Some(to) = target.contiguous_bytes(element)
            && let Some(from) = source.contiguous_bytes(element)
        {
            let outside = || "out-of-bounds access: a copy reaches outside its buffer".to_owned();
            let copied = self
                .read(source.buffer(), |bytes| Ok(bytes.get(from).ok_or_else(outside)?.to_vec()))?;
            return self.write(target.buffer(), |bytes| {
                bytes.get_mut(to).ok_or_else(outside)?.copy_from_slice(&copied);
                Ok(())
            });
        }
        let numbers = self.gather(source, element)?;
        self.scatter(target, element, numbers)
    }

    /// Notes an access to some bytes of a buffer, unless nothing can race on that.
    pub(crate) fn record(
        &mut self,
        id: BufferId,
        bytes: Range<usize>,
        access: Access,
    ) -> Result<(), Hazard> {
        let buffer = self.buffers[id.position()].as_mut().expect("it was just accessed");
        if buffer.reach == Reach::Private {
            return Ok(());
        }
        let cell = buffer.element.number.bytes();
        let cells = bytes.start / cell..bytes.end.div_ceil(cell);
        buffer.shadow.record(cells, access, buffer.reach == Reach::Workgroup, &self.iterations)
    }

    /// Accesses before the end of a launch cannot race with those after it.
    pub(crate) fn forget_accesses(&mut self) {
        self.buffers.iter_mut().flatten().for_each(|buffer| buffer.shadow = Shadow::default());
    }
}
