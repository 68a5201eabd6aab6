//! Which commands depend on each other, and so need a barrier between them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What one command does to some bytes of a resource.
#[derive(Clone, PartialEq)]
pub(crate) struct Access {
    /// The resource's serial number.
    pub resource: u64,
    pub bytes: Range<usize>,
    /// A write may read too.
    pub is_write: bool,
}

/// The accesses since the last barrier.
#[derive(Default)]
pub(crate) struct Hazards {
    by_resource: FxHashMap<u64, SmallVec<[Access; 2]>>,
}

impl Hazards {
    /// Whether `access` must wait for one of them.
    pub fn conflicts_with(&self, access: &Access) -> bool {
        let mut earlier = self.by_resource.get(&access.resource).into_iter().flatten();
        earlier.any(|earlier| {
            (earlier.is_write || access.is_write)
                && earlier.bytes.start < access.bytes.end
                && access.bytes.start < earlier.bytes.end
        })
    }

    pub fn add(&mut self, access: Access) {
        let earlier = self.by_resource.entry(access.resource).or_default();
        if !earlier.contains(&access) {
            earlier.push(access);
        }
    }

    /// Follows a barrier.
    pub fn clear(&mut self) {
        self.by_resource.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_write_to_common_bytes_conflicts() {
        let access = |resource, bytes, is_write| Access { resource, bytes, is_write };
        for (first, second) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut hazards = Hazards::default();
            hazards.add(access(1, 8..16, first));
            assert_eq!(hazards.conflicts_with(&access(1, 15..20, second)), first || second);
            assert!(!hazards.conflicts_with(&access(1, 16..20, second)));
            assert!(!hazards.conflicts_with(&access(1, 0..8, second)));
            assert!(!hazards.conflicts_with(&access(2, 8..16, second)));
            hazards.clear();
            assert!(!hazards.conflicts_with(&access(1, 8..16, second)));
        }
    }
}
