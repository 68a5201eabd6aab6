//! Named groups of operands, results, regions and successors.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// One named group in a declaration, and what its members must be.
#[derive(Debug)]
pub struct Slot<C: 'static> {
    pub name: &'static str,
    pub arity: Arity,
    pub constraint: &'static C,
}

/// How a flat list divides into groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Fixed,
    /// This group takes what the others leave.
    Flexible(u8),
    /// The op stores each group's length, as MLIR's `operandSegmentSizes`.
    Segmented,
}

impl Layout {
    pub const fn of<C>(slots: &[Slot<C>]) -> Self {
        let mut layout = Layout::Fixed;
        let mut at = 0;
        while at < slots.len() {
            layout = match (slots[at].arity, layout) {
                (Arity::One, _) => layout,
                (_, Layout::Fixed) => Layout::Flexible(at as u8),
                _ => Layout::Segmented,
            };
            at += 1;
        }
        layout
    }

    /// Where `group`, one of `groups`, lies in a list of `length`.
    #[inline(always)]
    pub fn range<'a>(
        self,
        group: usize,
        groups: usize,
        length: usize,
        segments: impl FnOnce() -> &'a [u32],
    ) -> Range<usize> {
        match self {
            Layout::Flexible(at) if group >= at.into() => {
                let end = length + 1 + group - groups;
                (if group == usize::from(at) { group } else { end - 1 })..end
            }
            Layout::Fixed | Layout::Flexible(_) => group..group + 1,
            Layout::Segmented => segment_range(segments(), group),
        }
    }
}

fn segment_range(lengths: &[u32], group: usize) -> Range<usize> {
    let start = lengths[..group].iter().sum::<u32>() as usize;
    start..start + lengths[group] as usize
}

/// The argument that `build` takes for a group.
pub trait Members<T> {
    fn as_list(&self) -> &[T];
}

impl<T: Copy> Members<T> for T {
    #[inline]
    fn as_list(&self) -> &[T] {
        std::slice::from_ref(self)
    }
}

impl<T: Copy> Members<T> for Option<T> {
    #[inline]
    fn as_list(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T: Copy> Members<T> for &[T] {
    #[inline]
    fn as_list(&self) -> &[T] {
        self
    }
}
