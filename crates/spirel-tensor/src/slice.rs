//! Strided parts of buffers, as the slices of tensors become.

use spirel_dialects::{Emit, Values};
use spirel_dialects::{Mixed, MixedList, memref, tensor};
use spirel_ir::{Builder, OpRef, Value};

use crate::buffers::{for_each_point, load, sizes_of};

pub struct Slice {
    /// The offsets, the sizes and the strides.
    pub lists: [MixedList; 3],
    /// The dimensions of the whole that the part has too.
    pub kept: Vec<usize>,
}

impl Slice {
    pub fn of(op: OpRef, part: Value) -> Self {
        let lists = tensor::slice_lists(op);
        let kept = tensor::kept_dims(&lists[1], spirel_dialects::shape_of(op, part))
            .expect("the slice is verified");
        Self { lists, kept }
    }

    /// Where a point of the part lies in the whole.
    pub fn indices(&self, b: &mut Builder, point: &[Value]) -> Values {
        let [mut indices, _, strides] = self.lists.clone();
        for (&dim, &index) in self.kept.iter().zip(point) {
            let distance = b.mul(Mixed::Dynamic(index), strides[dim]);
            indices[dim] = b.add(distance, indices[dim]);
        }
        indices.into_iter().map(|index| index.to_value(b)).collect()
    }

    pub fn insert(&self, b: &mut Builder, part: Value, whole: Value) {
        let sizes = sizes_of(b, part);
        for_each_point(b, &sizes, |b, point| {
            let value = load(b, part, point);
            let indices = self.indices(b, point);
            memref::Store::build(b, value, whole, &indices);
        });
    }
}
