//! The one form that slices, permutations and reshapes share: how their indices are their source's.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Slice, ViewMap};
use crate::{Mixed, MixedList};

/// Some dimensions of a view that run through some dimensions of its source.
///
/// Take the indices on each side as one number, in row-major order. The two numbers are equal, or
/// else the source's is `offset + step * view's`, with the numbers of `part`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexGroup {
    /// Empty where the view drops a dimension, at whose `offset` it then stays.
    pub view: Range<usize>,
    /// Never empty. It has several dimensions only if `view` has one, and there is no `part`.
    pub source: Range<usize>,
    /// None if the view shows all elements along these dimensions.
    pub part: Option<StridedPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StridedPart {
    pub offset: Mixed,
    pub step: Mixed,
}

impl IndexGroup {
    fn whole(view: Range<usize>, source: Range<usize>) -> Self {
        Self { view, source, part: None }
    }
}

/// Where each element of a view is in its source.
#[derive(Clone, Debug)]
pub struct IndexMap {
    /// In the order of the view's dimensions. One that is in no group, on either side, has size 1.
    pub groups: SmallVec<[IndexGroup; 4]>,
    /// The sizes of the view. If none, each group has one dimension of the view, which is as long
    /// as all those of the source together.
    pub sizes: Option<MixedList>,
}

impl IndexMap {
    /// The rank of the view.
    pub fn rank(&self) -> usize {
        self.sizes.as_ref().map_or(self.groups.len(), |sizes| sizes.len())
    }

    /// The group that has this dimension of the view.
    pub fn group_of(&self, dim: usize) -> Option<&IndexGroup> {
        self.groups.iter().find(|group| group.view.contains(&dim))
    }
}

impl ViewMap {
    /// None if the view does not rearrange the indices of its source: it keeps them as they are,
    /// or it reaches the memory behind the source in its own way.
    pub fn index_map(&self) -> Option<IndexMap> {
        let only = |dim: usize| dim..dim + 1;
        let groups = match self {
            Self::Slice(slice) => slice_groups(slice),
            Self::Permute(source_dims) => {
                let pairs = source_dims.iter().enumerate();
                pairs.map(|(dim, &source)| IndexGroup::whole(only(dim), only(source))).collect()
            }
            Self::Expand { groups, .. } => {
                let pairs = groups.iter().cloned().enumerate();
                pairs.map(|(source, dims)| IndexGroup::whole(dims, only(source))).collect()
            }
            Self::Collapse { groups } => {
                let pairs = groups.iter().cloned().enumerate();
                pairs.map(|(dim, sources)| IndexGroup::whole(only(dim), sources)).collect()
            }
            Self::Identity | Self::Reshape { .. } | Self::Reinterpret { .. } | Self::Opaque => {
                return None;
            }
        };
        Some(IndexMap { groups, sizes: self.sizes() })
    }
}

fn slice_groups(slice: &Slice) -> SmallVec<[IndexGroup; 4]> {
    let mut groups = SmallVec::new();
    let mut next = 0;
    for (dim, (&offset, &step)) in slice.offsets.iter().zip(&slice.strides).enumerate() {
        let is_kept = slice.kept.get(next) == Some(&dim);
        let view = next..next + usize::from(is_kept);
        next = view.end;
        let part = Some(StridedPart { offset, step });
        groups.push(IndexGroup { view, source: dim..dim + 1, part });
    }
    groups
}
