//! Where tensors meet buffers: the `bufferization` dialect, and the globals of `ml_program`.
//!
//! No tensor shares a buffer with a memref, so each of these ops copies.

use spirel_dialects::{bufferization, ml_program};
use spirel_ir::{OpRef, Result, Value};

use super::{access, storage, tensor};
use crate::array::ArraySlot;
use crate::memory::Reach;
use crate::translate::{Translator, unsupported};
use crate::{Descriptor, InitialValue, View};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.kind() {
        bufferization::AllocTensor::KIND => {
            let alloc = bufferization::AllocTensor(op);
            match alloc.copy() {
                Some(copy) => t.assign(t.results(op), &[copy], &[]),
                None => tensor::empty(t, alloc.result(), alloc.dynamic_sizes())?,
            }
        }
        // A tensor is freed after its last use, which this is.
        bufferization::DeallocTensor::KIND => {}
        bufferization::ToTensor::KIND => to_tensor(t, bufferization::ToTensor(op))?,
        bufferization::ToBuffer::KIND | bufferization::CloneOp::KIND => {
            new_buffer(t, op, op.result(0), op.operand(0))?
        }
        bufferization::MaterializeInDestination::KIND => {
            let source = bufferization::MaterializeInDestination(op).source();
            let target = t.destinations(op)[0];
            let arrays = [t.array(target)?, t.array(source)?];
            t.act(move |env| {
                let [target, source] = arrays.map(|array| array.get(env));
                target.copy_from(env, &source)
            });
        }
        bufferization::Dealloc::KIND => dealloc(t, bufferization::Dealloc(op)),
        ml_program::GlobalLoad::KIND | ml_program::GlobalLoadConst::KIND => load_global(t, op)?,
        ml_program::GlobalStore::KIND => store_global(t, ml_program::GlobalStore(op))?,
        _ => return Err(unsupported(op)),
    }
    Ok(())
}

fn to_tensor(t: &mut Translator, op: bufferization::ToTensor) -> Result {
    tensor::copy_of(t, t.array(op.buffer())?, op.result())?;
    if op.writable() {
        // Updates of the tensor may or may not reach the buffer, so what that holds is undefined.
        let buffer = t.array(op.buffer())?;
        t.act(move |env| {
            let Some(fill) = env.memory.variation.fill else { return Ok(()) };
            let numbers = std::iter::repeat(buffer.element.number.read(&[fill; 8]));
            let filled =
                env.memory.scatter(View(&env.slots[buffer.slot..]), buffer.element, numbers);
            filled.map_err(|message| env.fault(message))
        });
    }
    Ok(())
}

/// A memref with the contents of the tensor or memref `source`.
fn new_buffer(t: &mut Translator, op: OpRef, result: Value, source: Value) -> Result {
    let is_ranked = t.ty(result).as_memref(t.cx).is_some();
    let layout = is_ranked.then(|| storage::layout(t, op, result)).transpose()?;
    let source = t.array(source)?;
    let result = t.slots(result);
    t.act(move |env| {
        let source = source.get(env);
        let mut descriptor = match &layout {
            Some(layout) => Descriptor::with_layout(source.sizes(), layout),
            None => Descriptor::packed(source.view().buffer(), source.sizes()),
        };
        let count = View(&descriptor.slots()).end();
        descriptor.buffer = env.allocate(source.element, count, Reach::Global)?;
        env.set_descriptor(result.clone(), &descriptor)?;
        env.copy(View(&descriptor.slots()), source.view(), source.element)
    });
    Ok(())
}

fn dealloc(t: &mut Translator, op: bufferization::Dealloc) {
    let first_slots = |values: &[Value]| values.iter().map(|&value| t.slot(value)).collect();
    let [memrefs, conditions, retained]: [Vec<_>; 3] =
        [op.memrefs(), op.conditions(), op.retained()].map(first_slots);
    let results = t.results(op.0);
    t.act(move |env| {
        let chosen =
            memrefs.iter().zip(&conditions).filter(|&(_, &condition)| env.slots[condition] != 0);
        let mut doomed: Vec<_> = chosen.map(|(&memref, _)| env.view(memref).buffer()).collect();
        doomed.sort_unstable_by_key(|buffer| buffer.0);
        doomed.dedup();
        let kept: Vec<_> = retained.iter().map(|&memref| env.view(memref).buffer()).collect();
        for (&result, buffer) in results.iter().zip(&kept) {
            env.slots[result] = -i64::from(doomed.contains(buffer));
        }
        doomed.retain(|buffer| !kept.contains(buffer));
        let freed = doomed.into_iter().try_for_each(|buffer| env.memory.free(buffer));
        freed.map_err(|message| env.fault(message))
    });
}

fn find_global<'a>(
    t: &mut Translator<'a, '_>,
    op: OpRef,
    path: &[spirel_ir::Attr],
) -> Result<ml_program::Global<'a>> {
    t.program.lookup(t.function, path).and_then(OpRef::cast).ok_or_else(|| unsupported(op))
}

/// The buffer of a global that is mutable or no tensor, as a memref in the frame.
fn state_of(t: &mut Translator, global: ml_program::Global) -> Result<ArraySlot> {
    let (shape, element) = InitialValue::state_type(global)?;
    let buffer = storage::global_buffer(t, global.0, || InitialValue::of_state(global))?;
    let descriptor = Descriptor::packed(buffer, shape).slots();
    let slot = t.fresh(descriptor.len()).start;
    t.set(slot, descriptor.to_vec());
    Ok(ArraySlot { slot, element })
}

fn load_global<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    // Both loads have the same property.
    let global = find_global(t, op, ml_program::GlobalLoad(op).global())?;
    let result = op.result(0);
    if let Some(value) = global.value().filter(|_| !global.is_mutable() && t.is_tensor(result)) {
        return tensor::constant(t, global.0, result, value);
    }
    let state = state_of(t, global)?;
    if t.is_tensor(result) {
        return tensor::copy_of(t, state, result);
    }
    access::load(t, scalar_in(state), t.slots(result));
    Ok(())
}

fn store_global<'a>(t: &mut Translator<'a, '_>, op: ml_program::GlobalStore<'a>) -> Result {
    let global = find_global(t, op.0, op.global())?;
    let state = state_of(t, global)?;
    if t.is_tensor(op.value()) {
        let value = t.array(op.value())?;
        t.act(move |env| state.get(env).copy_from(env, &value.get(env)));
    } else {
        access::store(t, scalar_in(state), t.slots(op.value()));
    }
    Ok(())
}

fn scalar_in(state: ArraySlot) -> access::Address {
    access::Address { memref: state.slot, indices: Vec::new(), element: state.element }
}
