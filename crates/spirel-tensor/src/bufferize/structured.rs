//! The one lowering of all linalg ops: parallel loops outside, reductions inside.

use spirel_dialects::affine::evaluate_map;
use spirel_dialects::{Emit, Mixed, ToValue, Values, linalg, memref, scf};
use spirel_ir::affine::{AffineExpr, AffineMap};
use spirel_ir::interfaces::{IteratorKind, Structured};
use spirel_ir::{Attr, Builder, Context, Op, Result, Value};

use crate::buffers::{load, parallel_loop, size_of};
use crate::marks;

/// Builds the loops of an op on memrefs, and moves its region into them. `may_overlap` says that
/// two indices of an output may be one element, so that no loop is parallel.
pub fn lower_structured(b: &mut Builder, op: Op, may_overlap: bool) -> Result {
    let cx = b.cx;
    let structured = Structured::of(b.op(op))?;
    let operands = Values::from_slice(b.op(op).operands());
    let first_output = structured.inputs.len();
    let Structured { maps, iterators, .. } = structured;
    let lengths = loop_lengths(b, op)?;

    // A loop that is called parallel but meets one element twice would be a race.
    let output_maps = &maps[first_output..];
    let is_spread = |&dim: &usize| {
        !may_overlap
            && iterators[dim] == IteratorKind::Parallel
            && output_maps.iter().all(|map| map.results.contains(&cx.affine_dim(dim as u32)))
    };
    let (outer, inner): (Vec<_>, Vec<_>) = (0..lengths.len()).partition(is_spread);
    let is_unordered = inner.iter().all(|&dim| iterators[dim] == IteratorKind::Reduction);
    let in_registers =
        output_maps.iter().all(|map| map.results.iter().all(|&index| !uses_any(cx, index, &inner)));

    let mut nest = Nest {
        op,
        operands,
        maps: &maps,
        first_output,
        is_unordered: is_unordered && in_registers,
        counters: Values::from_elem(b.index(0), lengths.len()),
    };
    let mut run = |b: &mut Builder, point: &[Value]| {
        nest.enter(&outer, point);
        let ranges: Vec<_> =
            inner.iter().map(|&dim| [b.index(0), lengths[dim].to_value(b), b.index(1)]).collect();
        nest.reduce(b, &inner, &ranges, in_registers)
    };
    let payload = b.op(op).region(0).block();
    let has_loops = !inner.is_empty() || payload.ops().any(|op| op.as_loop().is_some());
    if outer.is_empty() && (may_overlap || !has_loops) {
        return run(b, &[]);
    }

    // A reduction to one number is still work for a device, so it gets a loop of one iteration.
    let mut spread: Vec<Mixed> = outer.iter().map(|&dim| lengths[dim]).collect();
    spread.resize(outer.len().max(1), Mixed::Static(1));
    let mut outcome = Ok(());
    let parallel = parallel_loop(b, &spread, |b, point| outcome = run(b, point));
    let description =
        b.op(op).attr(marks::DESCRIPTION).unwrap_or_else(|| cx.string(b.op(op).name()));
    b.set_attr(parallel, marks::DESCRIPTION, Some(description));
    outcome
}

/// The length of each loop of a structured op on memrefs.
pub fn loop_lengths(b: &mut Builder, op: Op) -> Result<Vec<Mixed>> {
    let structured = Structured::of(b.op(op))?;
    let sources: Vec<_> = (0..structured.iterators.len())
        .filter_map(|dim| structured.source_of_length(b.cx, dim))
        .collect();
    let length = |(operand, dim)| size_of(b, b.op(op).operand(operand), dim);
    Ok(sources.into_iter().map(length).collect())
}

/// Moves the region of a structured op here, and returns what it yields for an element of each
/// operand at the point `counters`.
pub fn inline_payload(b: &mut Builder, op: Op, elements: &[Value], counters: &[Value]) -> Values {
    let block = b.op(op).region(0).block();
    let indices: Vec<_> =
        block.ops().filter_map(|op| Some((op.id, op.cast::<linalg::Index>()?.dim()))).collect();
    let end = block.last().expect("a block has a terminator").id;
    let elements = &elements[..block.arguments().len()];
    let block = block.id;
    indices.into_iter().for_each(|(op, dim)| b.replace_op(op, &[counters[dim as usize]]));
    b.body.inline_block(block, b.position, elements);
    let yielded = Values::from_slice(b.op(end).operands());
    b.erase(end);
    yielded
}

fn uses_any(cx: &Context, index: AffineExpr, dims: &[usize]) -> bool {
    let mut found = false;
    index.substitute(cx, &mut |leaf| {
        found |= leaf.as_dim(cx).is_some_and(|dim| dims.contains(&(dim as usize)));
        leaf
    });
    found
}

struct Nest<'a> {
    op: Op,
    operands: Values,
    maps: &'a [AffineMap],
    first_output: usize,
    is_unordered: bool,
    /// One for each loop, once that is entered.
    counters: Values,
}

impl Nest<'_> {
    fn enter(&mut self, dims: &[usize], counters: &[Value]) {
        dims.iter().zip(counters).for_each(|(&dim, &counter)| self.counters[dim] = counter);
    }

    /// The inner loops. With `in_registers`, those carry the outputs and store them once.
    fn reduce(
        &mut self,
        b: &mut Builder,
        dims: &[usize],
        ranges: &[[Value; 3]],
        in_registers: bool,
    ) -> Result {
        let outputs = self.first_output..self.operands.len();
        let inits = if in_registers { self.read(b, outputs.clone())? } else { Values::new() };
        let mut outcome = Ok(());
        let results = b.loop_nest(ranges, &inits, |b, counters, carried| {
            self.enter(dims, counters);
            for &counter in counters.iter().filter(|_| self.is_unordered) {
                let owner = b.defining_block(counter).and_then(|block| block.parent());
                let owner =
                    owner.and_then(|op| op.cast::<scf::For>()).expect("it counts a loop").id;
                b.set_attr(owner, marks::UNORDERED, Some(Attr::UNIT));
            }
            let step = |b: &mut Builder| {
                if in_registers {
                    self.compute(b, carried)
                } else {
                    let old = self.read(b, outputs)?;
                    let new = self.compute(b, &old)?;
                    self.write(b, &new).map(|()| Values::new())
                }
            };
            step(b).unwrap_or_else(|error| {
                outcome = Err(error);
                carried.into()
            })
        });
        outcome.and_then(|()| self.write(b, &results))
    }

    fn read(&self, b: &mut Builder, operands: std::ops::Range<usize>) -> Result<Values> {
        let element = |at: usize| match self.operands[at] {
            scalar if !b.ty(scalar).is_memref(b.cx) => Ok(scalar),
            buffer => evaluate_map(b, &self.maps[at], &self.counters)
                .map(|indices| load(b, buffer, &indices)),
        };
        operands.map(element).collect()
    }

    fn write(&self, b: &mut Builder, values: &[Value]) -> Result {
        for (at, &value) in (self.first_output..).zip(values) {
            let indices = evaluate_map(b, &self.maps[at], &self.counters)?;
            memref::Store::build(b, value, self.operands[at], &indices);
        }
        Ok(())
    }

    /// Moves the region here, and returns what it yields for these old elements of the outputs.
    fn compute(&self, b: &mut Builder, outputs: &[Value]) -> Result<Values> {
        let mut elements = self.read(b, 0..self.first_output)?;
        elements.extend_from_slice(outputs);
        Ok(inline_payload(b, self.op, &elements, &self.counters))
    }
}
