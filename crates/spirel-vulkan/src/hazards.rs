//! Which commands depend on each other, and so need a barrier between them.
//!
//! The commands between two barriers form an epoch. Each resource remembers the last epoch that
//! read it and the last that wrote it, so a barrier forgets all accesses by counting one up.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// It may read too.
    Write,
}

/// Where a command stands in all the work of a device. Both numbers count from 1.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub batch: u64,
    pub epoch: u64,
}

/// When a resource was last used; 0 is never. Only the thread that has locked the queue looks at
/// it, so the numbers are atomic just to be shared.
#[derive(Default)]
pub(crate) struct LastUse {
    read_epoch: AtomicU64,
    write_epoch: AtomicU64,
    batch: AtomicU64,
    write_batch: AtomicU64,
}

impl LastUse {
    /// Whether `access` must wait for an earlier command of the current epoch.
    pub fn conflicts_with(&self, access: Access, now: Position) -> bool {
        let was_written = self.write_epoch.load(Relaxed) == now.epoch;
        let was_read = self.read_epoch.load(Relaxed) == now.epoch;
        was_written || was_read && access == Access::Write
    }

    /// Returns whether it is the first use in this batch.
    pub fn record(&self, access: Access, now: Position) -> bool {
        match access {
            Access::Read => self.read_epoch.store(now.epoch, Relaxed),
            Access::Write => {
                self.write_epoch.store(now.epoch, Relaxed);
                self.write_batch.store(now.batch, Relaxed);
            }
        }
        self.batch.swap(now.batch, Relaxed) != now.batch
    }

    /// The batch that must have run before the host reads the resource.
    pub fn write_batch(&self) -> u64 {
        self.write_batch.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::Access::{Read, Write};
    use super::*;

    #[test]
    fn only_two_reads_can_share_an_epoch() {
        let now = Position { batch: 1, epoch: 1 };
        let after_barrier = Position { epoch: 2, ..now };
        for (first, second) in [(Read, Read), (Read, Write), (Write, Read), (Write, Write)] {
            let last_use = LastUse::default();
            assert!(!last_use.conflicts_with(first, now));
            last_use.record(first, now);
            assert_eq!(last_use.conflicts_with(second, now), first == Write || second == Write);
            assert!(!last_use.conflicts_with(second, after_barrier));
        }
    }
}
