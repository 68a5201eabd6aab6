//! Building the allocations, loops and copies that stand for tensors.

use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, bufferization, memref, scf};
use spirel_ir::interfaces::Slice;
use spirel_ir::types::TypeList;
use spirel_ir::{Builder, DYNAMIC, Op, Type, Value};

pub fn size_of(b: &mut Builder, buffer: Value, dim: usize) -> Mixed {
    memref::known_size(b, buffer, dim).unwrap_or_else(|| {
        let dim = b.index(dim as i64);
        Mixed::Dynamic(memref::Dim::build(b, Type::INDEX, buffer, dim))
    })
}

pub fn sizes_of(b: &mut Builder, buffer: Value) -> MixedList {
    (0..b.ty(buffer).rank(b.cx).unwrap_or(0)).map(|dim| size_of(b, buffer, dim)).collect()
}

/// A new memref of the type `ty`, which takes what that leaves open from `sizes`.
pub fn allocate(b: &mut Builder, ty: Type, sizes: &[Mixed]) -> Value {
    let open = ty
        .shape(b.cx)
        .unwrap_or_default()
        .iter()
        .zip(sizes)
        .filter(|(fixed, _)| **fixed == DYNAMIC);
    let open: Values = open.map(|(_, size)| size.to_value(b)).collect();
    memref::Alloc::build(b, ty, &open, &[])
}

/// A tensor of the type `ty` for an op that takes no buffer.
pub fn tensor_of(b: &mut Builder, ty: Type, buffer: Value) -> Value {
    let tensor = bufferization::ToTensor::build(b, ty, buffer);
    b.set(tensor, bufferization::ToTensor::PROPS.restrict, true);
    tensor
}

/// The buffer of a tensor that comes from such an op.
pub fn buffer_of(b: &mut Builder, tensor: Value, is_read_only: bool) -> Value {
    let ty = crate::bufferize::buffer_type(b.cx, b.ty(tensor));
    let buffer = bufferization::ToBuffer::build(b, ty, tensor);
    b.set(buffer, bufferization::ToBuffer::PROPS.read_only, is_read_only);
    buffer
}

pub fn load(b: &mut Builder, buffer: Value, indices: &[Value]) -> Value {
    let element = b.ty(buffer).element(b.cx).expect("a buffer has elements");
    memref::Load::build(b, element, buffer, indices)
}

/// Has `body` build what happens at each point of a box, in an `scf.parallel` unless that has no
/// dimension.
pub fn for_each_point(b: &mut Builder, sizes: &[Mixed], body: impl FnOnce(&mut Builder, &[Value])) {
    if sizes.is_empty() {
        body(b, &[]);
    } else {
        parallel_loop(b, sizes, body);
    }
}

/// An `scf.parallel` from 0 to `lengths` by steps of 1.
pub fn parallel_loop(
    b: &mut Builder,
    lengths: &[Mixed],
    body: impl FnOnce(&mut Builder, &[Value]),
) -> Op {
    let upper: Values = lengths.iter().map(|length| length.to_value(b)).collect();
    let count = lengths.len();
    let [lower, step] = [0, 1].map(|number| Values::from_elem(b.index(number), count));
    let op = scf::Parallel::build(b, &[], &lower, &upper, &step, &[]);
    b.fill_region(op, 0, &TypeList::from_elem(Type::INDEX, count), |b, point| {
        body(b, point);
        scf::Reduce::build(b, &[]);
    });
    op
}

/// Sets each element of `buffer` to what `element` builds from its indices.
pub fn fill(b: &mut Builder, buffer: Value, element: impl FnOnce(&mut Builder, &[Value]) -> Value) {
    let sizes = sizes_of(b, buffer);
    for_each_point(b, &sizes, |b, point| {
        let value = element(b, point);
        memref::Store::build(b, value, buffer, point);
    });
}

/// Copies all of `source` to `target`, which has the same sizes.
pub fn copy(b: &mut Builder, source: Value, target: Value) {
    let sizes = sizes_of(b, source);
    for_each_point(b, &sizes, |b, point| {
        let value = load(b, source, point);
        memref::Store::build(b, value, target, point);
    });
}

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
