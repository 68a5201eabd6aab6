//! An append-only set that many threads fill, and read without a lock.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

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
}

/// On a cache line of its own, so that threads in different shards do not slow each other.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u64, u32)>>);

pub(crate) struct Interner<T> {
    entries: boxcar::Vec<(T, Summary)>,
    shards: [Shard; SHARDS],
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { entries: boxcar::Vec::new(), shards: Default::default() }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, index: usize) -> &(T, Summary) {
        &self.entries[index]
    }

    /// The index of the entry that equals `key`. Only a new one is made, with `make`.
    pub fn intern<K: Hash>(
        &self,
        key: K,
        equals: impl Fn(&K, &T) -> bool,
        make: impl FnOnce(K) -> (T, Summary),
    ) -> u32 {
        let hash = FxBuildHasher.hash_one(&key);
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
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// Its number varies from run to run under threads: never sort or print by it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            pub(crate) const fn at(index: u32) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index))
            }

            /// A small number, for dense side tables.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}
pub(crate) use handle;
