//! Building the allocations, loops and copies that stand for tensors.

use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, memref, scf};
use spirel_ir::{Builder, DYNAMIC, Type, Value};

pub fn size_of(b: &mut Builder, buffer: Value, dim: usize) -> Mixed {
    match b.ty(buffer).shape(b.cx).map_or(DYNAMIC, |shape| shape[dim]) {
        DYNAMIC => {
            let dim = b.index(dim as i64);
            Mixed::Dynamic(memref::Dim::build(b, Type::INDEX, buffer, dim))
        }
        size => Mixed::Static(size),
    }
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

pub fn load(b: &mut Builder, buffer: Value, indices: &[Value]) -> Value {
    let element = b.ty(buffer).element(b.cx).expect("a buffer has elements");
    memref::Load::build(b, element, buffer, indices)
}

/// Has `body` build what happens at each point of a box, in an `scf.parallel` unless that has no
/// dimension.
pub fn for_each_point(b: &mut Builder, sizes: &[Mixed], body: impl FnOnce(&mut Builder, &[Value])) {
    if sizes.is_empty() {
        return body(b, &[]);
    }
    let upper: Values = sizes.iter().map(|size| size.to_value(b)).collect();
    let count = sizes.len();
    let [lower, step] = [0, 1].map(|number| Values::from_elem(b.index(number), count));
    let op = scf::Parallel::build(b, &[], &lower, &upper, &step, &[]);
    b.fill_region(op, 0, &vec![Type::INDEX; count], |b, point| {
        body(b, point);
        scf::Reduce::build(b, &[]);
    });
}

/// Sets each element of `buffer` to what `element` builds from its indices.
pub fn fill(b: &mut Builder, buffer: Value, element: impl FnOnce(&mut Builder, &[Value]) -> Value) {
    let sizes = sizes_of(b, buffer);
    for_each_point(b, &sizes, |b, point| {
        let value = element(b, point);
        memref::Store::build(b, value, buffer, point);
    });
}
