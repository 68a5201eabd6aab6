//! Places in an input.

use std::sync::OnceLock;

use crate::attrs::Location;
use crate::{Attr, AttrData, Context};

/// Where an op comes from: a byte offset in its source, and any `loc(...)` written after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loc(u32);

/// A place that has a location attribute, which an alias may supply only at the end of the file.
pub(crate) struct Annotation {
    offset: Option<usize>,
    attr: OnceLock<Attr>,
}

impl Loc {
    pub const UNKNOWN: Self = Self(u32::MAX);
    /// Set where the other bits index the context's annotations.
    const ANNOTATED: u32 = 1 << 31;

    /// The place at this offset in the input, which must be below 2 GiB.
    pub const fn at(offset: usize) -> Self {
        Self(offset as u32)
    }

    /// This place, with the location attribute `attr`.
    pub fn with_attr(self, cx: &Context, attr: Attr) -> Self {
        let loc = self.awaiting_attr(cx);
        loc.supply_attr(cx, attr);
        loc
    }

    pub(crate) fn awaiting_attr(self, cx: &Context) -> Self {
        let annotation = Annotation { offset: self.offset(cx), attr: OnceLock::new() };
        Self(cx.0.annotations.push(annotation) as u32 | Self::ANNOTATED)
    }

    pub(crate) fn supply_attr(self, cx: &Context, attr: Attr) {
        if let Some(annotation) = self.annotation(cx) {
            annotation.attr.get_or_init(|| attr);
        }
    }

    #[inline]
    fn annotation(self, cx: &Context) -> Option<&Annotation> {
        let annotated = self != Self::UNKNOWN && self.0 & Self::ANNOTATED != 0;
        annotated.then(|| &cx.0.annotations[(self.0 & !Self::ANNOTATED) as usize])
    }

    pub fn offset(self, cx: &Context) -> Option<usize> {
        match self.annotation(cx) {
            Some(annotation) => annotation.offset,
            None => (self != Self::UNKNOWN).then_some(self.0 as usize),
        }
    }

    /// The location attribute, if one was written.
    #[inline]
    pub fn attr(self, cx: &Context) -> Option<Attr> {
        self.annotation(cx)?.attr.get().copied()
    }
}

/// A place as messages show it. The line and the column count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilePosition<'a> {
    pub file: &'a [u8],
    pub line: u32,
    pub column: u32,
}

impl Attr {
    /// The first place in a file that this location names. Of a call site, that is the callee's.
    pub fn file_position(self, cx: &Context) -> Option<FilePosition<'_>> {
        let AttrData::Location(location) = self.data(cx) else { return None };
        match location {
            Location::Unknown => None,
            Location::File { file, position } => Some(FilePosition {
                file: file.as_bytes(cx)?,
                line: *position.first()?,
                column: position.get(1).copied().unwrap_or(0),
            }),
            Location::Name { child, .. } => child.file_position(cx),
            Location::CallSite { callee, caller } => {
                callee.file_position(cx).or_else(|| caller.file_position(cx))
            }
            Location::Fused { parts, .. } => parts.iter().find_map(|part| part.file_position(cx)),
        }
    }
}
