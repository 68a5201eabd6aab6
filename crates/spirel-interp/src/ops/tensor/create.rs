//! Tensors in buffers of their own.

use spirel_dialects::{Mixed, tensor};
use spirel_ir::{Attr, DYNAMIC, OpRef, Result, Value};

use crate::array::{Array, ArraySlot};
use crate::code::{Slot, Slots};
use crate::env::Env;
use crate::memory::Reach;
use crate::ops::access::{self, Address};
use crate::translate::{Count, Translator};
use crate::view::{Numbers, points};
use crate::{Descriptor, Element, View};

/// A result that gets a new buffer.
pub(super) struct NewTensor<'a> {
    slots: Slots,
    element: Element,
    /// What its type says, if that has a rank.
    shape: Option<&'a [i64]>,
}

impl<'a> NewTensor<'a> {
    pub fn of(t: &Translator<'a, '_>, result: Value) -> Result<Self> {
        let shape = t.ty(result).shape(t.cx);
        Ok(Self { slots: t.slots(result), element: t.element(result)?, shape })
    }

    /// Gives it a buffer, whose contents are undefined.
    pub fn allocate(&self, env: &mut Env, sizes: &[i64]) -> Result<Array> {
        if sizes.iter().any(|&size| size < 0) {
            return Err(env.fault(format!("a tensor cannot have the shape {sizes:?}")));
        }
        check_shape(env, sizes, self.shape)?;
        let count = sizes.iter().fold(1, |count: i64, &size| count.saturating_mul(size));
        let buffer = env.allocate(self.element, count, Reach::Private)?;
        env.set_tensor(self.slots.clone(), &Descriptor::packed(buffer, sizes))?;
        Ok(ArraySlot { slot: self.slots.start, element: self.element }.get(env))
    }
}

/// Fails if `sizes` are not those of a type's `shape`.
pub(super) fn check_shape(env: &Env, sizes: &[i64], shape: Option<&[i64]>) -> Result {
    let Some(shape) = shape else { return Ok(()) };
    let agree = |(&stated, &size): (&i64, &i64)| stated == DYNAMIC || stated == size;
    if shape.len() == sizes.len() && shape.iter().zip(sizes).all(agree) {
        return Ok(());
    }
    let show = |&size: &i64| if size == DYNAMIC { "?".to_owned() } else { size.to_string() };
    let stated = shape.iter().map(show).collect::<Vec<_>>().join(", ");
    Err(env.fault(format!(
        "mismatched shapes: the result has {sizes:?}, but its type says [{stated}]"
    )))
}

/// A tensor whose contents are undefined.
pub(in crate::ops) fn empty(t: &mut Translator, result: Value, dynamic_sizes: &[Value]) -> Result {
    let sizes = t.mixed(&Mixed::list(t.shape(result), dynamic_sizes));
    of_sizes(t, result, sizes)
}

/// The same, from all of its sizes.
pub(in crate::ops) fn of_sizes(t: &mut Translator, result: Value, sizes: Vec<Slot>) -> Result {
    let result = NewTensor::of(t, result)?;
    t.act(move |env| result.allocate(env, &env.values(&sizes)).map(drop));
    Ok(())
}

/// A tensor of what the memref `source` holds.
pub(in crate::ops) fn copy_of(t: &mut Translator, source: ArraySlot, result: Value) -> Result {
    let result = NewTensor::of(t, result)?;
    t.act(move |env| {
        let source = source.get(env);
        result.allocate(env, source.sizes())?.copy_from(env, &source)
    });
    Ok(())
}

/// The program keeps a reference to each constant, so none is updated in place.
pub(in crate::ops) fn constant(
    t: &mut Translator,
    op: OpRef,
    result: Value,
    value: Attr,
) -> Result {
    let shape = value.ty(t.cx).and_then(|ty| ty.shape(t.cx));
    let shape = shape.ok_or_else(|| op.error("has a value that the interpreter cannot read"))?;
    let buffer = match t.program.constants.get(&value) {
        Some(&buffer) => buffer,
        None => {
            let element = t.element(result)?;
            let contents = crate::global::contents_of(op, value, shape, element)?;
            let buffer = t.memory.insert(element, contents, true);
            t.memory.get(buffer).expect("it was just inserted").reach = Reach::Private;
            t.program.constants.insert(value, buffer);
            buffer
        }
    };
    let result = t.slots(result);
    let descriptor = Descriptor::packed(buffer, shape);
    t.act(move |env| {
        env.memory.retain(buffer);
        env.set_tensor(result.clone(), &descriptor)
    });
    Ok(())
}

pub(super) fn from_elements<'a>(
    t: &mut Translator<'a, '_>,
    op: tensor::FromElements<'a>,
) -> Result {
    let shape = t.shape(op.result());
    let result = NewTensor::of(t, op.result())?;
    let numbers = t.all(op.elements());
    t.act(move |env| {
        let result = result.allocate(env, shape)?;
        let mut elements = points(shape).zip(numbers.chunks(result.element.lanes));
        elements.try_for_each(|(index, slots)| result.write(env, &index, &env.values(slots)))
    });
    Ok(())
}

/// The loops over all of `tensor`, which count in `indices`.
fn loops_over(t: &mut Translator, tensor: Slot, indices: &[Slot]) -> Vec<Count> {
    let lower = t.constant(0);
    let step = t.constant(1);
    let sizes = tensor + View::HEADER..;
    let count = |(&variable, upper)| Count { variable, lower, upper, step, unsigned: None };
    indices.iter().zip(sizes).map(count).collect()
}

/// Runs the region of `op`, and stores what it yields at the indices that it takes.
fn store_yielded<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let region = op.region(0);
    let yielded = tensor::Yield(t.inline(region)?).value();
    let address = Address::new(t, op.result(0), t.all(region.arguments()))?;
    access::store(t, address, t.slots(yielded));
    Ok(())
}

pub(super) fn generate<'a>(t: &mut Translator<'a, '_>, op: tensor::Generate<'a>) -> Result {
    empty(t, op.result(), op.dynamic_extents())?;
    let indices = t.all(op.contents().arguments());
    let loops = loops_over(t, t.slot(op.result()), &indices);
    t.loops(&loops, |t| store_yielded(t, op.0))
}

pub(super) fn pad<'a>(t: &mut Translator<'a, '_>, op: tensor::Pad<'a>) -> Result {
    let [low, high] = op.borders().map(|widths| t.mixed(&widths));
    let source = t.array(op.source())?;
    let result = NewTensor::of(t, op.result())?;
    let before = low.clone();
    t.act(move |env| {
        let source = source.get(env);
        let before = env.values(&before);
        let after = env.values(&high);
        if let Some(width) = before.iter().chain(&after).find(|&&width| width < 0) {
            return Err(env.fault(format!("a border cannot have a width of {width}")));
        }
        let padded = |(dim, size): (usize, &i64)| {
            size.saturating_add(before[dim]).saturating_add(after[dim])
        };
        let sizes: Numbers = source.sizes().iter().enumerate().map(padded).collect();
        result.allocate(env, &sizes)?.window(env, &before, source.sizes())?.copy_from(env, &source)
    });

    let indices = t.all(op.contents().arguments());
    let loops = loops_over(t, t.slot(op.result()), &indices);
    t.loops(&loops, |t| {
        let is_border = t.fresh(1).start;
        t.compute(move |slots| {
            let sizes = View(&slots[source.slot..]).sizes();
            let is_inside =
                |dim: usize| (0..sizes[dim]).contains(&(slots[indices[dim]] - slots[low[dim]]));
            slots[is_border] = (!(0..sizes.len()).all(is_inside)).into();
        });
        t.when(is_border, |t| store_yielded(t, op.0))
    })
}

pub(super) fn concat<'a>(t: &mut Translator<'a, '_>, op: tensor::Concat<'a>) -> Result {
    let dim = op.dim() as usize;
    let inputs = t.arrays(op.inputs())?;
    let result = NewTensor::of(t, op.result())?;
    t.act(move |env| {
        let inputs: Vec<_> = inputs.iter().map(|input| input.get(env)).collect();
        let mut sizes = Numbers::from(inputs[0].sizes());
        sizes[dim] = inputs.iter().map(|input| input.sizes()[dim]).fold(0, i64::saturating_add);
        let result = result.allocate(env, &sizes)?;
        let mut offsets = Numbers::from_elem(0, sizes.len());
        for input in &inputs {
            sizes[dim] = input.sizes()[dim];
            input.expect_sizes(env, "an input", &sizes)?;
            result.window(env, &offsets, &sizes)?.copy_from(env, input)?;
            offsets[dim] += sizes[dim];
        }
        Ok(())
    });
    Ok(())
}

/// An op on tensors that treats each element alike. `on_scalars` emits the op for one element,
/// while its operands and results have the slots of scalars.
pub(in crate::ops) fn elementwise<'a, 't>(
    t: &mut Translator<'a, 't>,
    op: OpRef<'a>,
    on_scalars: impl FnOnce(&mut Translator<'a, 't>) -> Result,
) -> Result {
    let mut inputs: Vec<_> =
        op.operands().iter().copied().filter(|&value| t.is_tensor(value)).collect();
    inputs.sort_unstable_by_key(|input| input.index());
    inputs.dedup();
    let arrays = t.arrays(&inputs)?;
    let results: Vec<_> =
        op.results().map(|result| NewTensor::of(t, result)).collect::<Result<_>>()?;
    t.act(move |env| {
        let first = arrays[0].get(env);
        for input in &arrays[1..] {
            input.get(env).expect_sizes(env, "an operand", first.sizes())?;
        }
        results.iter().try_for_each(|result| result.allocate(env, first.sizes()).map(drop))
    });

    let position = t.fresh(1).start;
    let tensors: Vec<_> = inputs.iter().copied().chain(op.results()).collect();
    let addresses: Vec<_> =
        tensors.iter().map(|&tensor| flattened(t, tensor, position)).collect::<Result<_>>()?;
    let loops = loops_over(t, addresses[0].memref, &[position]);
    let mut own_slots = Vec::new();
    for (&tensor, address) in tensors.iter().zip(&addresses) {
        let scalar = t.fresh(address.element.lanes);
        own_slots.push(t.rebind(tensor, scalar));
    }
    let (reads, writes) = addresses.split_at(inputs.len());
    t.loops(&loops, |t| {
        for (&input, address) in inputs.iter().zip(reads) {
            access::load(t, address.clone(), t.slots(input));
        }
        on_scalars(t)?;
        for (result, address) in op.results().zip(writes) {
            access::store(t, address.clone(), t.slots(result));
        }
        Ok(())
    })?;
    for (tensor, slots) in tensors.into_iter().zip(own_slots) {
        t.rebind(tensor, slots);
    }
    Ok(())
}

/// The element of `tensor` that is at `position` in row-major order.
fn flattened(t: &mut Translator, tensor: Value, position: Slot) -> Result<Address> {
    let whole = t.slot(tensor);
    let flat = t.fresh(View::HEADER + 2);
    let address =
        Address { memref: flat.start, indices: vec![position], element: t.element(tensor)? };
    t.compute(move |slots| {
        let view = View(&slots[whole..]);
        let descriptor = Descriptor::packed(view.buffer(), &[view.count()]);
        slots[flat.clone()].copy_from_slice(&descriptor.slots());
    });
    Ok(address)
}
