//! Buffers that their owners have given back, for the next who wants one of about their size.
//!
//! A repeated call thus gets the very buffers of an earlier one: it allocates nothing, touches no
//! new page, and gives a batch that has been recorded before.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Resource;
use crate::resource::{Location, padded};

/// What may stay when none of the spares would do. More are kept only while they are being used.
const MOST_IDLE_BYTES: usize = 32 << 20;
const MOST_IDLE_BUFFERS: usize = 4096;

/// Spares that batches still use are passed over, but a search must stay short.
const MOST_CANDIDATES: usize = 64;

/// The location, the capacity and the serial number. The last makes the choice the same each time.
type Key = (Location, usize, u64);

#[derive(Default)]
pub(crate) struct Spares {
    /// Each with the time at which it was given back.
    buffers: BTreeMap<Key, (Arc<Resource>, u64)>,
    by_age: BTreeMap<u64, Key>,
    clock: u64,
    bytes: usize,
}

impl Spares {
    pub fn add(&mut self, buffer: Arc<Resource>) {
        let key = (buffer.location, buffer.capacity(), buffer.serial);
        self.clock += 1;
        self.bytes += buffer.capacity();
        self.by_age.insert(self.clock, key);
        self.buffers.insert(key, (buffer, self.clock));
    }

    /// The smallest buffer that `suits`, and that has room for `bytes` and at most half more.
    pub fn take(
        &mut self,
        location: Location,
        bytes: usize,
        suits: impl Fn(&Arc<Resource>) -> bool,
    ) -> Option<Arc<Resource>> {
        let least = padded(bytes);
        let range = (location, least, 0)..=(location, least + least / 2, u64::MAX);
        let mut candidates = self.buffers.range(range).take(MOST_CANDIDATES);
        let (&key, _) = candidates.find(|(_, (buffer, _))| suits(buffer))?;
        Some(self.remove(key))
    }

    /// Lets the oldest go, before new memory is allocated.
    pub fn trim(&mut self) {
        while self.bytes > MOST_IDLE_BYTES || self.buffers.len() > MOST_IDLE_BUFFERS {
            let (_, &oldest) = self.by_age.first_key_value().expect("there are too many");
            self.remove(oldest);
        }
    }

    fn remove(&mut self, key: Key) -> Arc<Resource> {
        let (buffer, time) = self.buffers.remove(&key).expect("the key is that of a spare");
        self.by_age.remove(&time);
        self.bytes -= buffer.capacity();
        buffer
    }
}
