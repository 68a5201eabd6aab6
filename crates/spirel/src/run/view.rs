//! Numbers that the caller keeps.

use spirel_runtime as runtime;

use super::Scalar;
use super::errors::unplaced;
use crate::Result;

/// An [`Array`](super::Array) that borrows its numbers, so that only the device gets a copy.
#[derive(Clone, Debug)]
pub struct ArrayView<'a>(pub(super) runtime::Array<'a>);

impl<'a> ArrayView<'a> {
    /// A view of little-endian `bytes`, which must be as many as `shape` calls for.
    pub fn new(scalar: Scalar, shape: &'a [usize], bytes: &'a [u8]) -> Result<Self> {
        runtime::Array::view(scalar.to_runtime(), shape, bytes).map(Self).map_err(unplaced)
    }
}
