//! Recognizes a matrix product, a convolution or their kin by what their loads depend on.

use super::{NOMINAL_LENGTH, iterations};
use crate::schedule::Dims;
use crate::schedule::shape::{Load, Shape};

/// A loop whose loads are of two factors, each of which is the same along some dimensions.
pub(super) struct Contraction {
    pub sides: [Side; 2],
    /// The dimensions that both factors depend on.
    pub batch: Dims,
    /// The iterations of all its loops together.
    pub steps: i64,
    /// The iterations of its innermost loop.
    pub innermost_trips: Option<i64>,
}

#[derive(Clone, Copy)]
pub(super) struct Side {
    /// The dimensions that only this factor depends on.
    pub dims: Dims,
    pub load: Load,
}

impl Contraction {
    pub fn of(shape: &Shape) -> Option<Self> {
        let [inner] = &shape.loops[..] else { return None };
        // A factor may be several loads, as when it is scaled.
        let widest = |loads: &mut dyn Iterator<Item = &Load>| {
            loads.max_by_key(|it| iterations(shape, it.dims)).copied()
        };
        let first = widest(&mut inner.loads.iter())?;
        let second = widest(&mut inner.loads.iter().filter(|load| load.dims & !first.dims != 0))
            .or_else(|| widest(&mut inner.loads.iter().filter(|load| load.dims != first.dims)))?;
        let side = |load: Load, other: Load| Side { dims: load.dims & !other.dims, load };
        let trips = inner.trips.iter().map(|trips| trips.unwrap_or(NOMINAL_LENGTH));
        Some(Self {
            sides: [side(first, second), side(second, first)],
            batch: shape.long_dims() & !(first.dims ^ second.dims),
            steps: trips.fold(1, i64::saturating_mul),
            innermost_trips: *inner.trips.last()?,
        })
        .filter(|_| !shape.has_rows)
    }
}
