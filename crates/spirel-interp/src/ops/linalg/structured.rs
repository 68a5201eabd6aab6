//! Any structured op: its body runs at each point of its loops, in row-major order.

use std::sync::Arc;

use spirel_dialects::{arith, math};
use spirel_ir::interfaces::{IteratorKind, Structured};
use spirel_ir::{Result, Value};

use super::contraction;
use super::nest::Nest;
use crate::code::Step;
use crate::translate::Translator;

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: &Structured<'a>) -> Result {
    let outputs = t.destinations(op.op);
    let values = [op.inputs, &outputs].concat();
    let nest = Arc::new(Nest::new(t, op, &values)?);
    let started = Arc::clone(&nest);
    t.act(move |env| started.start(env));
    contraction::shortcut(t, op, &nest);

    let head = t.here();
    let end = t.label();
    t.push(Step::JumpUnless(nest.goes_on, end));
    read_elements(t, op, &nest);
    let outer = std::mem::replace(&mut t.counters, nest.counters.clone());
    let yielded = t.inline(op.op.region(0))?.operands();
    t.counters = outer;
    write_elements(t, op, nest, yielded);
    t.push(Step::Jump(head));
    t.place(end);
    Ok(())
}

/// Gives the body its arguments. One that it does not use is not read, and so cannot race.
fn read_elements<'a>(t: &mut Translator<'a, '_>, op: &Structured<'a>, nest: &Arc<Nest<'a>>) {
    let mut reads = Vec::new();
    for (position, &argument) in op.body().arguments().iter().enumerate() {
        match nest.operands.iter().position(|operand| operand.position == position) {
            _ if !op.op.body.is_used(argument) => {}
            Some(operand) => reads.push((operand, t.slots(argument))),
            None => t.copy(t.slots(argument), t.slots(op.inputs[position])),
        }
    }
    let nest = Arc::clone(nest);
    t.act(move |env| {
        for (operand, argument) in &reads {
            let operand = &nest.operands[*operand];
            let number = operand.array.element.number;
            let place = nest.place(env, operand)?;
            for (lane, slot) in argument.clone().enumerate() {
                env.slots[slot] = env.read(place.lane(number, lane), number)?;
            }
        }
        Ok(())
    });
}

fn write_elements<'a>(
    t: &mut Translator<'a, '_>,
    op: &Structured<'a>,
    nest: Arc<Nest<'a>>,
    yielded: &[Value],
) {
    let reduces = op.iterators.contains(&IteratorKind::Reduction);
    let write = |&value: &Value| (t.slots(value), reduces && is_rounded(op, value));
    let writes: Vec<_> = yielded.iter().map(write).collect();
    let first_output = nest.operands.len() - writes.len();
    t.act(move |env| {
        for (operand, (value, depends_on_order)) in
            nest.operands[first_output..].iter().zip(&writes)
        {
            let number = operand.array.element.number;
            let place = nest.place(env, operand)?;
            let errs = *depends_on_order && env.memory.variation.inflates_sums;
            for (lane, slot) in value.clone().enumerate() {
                let bits = if errs { number.next_up(env.slots[slot]) } else { env.slots[slot] };
                env.write(place.lane(number, lane), number, bits)?;
            }
        }
        nest.advance(env.slots);
        Ok(())
    });
}

/// Whether `total` is a sum or a product of floats, unlike a maximum, which is exact in any order.
fn is_rounded(op: &Structured, total: Value) -> bool {
    op.op.body.defining_op(total).is_some_and(|combiner| {
        matches!(
            combiner.kind(),
            arith::AddF::KIND | arith::SubF::KIND | arith::MulF::KIND | math::Fma::KIND
        )
    })
}
