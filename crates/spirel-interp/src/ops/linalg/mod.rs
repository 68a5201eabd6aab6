//! The `linalg` dialect, on tensors and on memrefs.

mod contraction;
mod nest;
mod pack;
mod structured;

use spirel_dialects::linalg;
use spirel_ir::interfaces::Structured;
use spirel_ir::{OpRef, Result};

use crate::translate::{Translator, unsupported};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.kind() {
        _ if op.is_structured() => structured::translate(t, &Structured::of(op)?),
        linalg::Index::KIND => {
            let counter = t.counters.start + linalg::Index(op).dim() as usize;
            t.copy(t.results(op), [counter]);
            Ok(())
        }
        linalg::Softmax::KIND => softmax(t, linalg::Softmax(op)),
        linalg::Pack::KIND | linalg::Unpack::KIND => pack::translate(t, op),
        _ => Err(unsupported(op)),
    }
}

fn softmax(t: &mut Translator, op: linalg::Softmax) -> Result {
    let output = t.destinations(op.0)[0];
    let output = t.array(output)?;
    let input = t.array(op.input())?;
    let dim = op.dimension() as usize;
    t.act(move |env| {
        let input = input.get(env);
        let output = output.get(env);
        output.expect_sizes(env, "the output", input.sizes())?;
        for first in input.lines(dim) {
            let mut line = input.line(&first, dim).read_floats(env)?;
            normalize_exponentials(&mut line);
            output.line(&first, dim).write_floats(env, &line)?;
        }
        Ok(())
    });
    Ok(())
}

/// Softmax. Taking the largest value off each keeps the exponentials finite.
pub(super) fn normalize_exponentials(values: &mut [f64]) {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    values.iter_mut().for_each(|value| *value = libm::exp(*value - largest));
    let sum: f64 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= sum);
}
