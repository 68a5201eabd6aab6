//! The buffers of a run, and their copies on a device.

use std::any::Any;

use crate::shadow::Shadow;
use crate::{Element, View};

/// A buffer's position, with a serial number above it that tells a freed one from its successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferId(pub(crate) i64);

/// A copy of a buffer on a device. It lasts until the host writes to the buffer.
pub trait Mirror: Any {
    /// Brings into `bytes` what kernels have written since the last call.
    fn fetch(&mut self, bytes: &mut [u8]) -> Result<(), String>;
}

/// Which threads of a kernel can reach a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Global,
    Workgroup,
    Private,
}

pub struct Buffer {
    /// Out of date while `mirror` holds writes; see [`Buffer::current`].
    pub bytes: Vec<u8>,
    /// What it was allocated to hold.
    pub element: Element,
    pub mirror: Option<Box<dyn Mirror>>,
    pub(crate) reach: Reach,
    pub(crate) shadow: Shadow,
    id: BufferId,
}

#[derive(Default)]
pub struct Memory {
    buffers: Vec<Option<Buffer>>,
    vacant: Vec<usize>,
    serial: u32,
}

impl Buffer {
    /// The bytes, for the host to read.
    #[inline]
    pub fn current(&mut self) -> Result<&[u8], String> {
        if let Some(mirror) = &mut self.mirror {
            mirror.fetch(&mut self.bytes)?;
        }
        Ok(&self.bytes)
    }

    /// The bytes, for the host to change.
    #[inline]
    pub fn current_mut(&mut self) -> Result<&mut [u8], String> {
        if let Some(mut mirror) = self.mirror.take() {
            mirror.fetch(&mut self.bytes)?;
        }
        Ok(&mut self.bytes)
    }
}

impl Memory {
    /// No Vulkan device can bind a larger buffer.
    const MAX_BYTES: usize = u32::MAX as usize;

    /// A buffer of `count` elements, all zero.
    pub fn allocate(&mut self, element: Element, count: i64) -> Result<BufferId, String> {
        let size = usize::try_from(count).ok().and_then(|count| count.checked_mul(element.bytes()));
        let mut bytes = Vec::new();
        match size {
            Some(size) if size <= Self::MAX_BYTES && bytes.try_reserve_exact(size).is_ok() => {
                bytes.resize(size, 0)
            }
            _ => {
                return Err(format!(
                    "cannot allocate {count} elements of {} bytes",
                    element.bytes()
                ));
            }
        }
        Ok(self.adopt(element, bytes))
    }

    /// A buffer that holds `bytes`.
    pub fn adopt(&mut self, element: Element, bytes: Vec<u8>) -> BufferId {
        let position = self.vacant.pop().unwrap_or_else(|| {
            self.buffers.push(None);
            self.buffers.len() - 1
        });
        // Never 0, so that slots that were never set name no buffer.
        self.serial = self.serial.wrapping_add(1).max(1);
        let id = BufferId(i64::from(self.serial) << 32 | position as i64);
        let reach = Reach::Global;
        let shadow = Shadow::default();
        self.buffers[position] = Some(Buffer { bytes, element, mirror: None, reach, shadow, id });
        id
    }

    #[inline]
    pub fn get(&mut self, id: BufferId) -> Result<&mut Buffer, String> {
        let buffer = self.buffers.get_mut(id.0 as u32 as usize).and_then(Option::as_mut);
        buffer
            .filter(|buffer| buffer.id == id)
            .ok_or_else(|| "use of a buffer that has been freed".into())
    }

    pub(crate) fn free(&mut self, id: BufferId) -> Result<(), String> {
        self.get(id)?;
        self.vacant.push(id.0 as u32 as usize);
        self.buffers[id.0 as u32 as usize] = None;
        Ok(())
    }

    /// The numbers of `view`, in row-major order.
    pub fn gather(&mut self, view: View, element: Element) -> Result<Vec<i64>, String> {
        let bytes = self.get(view.buffer())?.current()?;
        let number = element.number;
        view.places(element)
            .map(|place| Ok(number.read(&bytes[place.span(number, bytes.len())?])))
            .collect()
    }

    /// Sets the numbers of `view` in row-major order, as far as `numbers` goes.
    pub fn scatter(
        &mut self,
        view: View,
        element: Element,
        numbers: impl IntoIterator<Item = i64>,
    ) -> Result<(), String> {
        let bytes = self.get(view.buffer())?.current_mut()?;
        let number = element.number;
        for (place, bits) in view.places(element).zip(numbers) {
            let span = place.span(number, bytes.len())?;
            number.write(bits, &mut bytes[span]);
        }
        Ok(())
    }

    /// Accesses before the end of a launch cannot race with those after it.
    pub(crate) fn forget_accesses(&mut self) {
        self.buffers.iter_mut().flatten().for_each(|buffer| buffer.shadow = Shadow::default());
    }
}
