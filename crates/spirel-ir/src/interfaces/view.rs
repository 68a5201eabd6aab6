//! Ops whose result shows the elements of an operand in another arrangement.
//!
//! An op only describes itself, as a [`ViewMap`]. What that means for indices is worked out in one
//! place, as an [`IndexMap`](super::IndexMap).

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Attr, Body, Mixed, MixedList, OpRef, Value};

/// Some dimensions, by their numbers.
pub type DimList = SmallVec<[usize; 4]>;
/// For each dimension of a collapsed shape, its dimensions in the expanded one.
pub type DimGroups = SmallVec<[Range<usize>; 4]>;

pub struct ViewLike {
    /// What the result of this number is a view of; none if that result is no view.
    pub source: fn(OpRef, usize) -> Option<Value>,
    pub map: fn(OpRef) -> ViewMap,
}

impl ViewLike {
    /// For an op whose first result is a view of its first operand.
    pub const fn new(map: fn(OpRef) -> ViewMap) -> Self {
        Self { source: |op, result| (result == 0).then(|| op.operand(0)), map }
    }

    /// For such an op that changes only the type.
    pub const IDENTITY: Self = Self::new(|_| ViewMap::Identity);

    /// For such an op of which only the aliasing is known.
    pub const OPAQUE: Self = Self::new(|_| ViewMap::Opaque);
}

/// Where the elements of a view are in its source.
#[derive(Clone, Debug)]
pub enum ViewMap {
    /// At the same indices.
    Identity,
    Slice(Slice),
    /// For each dimension of the view, which one of the source it is.
    Permute(DimList),
    /// Each dimension of the source is split into a group, in row-major order.
    Expand {
        groups: DimGroups,
        sizes: MixedList,
    },
    /// Each group of dimensions of the source is joined into one, in row-major order.
    Collapse {
        groups: DimGroups,
    },
    /// In the same row-major order, with the sizes that the memref `shape` holds.
    Reshape {
        shape: Value,
    },
    /// At this layout in the buffer behind the source, whose own layout plays no part.
    Reinterpret {
        offset: Mixed,
        sizes: MixedList,
        strides: MixedList,
    },
    /// In its memory, but not at indices of it: they have another type, or are a member of it.
    Opaque,
}

/// A strided box. Its lists have an entry for each dimension of the whole.
#[derive(Clone, Debug)]
pub struct Slice {
    pub offsets: MixedList,
    pub sizes: MixedList,
    pub strides: MixedList,
    /// The dimensions of the whole that the slice has too. The others have size 1.
    pub kept: DimList,
}

impl Slice {
    /// A size for each dimension of the slice.
    pub fn kept_sizes(&self) -> MixedList {
        self.kept.iter().map(|&dim| self.sizes[dim]).collect()
    }
}

impl ViewMap {
    /// The sizes of the view, if the map states them.
    pub fn sizes(&self) -> Option<MixedList> {
        match self {
            Self::Slice(slice) => Some(slice.kept_sizes()),
            Self::Expand { sizes, .. } | Self::Reinterpret { sizes, .. } => Some(sizes.clone()),
            _ => None,
        }
    }
}

/// A value that is a view of `source`.
#[derive(Clone, Copy)]
pub struct Alias<'a> {
    pub op: OpRef<'a>,
    pub source: Value,
    interface: &'static ViewLike,
}

impl Alias<'_> {
    #[inline]
    pub fn map(self) -> ViewMap {
        (self.interface.map)(self.op)
    }
}

impl OpRef<'_> {
    /// The name of the global whose memory its result is, if it is such an op.
    #[inline]
    pub fn global_name(self) -> Option<Attr> {
        self.def().global.map(|name| name(self))
    }
}

impl Body {
    /// What `value` is a view of, if a view-like op defines it.
    #[inline]
    pub fn alias(&self, value: Value) -> Option<Alias<'_>> {
        let op = self.defining_op(value)?;
        let interface = op.def().view_like?;
        let source = (interface.source)(op, self.position(value))?;
        Some(Alias { op, source, interface })
    }

    /// The views that lead from `value` back to what is no view.
    pub fn aliases(&self, value: Value) -> impl Iterator<Item = Alias<'_>> {
        std::iter::successors(self.alias(value), |alias| self.alias(alias.source))
    }

    /// What `value` is a view of in the end: itself, if it is no view.
    pub fn alias_root(&self, value: Value) -> Value {
        self.aliases(value).last().map_or(value, |alias| alias.source)
    }
}
