//! Buffers that the host and devices share. Their bytes move only when the other side needs them.

use std::any::Any;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use spirel_interp::{BufferId, Contents, Memory, Storage, StorageError, try_zeros};
use spirel_ir::{Attr, Blob, Context};
use spirel_words::shader::Descriptor;

use crate::packing::Packing;
use crate::{Error, ErrorKind, Result, lock};

/// Bytes on the host, and the mirrors that devices hold of them. A mirror lasts until the host, or
/// a kernel through another mirror, writes to the same bytes.
pub struct SharedBuffer {
    size: usize,
    state: Mutex<State>,
}

/// Some bytes of a buffer, which may reach outside it.
#[derive(Clone)]
pub struct Span<'a> {
    pub buffer: &'a SharedBuffer,
    pub bytes: Range<usize>,
}

struct State {
    /// Out of date where a mirror is ahead.
    host: HostBytes,
    /// One that is ahead overlaps no other.
    mirrors: Vec<Mirror>,
    /// Whether anything may have written to it since it was made.
    has_changed: bool,
}

pub(crate) enum HostBytes {
    /// They take no memory, and a device makes its own.
    Zeros,
    /// Zeros to the host, while a device may start with anything.
    Undefined,
    Owned(Vec<u8>),
    /// Those of a dense attribute, which are copied only to be changed.
    Dense(Context, Attr),
    /// Those of a resource. A device gets them straight from their file, and the host holds a copy
    /// only if it reads them itself.
    Blob(Blob),
}

struct Mirror {
    form: Form,
    memory: Arc<dyn DeviceMemory>,
    /// Whether the device may have written to it since the host last fetched it.
    is_ahead: bool,
}

/// A part of a buffer as a kernel wants it. Two kernels that want the same share a mirror.
#[derive(Clone, PartialEq)]
pub(crate) struct Form {
    /// The address of the device, which its mirrors keep alive.
    pub device: usize,
    pub bytes: Range<usize>,
    /// `None` where the device has the host's bytes.
    pub packing: Option<Packing>,
    pub image: Option<ImageForm>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct ImageForm {
    pub descriptor: Descriptor,
    /// It has x first.
    pub extent: [u32; 3],
    pub channels: u32,
    /// Those of one channel.
    pub bits: u32,
}

/// A buffer or an image on a device.
pub(crate) trait DeviceMemory: Any + Send + Sync {
    /// Waits for the work that writes to it, and reads all of it.
    fn read(&self, bytes: &mut [u8]) -> Result<()>;
}

/// What a new mirror must hold.
pub(crate) enum Upload<'a> {
    Undefined,
    Zeros,
    Bytes(&'a [u8]),
    /// These bytes of a resource.
    Blob(&'a Blob, Range<usize>),
}

impl Form {
    /// All of a buffer of `size` bytes, as the host has them.
    pub fn plain(device: usize, size: usize) -> Self {
        Self { device, bytes: 0..size, packing: None, image: None }
    }

    /// The size of a mirror in this form.
    pub fn device_bytes(&self) -> usize {
        let packed = |packing: Packing| packing.size_of(self.bytes.len() / packing.number.bytes());
        self.packing.map_or(self.bytes.len(), packed)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end
    }
}

impl HostBytes {
    /// The size and the bytes of a buffer that is not [`Contents::External`].
    pub fn take_from(contents: &mut Contents) -> (usize, Self) {
        match contents {
            Contents::Zeros(size) => (*size, Self::Zeros),
            Contents::Bytes(bytes) => (bytes.len(), Self::Owned(std::mem::take(bytes))),
            Contents::External(_) => unreachable!("an external buffer has no bytes to take"),
        }
    }

    fn get(&mut self, size: usize) -> Result<&[u8]> {
        match self {
            Self::Dense(cx, value) => Ok(value.as_dense(cx).expect("the value is dense").bytes()),
            _ => Ok(self.get_mut(size)?),
        }
    }

    fn get_mut(&mut self, size: usize) -> Result<&mut [u8]> {
        match self {
            Self::Owned(bytes) => return Ok(bytes),
            Self::Zeros | Self::Undefined => *self = Self::Owned(zeros(size)?),
            Self::Dense(..) => *self = Self::Owned(self.get(size)?.to_vec()),
            Self::Blob(blob) => *self = Self::Owned(read_blob(blob, 0..size)?),
        }
        self.get_mut(size)
    }
}

fn zeros(size: usize) -> Result<Vec<u8>> {
    try_zeros(size)
        .ok_or_else(|| Error::new(ErrorKind::OutOfMemory, format!("cannot allocate {size} bytes")))
}

pub(crate) fn read_blob(blob: &Blob, range: Range<usize>) -> Result<Vec<u8>> {
    let mut bytes = zeros(range.len())?;
    blob.read(range.start, &mut bytes);
    Ok(bytes)
}

fn outside() -> Error {
    Error::execution("out-of-bounds access: it reaches outside its buffer")
}

impl State {
    fn new(host: HostBytes, mirrors: Vec<Mirror>) -> Mutex<Self> {
        Mutex::new(Self { host, mirrors, has_changed: false })
    }

    /// Brings to the host what devices have written.
    fn fetch(&mut self, size: usize) -> Result<()> {
        for mirror in self.mirrors.iter_mut().filter(|mirror| mirror.is_ahead) {
            let host = &mut self.host.get_mut(size)?[mirror.form.bytes.clone()];
            match mirror.form.packing {
                None => mirror.memory.read(host)?,
                Some(packing) => {
                    let mut packed = zeros(mirror.form.device_bytes())?;
                    mirror.memory.read(&mut packed)?;
                    packing.unpack(&packed, host);
                }
            }
            mirror.is_ahead = false;
        }
        Ok(())
    }
}

impl SharedBuffer {
    pub(crate) fn new(size: usize, host: HostBytes) -> Self {
        Self { size, state: State::new(host, Vec::new()) }
    }

    pub(crate) fn on_host(bytes: Vec<u8>) -> Self {
        Self::new(bytes.len(), HostBytes::Owned(bytes))
    }

    /// A buffer whose bytes are in `memory` alone, in the plain `form`.
    pub(crate) fn on_device(form: Form, memory: Arc<dyn DeviceMemory>) -> Self {
        let size = form.bytes.len();
        let mirrors = vec![Mirror { form, memory, is_ahead: true }];
        Self { size, state: State::new(HostBytes::Zeros, mirrors) }
    }

    /// A buffer of a machine, which from then on reaches it through the result.
    pub(crate) fn share(memory: &mut Memory, id: BufferId) -> Result<Arc<Self>> {
        let buffer = memory.get(id).map_err(Error::execution)?;
        let contents = &mut buffer.contents;
        if let Contents::External(storage) = contents {
            let storage: Arc<dyn Any + Send + Sync> = Arc::<dyn Storage>::clone(storage);
            return Ok(storage.downcast().expect("the runtime has one kind of storage"));
        }
        let (size, mut host) = HostBytes::take_from(contents);
        if buffer.is_scratch && matches!(host, HostBytes::Zeros) {
            host = HostBytes::Undefined;
        }
        let shared = Arc::new(Self::new(size, host));
        *contents = Contents::External(shared.clone());
        Ok(shared)
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn whole(&self) -> Span<'_> {
        Span { buffer: self, bytes: 0..self.size }
    }

    /// Replaces all its bytes with as many others.
    pub(crate) fn replace(&self, host: HostBytes) {
        *lock(&self.state) = State { host, mirrors: Vec::new(), has_changed: true };
    }

    /// Whether anything may have written to it since it was made.
    pub(crate) fn has_changed(&self) -> bool {
        lock(&self.state).has_changed
    }

    pub(crate) fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = zeros(self.size)?;
        self.read_into(&mut bytes)?;
        Ok(bytes)
    }

    /// `target` must have its size.
    pub(crate) fn read_into(&self, target: &mut [u8]) -> Result<()> {
        let state = lock(&self.state);
        // A result is read once as a rule, so the host keeps no second copy of it.
        if let [Mirror { form, memory, is_ahead: true }] = &state.mirrors[..]
            && *form == Form::plain(form.device, self.size)
        {
            return memory.read(target);
        }
        drop(state);
        self.with_bytes(|bytes| target.copy_from_slice(bytes))
    }

    fn with_bytes<T>(&self, reader: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let mut state = lock(&self.state);
        state.fetch(self.size)?;
        Ok(reader(state.host.get(self.size)?))
    }

    fn with_bytes_mut<T>(&self, writer: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        let mut state = lock(&self.state);
        state.fetch(self.size)?;
        state.mirrors.clear();
        state.has_changed = true;
        Ok(writer(state.host.get_mut(self.size)?))
    }

    /// Whether a device has its newest bytes in `form`.
    pub(crate) fn has_mirror(&self, form: &Form) -> bool {
        lock(&self.state).mirrors.iter().any(|mirror| mirror.form == *form)
    }

    /// Its mirror in `form`. If there is none, `create` makes one.
    pub(crate) fn mirror<M: DeviceMemory>(
        &self,
        form: &Form,
        create: impl FnOnce(Upload) -> Result<M>,
    ) -> Result<Arc<M>> {
        let mut state = lock(&self.state);
        if let Some(mirror) = state.mirrors.iter().find(|mirror| mirror.form == *form) {
            let memory: Arc<dyn Any + Send + Sync> = Arc::<dyn DeviceMemory>::clone(&mirror.memory);
            return Ok(memory.downcast().expect("a device has one kind of memory"));
        }
        if form.bytes.end > self.size {
            return Err(outside());
        }
        state.fetch(self.size)?;
        let memory = Arc::new(match (&mut state.host, form.packing) {
            (HostBytes::Undefined, _) => create(Upload::Undefined),
            (HostBytes::Zeros, _) => create(Upload::Zeros),
            (HostBytes::Blob(blob), None) => create(Upload::Blob(blob, form.bytes.clone())),
            (HostBytes::Blob(blob), Some(packing)) => {
                create(Upload::Bytes(&packing.pack(&read_blob(blob, form.bytes.clone())?)))
            }
            (host, None) => create(Upload::Bytes(&host.get(self.size)?[form.bytes.clone()])),
            (host, Some(packing)) => {
                create(Upload::Bytes(&packing.pack(&host.get(self.size)?[form.bytes.clone()])))
            }
        }?);
        state.mirrors.push(Mirror { form: form.clone(), memory: memory.clone(), is_ahead: false });
        Ok(memory)
    }

    /// Notes that one command writes to the mirrors in `forms`. Others that overlap them are then
    /// out of date.
    pub(crate) fn mark_written<'f>(
        &self,
        forms: impl Iterator<Item = &'f Form> + Clone,
    ) -> Result<()> {
        let mut state = lock(&self.state);
        state.has_changed = true;
        state.mirrors.retain_mut(|mirror| {
            let is_written = forms.clone().any(|form| *form == mirror.form);
            mirror.is_ahead |= is_written;
            is_written || !forms.clone().any(|form| form.overlaps(&mirror.form))
        });
        let overlaps_another =
            |form: &Form| forms.clone().any(|other| other != form && other.overlaps(form));
        if forms.clone().any(overlaps_another) {
            // None of them has all that was written. A part of an arena is the likelier to have
            // the news for its bytes than the whole, so it is fetched last.
            state.mirrors.sort_by_key(|mirror| Reverse(mirror.form.bytes.len()));
            state.fetch(self.size)?;
            state.mirrors.clear();
        }
        // The next fetch will overwrite every byte, so the host need not hold the old ones.
        if matches!(&state.mirrors[..], [only] if only.is_ahead && only.form.bytes == (0..self.size))
        {
            state.host = HostBytes::Zeros;
        }
        Ok(())
    }
}

impl Span<'_> {
    /// Fails if it reaches outside its buffer.
    pub(crate) fn check(&self) -> Result<()> {
        if self.bytes.end <= self.buffer.size { Ok(()) } else { Err(outside()) }
    }

    /// Fills it from `source`, through the host's memory.
    pub(crate) fn copy_on_host(self, source: Span) -> Result<()> {
        self.check()?;
        source.check()?;
        // Holding both locks could deadlock with a copy the other way.
        let copied = source.buffer.with_bytes(|bytes| bytes[source.bytes].to_vec())?;
        if self.bytes.len() == self.buffer.size {
            self.buffer.replace(HostBytes::Owned(copied));
            return Ok(());
        }
        self.buffer.with_bytes_mut(|bytes| bytes[self.bytes].copy_from_slice(&copied))
    }
}

impl Storage for SharedBuffer {
    fn read(&self, reader: &mut dyn FnMut(&[u8])) -> Result<(), StorageError> {
        Ok(self.with_bytes(reader)?)
    }

    fn write(&self, writer: &mut dyn FnMut(&mut [u8])) -> Result<(), StorageError> {
        Ok(self.with_bytes_mut(writer)?)
    }
}
