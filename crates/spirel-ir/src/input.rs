//! The bytes of an input: read into memory, or mapped if the file is large.

use std::fs::File;
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

/// How much of a mapped file a reader holds in memory at a time. It is also the most that one page
/// fault brings in: a huge page.
pub(crate) const WINDOW_BYTES: usize = 2 << 20;

/// The bytes of an input, or a part of them. Clones and parts share the memory.
#[derive(Clone)]
pub struct Input {
    storage: Arc<Storage>,
    range: Range<usize>,
}

enum Storage {
    Owned(Vec<u8>),
    /// Only on Unix, since Windows lets no output replace a file that is mapped.
    #[cfg(unix)]
    Mapped(memmap2::Mmap),
}

impl Input {
    /// Smaller files are read, which frees them to change.
    pub const LEAST_MAPPED_BYTES: u64 = 16 << 20;

    /// A large file may be replaced or removed while it is in use, but not be edited in place.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::open_mapping(path, Self::LEAST_MAPPED_BYTES)
    }

    /// The same for a caller that is done in a moment, and so may map all that is quicker mapped.
    pub fn open_briefly(path: &Path) -> io::Result<Self> {
        Self::open_mapping(path, 256 << 10)
    }

    fn open_mapping(path: &Path, least_bytes: u64) -> io::Result<Self> {
        let mut file = File::open(path)?;
        #[cfg(unix)]
        if let Some(mapped) = Self::map(&file, least_bytes) {
            return Ok(mapped);
        }
        _ = least_bytes;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    /// None if the file is small, is a pipe, or lies on a file system that maps nothing.
    #[cfg(unix)]
    #[allow(unsafe_code)]
    fn map(file: &File, least_bytes: u64) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        if !metadata.is_file() || metadata.len() < least_bytes {
            return None;
        }
        // SAFETY: the bytes stay as they are unless the file is edited in place. spirel replaces
        // files by renaming, and its documentation asks the same of its users.
        let map = unsafe { memmap2::MmapOptions::new().map_copy_read_only(file) }.ok()?;
        Some(Self { range: 0..map.len(), storage: Arc::new(Storage::Mapped(map)) })
    }

    /// Panics if `range` reaches outside.
    #[must_use]
    pub fn part(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len(), "the part lies inside");
        let start = self.range.start;
        Self { storage: Arc::clone(&self.storage), range: start + range.start..start + range.end }
    }

    /// Gives the pages of a mapped file that lie around `range` back to the system. They can still
    /// be read, but count as this process's memory only if they are.
    #[allow(unsafe_code)]
    pub fn release(&self, range: Range<usize>) {
        match &*self.storage {
            Storage::Owned(_) => _ = range,
            #[cfg(unix)]
            Storage::Mapped(map) => {
                // A page fault maps the neighbours of its page too.
                let start = (self.range.start + range.start) / WINDOW_BYTES * WINDOW_BYTES;
                let end = (self.range.start + range.end).next_multiple_of(WINDOW_BYTES);
                let length = end.min(map.len()).saturating_sub(start);
                let advice = memmap2::UncheckedAdvice::DontNeed;
                // SAFETY: the mapping is read-only, so a page that is dropped comes back from the
                // file with the same bytes. If the system refuses, the pages just stay.
                _ = unsafe { map.unchecked_advise_range(advice, start, length) };
            }
        }
    }
}

impl From<Vec<u8>> for Input {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), storage: Arc::new(Storage::Owned(bytes)) }
    }
}

impl Deref for Input {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        let all: &[u8] = match &*self.storage {
            Storage::Owned(bytes) => bytes,
            #[cfg(unix)]
            Storage::Mapped(map) => map,
        };
        &all[self.range.clone()]
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Input({} bytes)", self.range.len())
    }
}
