//! Moving a vector to or from memory. Each such op is a list of elements, each at some distance
//! from the op's indices.

use spirel_dialects::vector;
use spirel_ir::{OpRef, Result, Value};

use super::access::{Address, locate};
use crate::code::Slot;
use crate::env::Env;
use crate::translate::Translator;
use crate::view::{Numbers, Place, points, position};

pub(super) struct Transfer {
    address: Address,
    items: Vec<Item>,
    /// The dimensions in which an element that is out of bounds is skipped. `None` if elements are
    /// only checked against the extent of the memref as a whole, so that they may cross rows.
    padded: Option<Vec<usize>>,
    /// Whether the elements that the mask keeps are next to each other in memory.
    compressed: bool,
}

/// One element of the memref.
#[derive(Default)]
struct Item {
    /// What it adds to each index, and then to the offset.
    deltas: Numbers,
    distance: i64,
    dynamic_distance: Option<Slot>,
    mask: Option<Slot>,
}

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let reads = reads(op);
    let first = usize::from(matches!(op.kind(), vector::Store::KIND | vector::TransferWrite::KIND));
    // A write to a tensor has the updated tensor as its result.
    let base = t.writable(op, op.operand(first), op.results().next().filter(|_| !reads));
    let address = Address::new(t, base, t.all(op.operand_group(first + 1)))?;
    let last = |back: usize| op.operand(op.operands().len() - 1 - back);
    let value = if reads {
        op.result(0)
    } else if first == 1 {
        op.operand(0)
    } else {
        last(0)
    };
    if let Some(transfer) = vector::Transfer::of(op) {
        if reads {
            t.copy(t.slots(value), t.slots(vector::TransferRead(op).padding()).cycle());
        }
        permuted(t, address, &transfer).emit(t, op, value);
        return Ok(());
    }
    let mut transfer = Transfer::block(address, t.shape(value));
    if !matches!(op.kind(), vector::Load::KIND | vector::Store::KIND) {
        let outer = t.mask.map(|mask| super::reduce::both(t, mask, last(1)));
        transfer
            .items
            .iter_mut()
            .zip(outer.unwrap_or(t.slots(last(1))))
            .for_each(|(item, mask)| item.mask = Some(mask));
        if reads {
            t.copy(t.slots(value), t.slots(last(0)));
        }
    }
    transfer.compressed =
        matches!(op.kind(), vector::ExpandLoad::KIND | vector::CompressStore::KIND);
    if matches!(op.kind(), vector::Gather::KIND | vector::Scatter::KIND) {
        for (item, distance) in transfer.items.iter_mut().zip(t.slots(last(2))) {
            *item = Item { dynamic_distance: Some(distance), mask: item.mask, ..Item::default() };
        }
    }
    transfer.emit(t, op, value);
    Ok(())
}

fn reads(op: OpRef) -> bool {
    op.result_types().any(|ty| !ty.is_tensor(op.cx()))
}

fn permuted(t: &Translator, address: Address, transfer: &vector::Transfer) -> Transfer {
    let dims: Vec<_> =
        transfer.map.results.iter().map(|expr| Some(expr.as_dim(t.cx)? as usize)).collect();
    let shape = &transfer.vector_type.shape(t.cx).unwrap_or_default()[..dims.len()];
    let mask = transfer.mask.or(t.mask);
    let mask_dims = transfer.mask_dims(t.cx);
    let item = |point: Numbers| {
        let mut deltas = Numbers::from_elem(0, address.indices.len());
        dims.iter()
            .zip(&point)
            .filter_map(|(dim, at)| dim.zip(Some(at)))
            .for_each(|(dim, &at)| deltas[dim] = at);
        let mask = mask.map(|mask| {
            t.slot(mask) + position(t.shape(mask), mask_dims.iter().map(|&dim| point[dim]))
        });
        Item { deltas, mask, ..Item::default() }
    };
    let items = points(shape).map(item).collect();
    let padded = dims
        .iter()
        .zip(&transfer.in_bounds)
        .filter_map(|(dim, in_bounds)| dim.filter(|_| !in_bounds));
    Transfer { address, items, padded: Some(padded.collect()), compressed: false }
}

impl Transfer {
    /// A vector of `shape` along the last dimensions of the memref.
    pub fn block(address: Address, shape: &[i64]) -> Self {
        let rank = address.indices.len();
        let count = shape.iter().product::<i64>();
        let item = |point: Numbers| match rank.checked_sub(point.len()) {
            Some(outer) => Item {
                deltas: std::iter::repeat_n(0, outer).chain(point).collect(),
                ..Item::default()
            },
            None => Item { distance: position(shape, point) as i64, ..Item::default() },
        };
        match address.element.lanes as i64 {
            1 => Self {
                items: points(shape).map(item).collect(),
                address,
                padded: None,
                compressed: false,
            },
            lanes => Self::at_distances(address, 0..count / lanes),
        }
    }

    /// The elements whose offsets are these `distances` after that of `address`.
    pub fn at_distances(address: Address, distances: impl Iterator<Item = i64>) -> Self {
        let items = distances.map(|distance| Item { distance, ..Item::default() }).collect();
        Self { address, items, padded: None, compressed: false }
    }

    /// Reads into `value` if `op` reads, and else writes it.
    pub fn emit(self, t: &mut Translator, op: OpRef, value: Value) {
        let reads = reads(op);
        let slots = t.slots(value);
        let element = self.address.element;
        t.act(move |env| {
            let mut kept = 0;
            for (item, start) in self.items.iter().zip(slots.clone().step_by(element.lanes)) {
                if item.mask.is_some_and(|mask| env.slots[mask] == 0) {
                    continue;
                }
                let found =
                    self.locate(env, if self.compressed { &self.items[kept] } else { item })?;
                kept += 1;
                let Some(place) = found else { continue };
                for (lane, slot) in (start..slots.end).take(element.lanes).enumerate() {
                    let place = place.lane(element.number, lane);
                    if reads {
                        env.slots[slot] = env.read(place, element.number)?
                    } else {
                        env.write(place, element.number, env.slots[slot])?
                    }
                }
            }
            Ok(())
        });
    }

    /// `None` for an element in the padding.
    fn locate(&self, env: &Env, item: &Item) -> Result<Option<Place>> {
        let view = env.view(self.address.memref);
        let element = self.address.element;
        let index = |dim: usize| {
            env.slots[self.address.indices[dim]]
                .saturating_add(item.deltas.get(dim).map_or(0, |&delta| delta))
        };
        let indices = (0..self.address.indices.len()).map(index);
        if let Some(padded) = &self.padded {
            let is_inside = padded.iter().all(|&dim| (0..view.sizes()[dim]).contains(&index(dim)));
            return is_inside.then(|| locate(env, view, element, indices)).transpose();
        }
        let distance = item.dynamic_distance.map_or(item.distance, |slot| env.slots[slot]);
        let offset = view.offset_of(indices.clone()).saturating_add(distance);
        if (view.offset()..view.end()).contains(&offset) {
            return Ok(Some(Place::new(view, element, offset)));
        }
        let mut indices: Vec<_> = indices.collect();
        let sizes = view.sizes();
        if let Some(last) = indices.last_mut() {
            *last = last.saturating_add(distance);
        }
        Err(super::access::out_of_bounds(env, &indices, sizes))
    }
}
