//! A quick way through sums of products of `f32` tensors, where models spend nearly all their time.
//! It gives the very bits that running the body would.

use std::sync::Arc;

use spirel_dialects::arith;
use spirel_ir::interfaces::Structured;
use spirel_ir::{Result, Type, Value};

use super::nest::{Nest, Operand};
use crate::env::Env;
use crate::translate::Translator;
use crate::view::Numbers;

const BYTES: i64 = size_of::<f32>() as i64;

/// If `op` is such a sum, emits a step that does all iterations of `nest`, which has started.
pub(super) fn shortcut<'a>(t: &mut Translator<'a, '_>, op: &Structured<'a>, nest: &Arc<Nest<'a>>) {
    let are_tensors = op.op.operands().iter().all(|&operand| t.is_tensor(operand));
    if !are_tensors
        || !nest.operands.iter().all(Operand::is_linear)
        || is_sum_of_products(op).is_none()
    {
        return;
    }
    let output: Option<Vec<_>> =
        op.maps[2].results.iter().map(|index| index.as_dim(t.cx)).collect();
    let Some(output_loops) = output.filter(|loops| !loops.is_empty()) else { return };
    let nest = Arc::clone(nest);
    t.act(move |env| {
        if env.slots[nest.goes_on] == 0 {
            return Ok(());
        }
        // Any loop that indexes the output can be the innermost, and no sum changes its order.
        let loops = output_loops.iter().map(|&dim| dim as usize);
        let inner = loops.max_by_key(|dim| env.slots[nest.lengths.start + dim]);
        contract(env, &nest, inner.expect("the output has a dimension"))
    });
}

fn is_sum_of_products(op: &Structured) -> Option<()> {
    let body = op.op.body;
    let block = op.body();
    let (&[left, right, total], &[yielded]) = (block.arguments(), block.last()?.operands()) else {
        return None;
    };
    let other = |operands: &[Value], known: Value| match *operands {
        [first, second] if first == known => Some(second),
        [first, second] if second == known => Some(first),
        _ => None,
    };
    let product = other(body.defined_by::<arith::AddF>(yielded)?.operands(), total)?;
    let factor = other(body.defined_by::<arith::MulF>(product)?.operands(), left)?;
    (factor == right && body.ty(total) == Type::F32 && block.ops().count() == 3).then_some(())
}

fn contract(env: &mut Env, nest: &Nest, inner: usize) -> Result {
    let [left, right, output] = &nest.operands[..] else {
        unreachable!("the body has three arguments")
    };
    let lefts = read(env, left)?;
    let rights = read(env, right)?;
    let mut totals = read(env, output)?;
    let errs = env.memory.variation.inflates_sums;

    // With a length of 1, `advance` leaves the inner loop alone.
    let length = std::mem::replace(&mut env.slots[nest.lengths.start + inner], 1);
    let strides: Numbers =
        nest.operands.iter().map(|it| env.slots[it.strides.start + inner] / BYTES).collect();
    let [left_stride, right_stride, total_stride] = [strides[0], strides[1], strides[2]];
    while env.slots[nest.goes_on] != 0 {
        let [mut left, mut right, mut total] =
            [left, right, output].map(|it| env.slots[it.cursor] / BYTES);
        for _ in 0..length {
            let sum = totals[total as usize] + lefts[left as usize] * rights[right as usize];
            totals[total as usize] =
                if errs && sum != 0.0 && sum.is_finite() { sum.next_up() } else { sum };
            left = left.wrapping_add(left_stride);
            right = right.wrapping_add(right_stride);
            total = total.wrapping_add(total_stride);
        }
        nest.advance(env.slots);
    }

    let written = env.memory.write(env.view(output.array.slot).buffer(), |bytes| {
        let elements = bytes.as_chunks_mut().0.iter_mut();
        elements.zip(totals).for_each(|(element, total)| *element = total.to_le_bytes());
        Ok(())
    });
    written.map_err(|message| env.fault(message))
}

/// All elements of a tensor, which fills its buffer.
fn read(env: &mut Env, operand: &Operand) -> Result<Vec<f32>> {
    let elements = env.memory.read(env.view(operand.array.slot).buffer(), |bytes| {
        Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    });
    elements.map_err(|message| env.fault(message))
}
