//! A loop that has more buffers than the device binds gets some of its inputs copied into one.

use rustc_hash::FxHashMap;
use spirel_dialects::{Emit, Mixed, ToValue, Values, memref};
use spirel_ir::{Attr, Builder, DYNAMIC, Op, Position, Type};

use super::{Buffer, flat_index};
use crate::buffers::{allocate, load, parallel_loop};
use crate::device::Device;
use crate::marks;
use crate::nest::{captures, ops_of};

/// Returns the loops that do the copying.
pub(super) fn pack_inputs(b: &mut Builder, nest: Op, most: usize, device: &Device) -> Vec<Op> {
    let cx = b.cx;
    let buffers = captures(b.op(nest)).into_iter().filter(|&value| b.ty(value).is_memref(cx));
    let mut excess = buffers.count().saturating_sub(most);
    if excess == 0 {
        return Vec::new();
    }
    let effects = ops_of(b.op(nest)).into_iter().map(|op| b.op(op)).filter(|op| op.may_write());
    let written: Values =
        effects.flat_map(|op| op.effects()).map(|it| b.alias_root(it.buffer)).collect();
    let mut inputs = Buffer::all_of(b, nest);
    inputs.retain(|input| !written.contains(&b.alias_root(input.memref)));
    // The smallest are the cheapest to copy.
    inputs.sort_by_key(|input| input.bytes_from(0).unwrap_or(i64::MAX));

    let mut groups: Vec<(Vec<Buffer>, i64)> = Vec::new();
    let mut open_group = FxHashMap::<Type, usize>::default();
    for input in inputs {
        let bytes = input.bytes_from(0).unwrap_or(0);
        let has_room =
            |&&group: &&usize| groups[group].1.saturating_add(bytes) <= device.binding_bytes;
        if let Some(&group) = open_group.get(&input.element).filter(has_room) {
            groups[group].0.push(input);
            groups[group].1 += bytes;
            excess -= 1;
        } else {
            open_group.insert(input.element, groups.len());
            groups.push((vec![input], bytes));
        }
        if excess == 0 {
            break;
        }
    }
    let groups = groups.into_iter().filter(|(members, _)| members.len() > 1);
    groups.flat_map(|(members, _)| pack(b, nest, &members)).collect()
}

fn pack(b: &mut Builder, nest: Op, members: &[Buffer]) -> Vec<Op> {
    b.go_before(nest);
    let mut places = Vec::with_capacity(members.len());
    let mut end = Mixed::Static(0);
    for member in members {
        let sizes = member.sizes(b);
        let count = sizes.iter().fold(Mixed::Static(1), |count, &size| b.mul(count, size));
        places.push((end, sizes));
        end = b.add(end, count);
    }
    let ty =
        b.cx.memref_type(&[end.as_static().unwrap_or(DYNAMIC)], members[0].element, None, None);
    let packed = allocate(b, ty, &[end]);
    b.at(Position::after(b.op(nest)), |b| memref::Dealloc::build(b, packed));

    let mut copies = Vec::with_capacity(members.len());
    for (member, (start, sizes)) in members.iter().zip(places) {
        let position = |b: &mut Builder, indices: &[_]| {
            let inside = flat_index(b, &sizes, indices);
            b.add(inside, start).to_value(b)
        };
        b.go_before(nest);
        let lengths = if sizes.is_empty() { &[Mixed::Static(1)] } else { &sizes[..] };
        let copy = parallel_loop(b, lengths, |b, point| {
            let point = &point[..sizes.len()];
            let value = load(b, member.memref, point);
            let position = position(b, point);
            memref::Store::build(b, value, packed, &[position]);
        });
        b.set_attr(copy, marks::LAUNCH, Some(Attr::UNIT));
        copies.push(copy);

        for &op in &member.accesses {
            b.go_before(op);
            let access = b.op(op).as_access().expect("it is an access");
            let def = access.def;
            let indices = Values::from_slice(access.indices());
            let position = position(b, &indices);
            def.redirect(b, op, packed, &[position]);
        }
    }
    copies
}
