//! Copies out of and into the parts of buffers that an index map describes.
//!
//! These take the maps of slices and permutations, in which no group has several dimensions.

use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, memref};
use spirel_ir::interfaces::{IndexMap, Slice, ViewMap};
use spirel_ir::{Builder, Type, Value};

use crate::buffers::{allocate, fill, for_each_point, load, size_of, sizes_of};

/// Where a point of a view lies in its source.
fn source_indices(b: &mut Builder, map: &IndexMap, point: &[Value]) -> Values {
    let mut indices = MixedList::from_elem(Mixed::Static(0), map.groups.len());
    for group in &map.groups {
        let own = point[group.view.clone()].first();
        let mut index = own.map_or(Mixed::Static(0), |&own| Mixed::Dynamic(own));
        if let Some(part) = group.part {
            let distance = b.mul(index, part.step);
            index = b.add(distance, part.offset);
        }
        indices[group.source.start] = index;
    }
    indices.into_iter().map(|index| index.to_value(b)).collect()
}

/// A new buffer of the type `ty`, with the elements that `map` chooses from `source`.
pub fn extract(b: &mut Builder, ty: Type, source: Value, map: &IndexMap) -> Value {
    let sizes = map.sizes.clone().unwrap_or_else(|| {
        map.groups.iter().map(|group| size_of(b, source, group.source.start)).collect()
    });
    let buffer = allocate(b, ty, &sizes);
    fill(b, buffer, |b, point| {
        let indices = source_indices(b, map, point);
        load(b, source, &indices)
    });
    buffer
}

/// Copies the buffer `part` to that slice of the buffer `whole`.
pub fn insert_slice(b: &mut Builder, slice: Slice, part: Value, whole: Value) {
    let map = ViewMap::Slice(slice).index_map().expect("a slice has a map of indices");
    let sizes = sizes_of(b, part);
    for_each_point(b, &sizes, |b, point| {
        let value = load(b, part, point);
        let indices = source_indices(b, &map, point);
        memref::Store::build(b, value, whole, &indices);
    });
}
