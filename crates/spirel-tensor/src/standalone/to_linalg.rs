//! Other ops as `linalg.generic`s.

use spirel_dialects::linalg::{self, IteratorType};
use spirel_dialects::{Emit, Mixed, MixedList, Values, tensor};
use spirel_ir::affine::AffineMap;
use spirel_ir::interfaces::{IteratorKind, Structured};
use spirel_ir::pass::Pass;
use spirel_ir::{Block, Builder, Op, OpRef, OpState, Position, Result, Trait, Type, Value};

use crate::decompose::build::{Indexed, empty_of_type, generic, generic_with_outputs, sizes_of};

pub static ELEMENTWISE_TO_LINALG: Pass = Pass::new(
    "convert-elementwise-to-linalg",
    "Makes a `linalg.generic` of each elementwise op on ranked tensors.",
    |run| run.rewrite_each(is_elementwise_on_tensors, elementwise_to_generic),
);

pub static TENSOR_TO_LINALG: Pass = Pass::new(
    "convert-tensor-to-linalg",
    "Makes each `tensor.pad` a `linalg.generic` for the padding, and a `tensor.insert_slice`.",
    |run| run.rewrite_each(|op| op.kind() == tensor::Pad::KIND, pad_to_generic),
);

pub static GENERALIZE: Pass = Pass::new(
    "linalg-generalize-named-ops",
    "Makes a `linalg.generic` of each other structured op.",
    |run| {
        run.rewrite_each(|op| op.is_structured() && op.kind() != linalg::Generic::KIND, generalize)
    },
);

fn is_elementwise_on_tensors(op: OpRef) -> bool {
    let cx = op.cx();
    let is_ranked_tensor = |ty: Type| ty.is_tensor(cx) && ty.rank(cx).is_some();
    op.has(Trait::Elementwise)
        && op.result_types().all(is_ranked_tensor)
        && op.operand_types().any(is_ranked_tensor)
        && op.operand_types().all(|ty| is_ranked_tensor(ty) || !ty.is_tensor(cx))
}

fn elementwise_to_generic(b: &mut Builder, op: Op) -> Result {
    let cx = b.cx;
    let mut state = OpState::of(b.op(op));
    let tensors: Values =
        state.operands.iter().copied().filter(|&it| b.ty(it).is_tensor(cx)).collect();
    let sizes = sizes_of(b, tensors[0]);
    let inputs: Vec<_> = tensors.iter().map(|&tensor| Indexed::plain(b, tensor)).collect();
    let output = |&ty: &Type| Indexed::new(empty_of_type(b, ty, &sizes), 0..sizes.len());
    let outputs: Vec<_> = state.results.iter().map(output).collect();
    let results = generic_with_outputs(b, &inputs, &outputs, |b, elements| {
        let operands = state.operands.iter_mut().filter(|operand| tensors.contains(operand));
        operands.zip(elements).for_each(|(operand, &element)| *operand = element);
        for ty in &mut state.results {
            *ty = ty.element(cx).expect("it gives tensors");
        }
        let scalar = b.insert(&mut state);
        b.results_of(scalar)
    });
    b.replace_op(op, &results);
    Ok(())
}

fn pad_to_generic(b: &mut Builder, op: Op) -> Result {
    let pad = tensor::Pad(b.op(op));
    let ty = pad.result_type();
    let source = pad.source();
    let [low, high] = pad.borders();
    let block = pad.region(0).block();
    let terminator = block.last().expect("a block has a terminator").id;
    let block = block.id;

    let inner_sizes = sizes_of(b, source);
    let mut sizes = MixedList::new();
    for (dim, &size) in inner_sizes.iter().enumerate() {
        let borders = b.add(low[dim], high[dim]);
        sizes.push(b.add(size, borders));
    }
    let empty = empty_of_type(b, ty, &sizes);
    let padding = generic(b, &[], Indexed::plain(b, empty), |b, _| {
        for (dim, argument) in (0..).zip(Values::from_slice(b.block(block).arguments())) {
            if b.is_used(argument) {
                let index = linalg::Index::build(b, Type::INDEX, dim);
                b.replace_uses(argument, index);
            }
        }
        b.body.inline_block(block, b.position, &[]);
        let value = b.op(terminator).operand(0);
        b.erase(terminator);
        value
    });

    let steps = MixedList::from_elem(Mixed::Static(1), sizes.len());
    let (static_offsets, offsets) = Mixed::split(&low);
    let (static_sizes, sizes) = Mixed::split(&inner_sizes);
    let (static_steps, steps) = Mixed::split(&steps);
    let padded = tensor::InsertSlice::build(
        b,
        ty,
        source,
        padding,
        &offsets,
        &sizes,
        &steps,
        &static_offsets,
        &static_sizes,
        &static_steps,
    );
    b.replace_op(op, &[padded]);
    Ok(())
}

fn generalize(b: &mut Builder, op: Op) -> Result {
    let structured = Structured::of(b.op(op))?;
    let inputs = Values::from_slice(structured.inputs);
    let outputs = Values::from_slice(structured.outputs);
    let old_block = structured.body().id;
    let Structured { maps, iterators, .. } = structured;
    let (generic, block) = empty_generic(b, &inputs, &outputs, &maps, &iterators);
    // The region of a `linalg.map` may have no argument for its output.
    let count = b.block(old_block).arguments().len();
    let arguments = Values::from_slice(&b.block(block).arguments()[..count]);
    b.inline_block(old_block, Position::end(block), &arguments);
    let results = b.results_of(generic);
    b.replace_op(op, &results);
    Ok(())
}

/// A `linalg.generic` and its block, which has arguments but no op yet.
pub(super) fn empty_generic(
    b: &mut Builder,
    inputs: &[Value],
    outputs: &[Value],
    maps: &[AffineMap],
    iterators: &[IteratorKind],
) -> (Op, Block) {
    let cx = b.cx;
    let maps: Vec<_> = maps.iter().map(|map| cx.map_attr(map.clone())).collect();
    let iterator_type = |kind: &IteratorKind| match kind {
        IteratorKind::Parallel => cx.enum_attr(IteratorType::Parallel),
        IteratorKind::Reduction => cx.enum_attr(IteratorType::Reduction),
    };
    let iterators: Vec<_> = iterators.iter().map(iterator_type).collect();
    let mut results = b.types_of(outputs);
    results.retain(|ty| ty.is_tensor(cx));
    let op = linalg::Generic::build(b, &results, inputs, outputs, &maps, &iterators);
    let element =
        |ty: Type| if ty.is_tensor(cx) || ty.is_memref(cx) { ty.element(cx) } else { Some(ty) };
    let elements: Vec<_> = b.op(op).operand_types().filter_map(element).collect();
    (op, b.block_with(b.op(op).region(0).id, elements))
}
