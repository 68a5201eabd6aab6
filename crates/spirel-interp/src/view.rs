//! The value of a memref: a buffer, and where in it each element lies.

use std::ops::Range;

use smallvec::SmallVec;
use spirel_ir::DYNAMIC;
use spirel_ir::types::Strides;

use crate::{BufferId, Element, Number};

/// A memref in slots: the buffer, the base, the offset, the rank, the sizes and the strides.
#[derive(Clone, Copy, Debug)]
pub struct View<'a>(pub &'a [i64]);

pub(crate) type Numbers = SmallVec<[i64; 6]>;

/// A memref that is being put together.
#[derive(Clone, Debug)]
pub struct Descriptor {
    pub buffer: BufferId,
    /// The byte from which offsets count; only `memref.view` moves it.
    pub base: i64,
    pub offset: i64,
    pub sizes: Numbers,
    pub strides: Numbers,
}

impl<'a> View<'a> {
    /// The slot of the offset, and of the rank. The sizes and the strides follow the header.
    pub(crate) const OFFSET: usize = 2;
    pub(crate) const RANK: usize = 3;
    pub(crate) const HEADER: usize = 4;

    pub fn buffer(self) -> BufferId {
        BufferId(self.0[0])
    }

    pub fn base(self) -> i64 {
        self.0[1]
    }

    pub fn offset(self) -> i64 {
        self.0[Self::OFFSET]
    }

    pub fn sizes(self) -> &'a [i64] {
        &self.0[Self::HEADER..][..self.0[Self::RANK] as usize]
    }

    pub fn strides(self) -> &'a [i64] {
        let rank = self.0[Self::RANK] as usize;
        &self.0[Self::HEADER + rank..][..rank]
    }

    pub fn count(self) -> i64 {
        self.sizes().iter().fold(1, |count, &size| size.max(0).saturating_mul(count))
    }

    /// The offset of the element at `indices`.
    #[inline]
    pub fn offset_of(self, indices: impl IntoIterator<Item = i64>) -> i64 {
        let terms = indices.into_iter().zip(self.strides());
        terms.fold(self.offset(), |sum, (index, &stride)| {
            sum.saturating_add(index.saturating_mul(stride))
        })
    }

    /// One more than the highest offset of an element; 0 if there is none.
    pub fn end(self) -> i64 {
        let last = self
            .sizes()
            .iter()
            .zip(self.strides())
            .map(|(size, &stride)| if stride < 0 { 0 } else { size - 1 });
        if self.count() == 0 { 0 } else { self.offset_of(last).saturating_add(1) }
    }

    /// The places of all its numbers, in row-major order.
    pub(crate) fn places(self, element: Element) -> impl Iterator<Item = Place> {
        let places =
            points(self.sizes()).map(move |point| Place::new(self, element, self.offset_of(point)));
        places.flat_map(move |place| {
            (0..element.lanes).map(move |lane| place.lane(element.number, lane))
        })
    }

    /// Sets its numbers in `bytes`, which are its buffer's, in row-major order and as far as
    /// `numbers` goes.
    pub(crate) fn store(
        self,
        element: Element,
        numbers: impl IntoIterator<Item = i64>,
        bytes: &mut [u8],
    ) -> Result<(), String> {
        for (place, bits) in self.places(element).zip(numbers) {
            let span = place.span(element.number, bytes.len())?;
            element.number.write(bits, &mut bytes[span]);
        }
        Ok(())
    }

    /// The bytes of its buffer that it sees, if it has elements and they are in row-major order
    /// with no gaps. They may lie outside the buffer.
    pub fn contiguous_bytes(self, element: Element) -> Option<Range<usize>> {
        let packed = packed_strides(self.sizes());
        // Nothing ever steps along a dimension of size 1.
        let is_packed = |dim: usize| self.sizes()[dim] == 1 || self.strides()[dim] == packed[dim];
        if self.count() == 0 || !(0..packed.len()).all(is_packed) {
            return None;
        }
        let start = usize::try_from(Place::new(self, element, self.offset()).byte).ok()?;
        let size = usize::try_from(self.count()).ok()?.checked_mul(element.bytes())?;
        Some(start..start.checked_add(size)?)
    }

    /// Fails unless `source` can be copied to it.
    pub(crate) fn check_same_shape(self, source: View) -> Result<(), String> {
        if self.sizes() == source.sizes() {
            return Ok(());
        }
        Err(format!("cannot copy the shape {:?} to the shape {:?}", source.sizes(), self.sizes()))
    }

    pub fn descriptor(self) -> Descriptor {
        let sizes = self.sizes().into();
        let strides = self.strides().into();
        Descriptor {
            buffer: self.buffer(),
            base: self.base(),
            offset: self.offset(),
            sizes,
            strides,
        }
    }
}

impl Descriptor {
    /// Elements in row-major order from the start of `buffer`.
    pub fn packed(buffer: BufferId, sizes: &[i64]) -> Self {
        Self { buffer, base: 0, offset: 0, sizes: sizes.into(), strides: packed_strides(sizes) }
    }

    /// A memref of `sizes` that has no buffer yet. Where `layout` leaves a stride open, it is one
    /// that keeps the elements apart.
    pub fn with_layout(sizes: &[i64], layout: &Strides) -> Self {
        let mut descriptor = Self::packed(BufferId(0), sizes);
        descriptor.offset = if layout.offset == DYNAMIC { 0 } else { layout.offset };
        let fixed = sizes.iter().zip(&layout.strides).filter(|&(_, &stride)| stride != DYNAMIC);
        let mut span = fixed.map(|(&size, &stride)| size.saturating_mul(stride)).fold(1, i64::max);
        for (dim, &stride) in layout.strides.iter().enumerate().rev() {
            descriptor.strides[dim] = stride;
            if stride == DYNAMIC {
                descriptor.strides[dim] = span;
                span = span.saturating_mul(sizes[dim]);
            }
        }
        descriptor
    }

    /// Whether its elements are in row-major order from offset 0, with no gaps.
    pub fn is_packed(&self) -> bool {
        self.offset == 0 && self.strides == packed_strides(&self.sizes)
    }

    /// The slots that [`View`] reads.
    pub fn slots(&self) -> SmallVec<[i64; 12]> {
        let header = [self.buffer.0, self.base, self.offset, self.sizes.len() as i64];
        header.iter().chain(&self.sizes).chain(&self.strides).copied().collect()
    }
}

/// The byte of a buffer at which a number lies.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub buffer: BufferId,
    pub byte: i64,
}

impl Place {
    #[inline]
    pub fn new(view: View, element: Element, offset: i64) -> Self {
        let byte = offset.saturating_mul(element.bytes() as i64).saturating_add(view.base());
        Self { buffer: view.buffer(), byte }
    }

    /// The place of a later number of the same element.
    #[inline]
    pub fn lane(self, number: Number, lane: usize) -> Self {
        Self { byte: self.byte.saturating_add((lane * number.bytes()) as i64), ..self }
    }

    /// The bytes of the number in a buffer of `length` bytes.
    #[inline]
    pub fn span(self, number: Number, length: usize) -> Result<Range<usize>, String> {
        let start =
            usize::try_from(self.byte).ok().filter(|&start| start + number.bytes() <= length);
        start.map(|start| start..start + number.bytes()).ok_or_else(|| {
            format!(
                "out-of-bounds access: byte {} is outside the buffer of {length} bytes",
                self.byte
            )
        })
    }
}

pub(crate) fn packed_strides(sizes: &[i64]) -> Numbers {
    let mut strides = Numbers::from_elem(1, sizes.len());
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = strides[dim].saturating_mul(sizes[dim]);
    }
    strides
}

/// Each index of `shape`, in row-major order.
pub(crate) fn points(shape: &[i64]) -> impl Iterator<Item = Numbers> + '_ {
    let first = shape.iter().all(|&size| size > 0).then(|| Numbers::from_elem(0, shape.len()));
    std::iter::successors(first, |point| {
        let dim = (0..shape.len()).rfind(|&dim| point[dim] + 1 < shape[dim])?;
        let mut next = point.clone();
        next[dim] += 1;
        next[dim + 1..].fill(0);
        Some(next)
    })
}

/// The position of `point` among the [`points`] of `shape`.
pub(crate) fn position(shape: &[i64], point: impl IntoIterator<Item = i64>) -> usize {
    shape.iter().zip(point).fold(0, |position, (size, index)| position * size + index) as usize
}
