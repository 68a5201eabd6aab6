//! Strided parts of buffers, as the slices of tensors become.

use spirel_dialects::{Emit, Mixed, ToValue, Values, memref};
use spirel_ir::interfaces::Slice;
use spirel_ir::{Builder, Value};

use crate::buffers::{for_each_point, load, sizes_of};

/// Where a point of a slice lies in the whole.
pub fn indices_in_whole(b: &mut Builder, slice: &Slice, point: &[Value]) -> Values {
    let mut indices = slice.offsets.clone();
    for (&dim, &index) in slice.kept.iter().zip(point) {
        let distance = b.mul(Mixed::Dynamic(index), slice.strides[dim]);
        indices[dim] = b.add(distance, indices[dim]);
    }
    indices.into_iter().map(|index| index.to_value(b)).collect()
}

/// Copies the buffer `part` to that slice of the buffer `whole`.
pub fn insert_slice(b: &mut Builder, slice: &Slice, part: Value, whole: Value) {
    let sizes = sizes_of(b, part);
    for_each_point(b, &sizes, |b, point| {
        let value = load(b, part, point);
        let indices = indices_in_whole(b, slice, point);
        memref::Store::build(b, value, whole, &indices);
    });
}
