//! Reading and writing the elements of a memref, each index checked against its size.

use spirel_dialects::memref;
use spirel_ir::{Diagnostic, Result, Value};

use super::scalar::Binary;
use crate::code::{Slot, Slots, Step};
use crate::env::Env;
use crate::translate::Translator;
use crate::view::Place;
use crate::{Descriptor, Element, Side, View};

/// An element of a memref, by the slots that hold the memref and the indices.
#[derive(Clone)]
pub(super) struct Address {
    pub memref: Slot,
    pub indices: Vec<Slot>,
    pub element: Element,
}

impl Address {
    pub fn new(t: &Translator, memref: Value, indices: Vec<Slot>) -> Result<Self> {
        Ok(Self { memref: t.slot(memref), indices, element: t.element(memref)? })
    }

    #[inline]
    fn locate(&self, env: &Env) -> Result<Place> {
        let indices = self.indices.iter().map(|&slot| env.slots[slot]);
        locate(env, env.view(self.memref), self.element, indices)
    }
}

#[inline]
pub(crate) fn locate(
    env: &Env,
    view: View,
    element: Element,
    indices: impl Iterator<Item = i64> + Clone,
) -> Result<Place> {
    if indices.clone().zip(view.sizes()).all(|(index, &size)| (0..size).contains(&index)) {
        return Ok(Place::new(view, element, view.offset_of(indices)));
    }
    Err(out_of_bounds(env, &indices.collect::<Vec<_>>(), view.sizes()))
}

pub(super) fn out_of_bounds(env: &Env, indices: &[i64], sizes: &[i64]) -> Diagnostic {
    env.fault(format!("out-of-bounds access: the index {indices:?} is outside the shape {sizes:?}"))
}

pub(super) fn load(t: &mut Translator, address: Address, result: Slots) {
    t.act(move |env| {
        let place = address.locate(env)?;
        let number = address.element.number;
        for (lane, slot) in result.clone().enumerate() {
            env.slots[slot] = env.read(place.lane(number, lane), number)?;
        }
        Ok(())
    });
}

pub(super) fn store(t: &mut Translator, address: Address, value: Slots) {
    t.act(move |env| {
        let place = address.locate(env)?;
        let number = address.element.number;
        value.clone().enumerate().try_for_each(|(lane, slot)| {
            env.write(place.lane(number, lane), number, env.slots[slot])
        })
    });
}

pub(super) fn atomic<'a>(t: &mut Translator<'a, '_>, op: memref::AtomicRMW<'a>) -> Result {
    let address = Address::new(t, op.memref(), t.all(op.indices()))?;
    let old = t.slot(op.0.result(0));
    let value = t.slot(op.value());
    let number = address.element.number;
    let combine = op.kind().combiner().and_then(|combiner| Binary::of(combiner.kind));
    update(t, address, old, |t| {
        let new = t.fresh(1).start;
        t.compute(move |slots| {
            slots[new] = combine
                .map_or(slots[value], |combine| combine.apply(number, slots[old], slots[value]))
        });
        Ok(new)
    })
}

pub(super) fn generic_atomic<'a>(
    t: &mut Translator<'a, '_>,
    op: memref::GenericAtomicRMW<'a>,
) -> Result {
    let address = Address::new(t, op.memref(), t.all(op.indices()))?;
    let old = t.slot(op.0.result(0));
    let region = op.0.region(0);
    update(t, address, old, |t| {
        t.copy(t.all(region.arguments()), [old]);
        t.inline(region).map(|terminator| t.slot(terminator.operand(0)))
    })
}

/// Reads into `old`, and writes what `new` works out. No other thread runs in between.
fn update<'a, 't>(
    t: &mut Translator<'a, 't>,
    address: Address,
    old: Slot,
    new: impl FnOnce(&mut Translator<'a, 't>) -> Result<Slot>,
) -> Result {
    let source = address.clone();
    let number = address.element.number;
    t.act(move |env| {
        env.slots[old] = env.read_atomically(source.locate(env)?, number)?;
        Ok(())
    });
    let new = new(t)?;
    t.act(move |env| env.poke(address.locate(env)?, number, env.slots[new]).map(drop));
    Ok(())
}

pub(super) fn copy(t: &mut Translator, target: Value, source: Value) -> Result {
    let element = t.element(target)?;
    let target = t.slots(target);
    let source = t.slots(source);
    let step = Step::Copy { target: target.clone(), source: source.clone(), element };
    let is_left_over = t.fresh(1).start;
    let side = t.side;
    t.act(move |env| {
        // The host leaves a copy to whoever runs it, unless the copy has to be checked for races.
        let leaves = side == Side::Host && !env.is_watched();
        env.slots[is_left_over] = leaves.into();
        if leaves {
            return Ok(());
        }
        let target = env.slots[target.clone()].to_vec();
        let source = env.slots[source.clone()].to_vec();
        let target = View(&target);
        let source = View(&source);
        target.check_same_shape(source).map_err(|message| env.fault(message))?;
        env.copy(target, source, element)
    });
    t.when(is_left_over, |t| t.push(step));
    Ok(())
}

pub(super) fn fill(t: &mut Translator, target: Value, value: Value) -> Result {
    let element = t.element(target)?;
    let target = t.slots(target);
    let value = t.slots(value);
    t.act(move |env| {
        let target = env.slots[target.clone()].to_vec();
        let mut writes = View(&target).places(element).zip(value.clone().cycle());
        writes.try_for_each(|(place, slot)| env.write(place, element.number, env.slots[slot]))
    });
    Ok(())
}

/// The same place in a memref of vectors, as if it were a flat memref of their numbers.
pub(super) fn by_number(t: &mut Translator, address: Address) -> Address {
    let flat = t.fresh(View::HEADER + 2);
    let index = t.fresh(1).start;
    let result = Address {
        memref: flat.start,
        indices: vec![index],
        element: Element { lanes: 1, ..address.element },
    };
    t.compute(move |slots| {
        let view = View(&slots[address.memref..]);
        let offsets = [view.offset_of(address.indices.iter().map(|&slot| slots[slot])), view.end()];
        let [start, end] =
            offsets.map(|offset| offset.saturating_mul(address.element.lanes as i64));
        let descriptor =
            Descriptor { base: view.base(), ..Descriptor::packed(view.buffer(), &[end]) };
        slots[flat.clone()].copy_from_slice(&descriptor.slots());
        slots[index] = start;
    });
    result
}
