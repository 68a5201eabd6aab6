//! An append-only set that many threads fill, and read without a lock.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::{Loc, MAX_NESTING, Result, ensure};

const SHARDS: usize = 8;

/// What is known of an interned value together with all that it contains.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub depth: u16,
    /// The number of parts when written out; aliases can make this exponential in the input.
    pub weight: u32,
    /// Whether the printer gives it, or a part of it, an alias.
    pub aliased: bool,
}

impl Summary {
    pub const LEAF: Self = Self { depth: 1, weight: 1, aliased: false };

    /// This summary, for a value that also contains `part`.
    pub fn with(self, part: Summary) -> Self {
        Self {
            depth: self.depth.max(part.depth.saturating_add(1)),
            weight: self.weight.saturating_add(part.weight),
            aliased: self.aliased || part.aliased,
        }
    }

    /// Refuses what aliases or long chains have made deeper or larger than its input shows.
    pub fn check_size(self, loc: Loc) -> Result {
        const MAX_PARTS: u32 = 1 << 22;
        let depth = usize::from(self.depth);
        ensure!(depth <= MAX_NESTING, loc, "this is nested more than {MAX_NESTING} deep");
        ensure!(self.weight <= MAX_PARTS, loc, "this has more than {MAX_PARTS} parts");
        Ok(())
    }
}

/// On a cache line of its own, so that threads in different shards do not slow each other.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u64, u32)>>);

/// `RECENT` is about how many values of a module are in frequent use.
pub(crate) struct Interner<T, const RECENT: usize> {
    entries: boxcar::Vec<(T, Summary)>,
    shards: [Shard; SHARDS],
    /// By hash, an entry that was asked for lately. Most are found here, with no lock.
    recent: Box<[AtomicU32; RECENT]>,
}

impl<T, const RECENT: usize> Default for Interner<T, RECENT> {
    fn default() -> Self {
        Self {
            entries: boxcar::Vec::new(),
            shards: Default::default(),
            recent: Box::new([const { AtomicU32::new(0) }; RECENT]),
        }
    }
}

impl<T, const RECENT: usize> Interner<T, RECENT> {
    #[inline]
    pub fn get(&self, index: usize) -> &(T, Summary) {
        &self.entries[index]
    }

    /// The index of the entry that equals `key`. Only a new one is made, with `make`.
    #[inline]
    pub fn intern<K: Hash>(
        &self,
        key: K,
        equals: impl Fn(&K, &T) -> bool,
        make: impl FnOnce(K) -> (T, Summary),
    ) -> u32 {
        let hash = FxBuildHasher.hash_one(&key);
        let recent = &self.recent[hash as usize % RECENT];
        let guess = recent.load(Ordering::Acquire);
        if self.entries.get(guess as usize).is_some_and(|entry| equals(&key, &entry.0)) {
            return guess;
        }
        let index = self.find_or_add(hash, key, equals, make);
        recent.store(index, Ordering::Release);
        index
    }

    #[inline(never)]
    fn find_or_add<K>(
        &self,
        hash: u64,
        key: K,
        equals: impl Fn(&K, &T) -> bool,
        make: impl FnOnce(K) -> (T, Summary),
    ) -> u32 {
        let shard = &self.shards[(hash >> 32) as usize % SHARDS];
        let mut table = shard.0.lock().unwrap_or_else(PoisonError::into_inner);
        let same =
            |&(other, at): &(u64, u32)| other == hash && equals(&key, &self.get(at as usize).0);
        if let Some(&(_, index)) = table.find(hash, same) {
            return index;
        }
        let index = self.entries.push(make(key)) as u32;
        table.insert_unique(hash, (hash, index), |&(hash, _)| hash);
        index
    }
}

/// Declares a handle to an interned value. It is never zero, so an `Option` of it is no larger.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $index_visibility:vis index) => {
        $(#[$doc])*
        ///
        /// Its number varies from run to run under threads: never sort or print by it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            pub(crate) const fn at(index: u32) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index))
            }

            /// Its place in its interner: a small number, for dense side tables.
            #[inline]
            $index_visibility const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}
pub(crate) use handle;
