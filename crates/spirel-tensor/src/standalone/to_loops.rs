//! Structured ops on memrefs as loops.

use spirel_dialects::{Mixed, Values, affine, func};
use spirel_ir::affine::AffineMap;
use spirel_ir::interfaces::Structured;
use spirel_ir::pass::Pass;
use spirel_ir::{Builder, Op, OpRef, Position, Result, Type, Value};

use crate::bufferize::{inline_payload, loop_lengths, lower_structured};
use crate::marks;
use crate::overlap::Overlap;

pub static TO_LOOPS: Pass = Pass::new(
    "convert-linalg-to-loops",
    "Makes each structured op on memrefs a nest of `scf.for`s.",
    |run| run.rewrite_each(is_on_memrefs, to_ordered_loops),
);

pub static TO_AFFINE_LOOPS: Pass = Pass::new(
    "convert-linalg-to-affine-loops",
    "The same with `affine.for`s. An op whose sizes are no affine symbols gets `scf.for`s.",
    |run| run.rewrite_each(is_on_memrefs, to_affine_loops),
);

pub static TO_PARALLEL_LOOPS: Pass = Pass::new(
    "convert-linalg-to-parallel-loops",
    "Makes each structured op on memrefs an `scf.parallel`, with an `scf.for` in it for each reduction.",
    |run| {
        let mut functions = Vec::new();
        run.op()
            .walk_deep(&mut |op| functions.extend((op.kind() == func::Func::KIND).then_some(op)));
        let overlap = Overlap::of(functions);
        run.rewrite_each(is_on_memrefs, |b, op| {
            let may_overlap = b.op(op).destinations().iter().any(|&it| overlap.may_overlap(b, it));
            lower_structured(b, op, may_overlap)?;
            // Only a profile of ours would read this.
            if let Some(nest) = b.op(op).prev().map(|nest| nest.id) {
                b.set_attr(nest, marks::DESCRIPTION, None);
            }
            b.erase(op);
            Ok(())
        })
    },
);

fn is_on_memrefs(op: OpRef) -> bool {
    op.is_structured() && op.operand_types().all(|ty| !ty.is_tensor(op.cx()))
}

fn to_ordered_loops(b: &mut Builder, op: Op) -> Result {
    lower_structured(b, op, true)?;
    b.erase(op);
    Ok(())
}

fn to_affine_loops(b: &mut Builder, op: Op) -> Result {
    let lengths = loop_lengths(b, op)?;
    let mut dynamic_lengths = lengths.iter().filter_map(|length| length.as_dynamic());
    if !dynamic_lengths.all(|length| affine::is_symbol(b.block(b.position.block), length)) {
        return to_ordered_loops(b, op);
    }
    let maps = Structured::of(b.op(op))?.maps;
    let counters: Values = lengths.into_iter().map(|length| enter_loop(b, length)).collect();

    let operands = Values::from_slice(b.op(op).operands());
    let read = |(&operand, map): (&Value, &AffineMap)| match b.ty(operand).as_memref(b.cx) {
        Some(memref) => affine::Load::build(b, memref.element, operand, &counters, map),
        None => operand,
    };
    let elements: Values = operands.iter().zip(&maps).map(read).collect();
    let yielded = inline_payload(b, op, &elements, &counters);
    for (position, value) in b.op(op).destination_range().zip(yielded) {
        affine::Store::build(b, value, operands[position], &counters, &maps[position]);
    }
    for element in elements {
        let load = b.defined_by::<affine::Load>(element).filter(|load| load.is_dead());
        if let Some(load) = load.map(|load| load.id) {
            b.erase(load);
        }
    }
    b.erase(op);
    Ok(())
}

/// Builds an `affine.for` from 0 to `length`, moves into it, and returns its counter.
fn enter_loop(b: &mut Builder, length: Mixed) -> Value {
    let cx = b.cx;
    let bound =
        |symbols, result| AffineMap { dims: 0, symbols, results: [result].into_iter().collect() };
    let lower = bound(0, cx.affine_constant(0));
    let upper = match length {
        Mixed::Static(length) => bound(0, cx.affine_constant(length)),
        Mixed::Dynamic(_) => bound(1, cx.affine_symbol(0)),
    };
    let op =
        affine::For::build(b, &[], &[], length.as_dynamic().as_slice(), &[], &lower, &upper, 1);
    let (counter, terminator) = b.fill_region(op, 0, &[Type::INDEX], |b, counter| {
        (counter[0], affine::Yield::build(b, &[]))
    });
    b.position = Position::before(b.op(terminator));
    counter
}
