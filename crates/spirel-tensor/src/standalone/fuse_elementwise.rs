//! Joins `linalg.generic`s through their indexing maps.
//!
//! The fusion of `compile` goes further, but leaves loops in the regions. What this one leaves is
//! still a plain structured op, which is what the passes after it in a pipeline expect.

use spirel_dialects::affine::evaluate_map;
use spirel_dialects::{Emit, Values, linalg, tensor};
use spirel_ir::affine::{AffineExpr, AffineMap};
use spirel_ir::interfaces::{IteratorKind, Structured};
use spirel_ir::pass::Pass;
use spirel_ir::rewrite::remove_dead_ops;
use spirel_ir::{Block, Body, Builder, Context, Op, OpRef, Position, Result, Trait, Type, Value};

use super::to_linalg::empty_generic;
use crate::bufferize::inline_payload;

/// Each input is a buffer of the kernel in the end.
const MOST_INPUTS: usize = 30;

pub static FUSE_ELEMENTWISE: Pass = Pass::new(
    "linalg-fuse-elementwise-ops",
    "Moves each parallel `linalg.generic` on tensors into the only other one that reads it.",
    |run| run.body().for_each_body(&fuse),
);

fn fuse(cx: &Context, body: &mut Body) -> Result {
    let ops = body.all_ops();
    for &op in &ops {
        bypass_for_shapes(body, op)?;
    }
    for op in ops.into_iter().rev() {
        if body.op(op).is_attached() && is_generic_on_tensors(body.op(op)) {
            Consumer::of(body.op(op))?.absorb_producers(&mut Builder::before(cx, body, op))?;
        }
    }
    remove_dead_ops(body);
    Ok(())
}

fn is_generic_on_tensors(op: OpRef) -> bool {
    op.kind() == linalg::Generic::KIND && op.operand_types().all(|ty| !ty.is_memref(op.cx()))
}

/// Where `op` needs only the shape of a structured op's result, it gets the destination of that.
fn bypass_for_shapes(body: &mut Body, id: Op) -> Result {
    let op = body.op(id);
    let positions: Vec<usize> = match op.kind() {
        tensor::Dim::KIND => vec![0],
        linalg::Generic::KIND => {
            let structured = Structured::of(op)?;
            op.destination_range().filter(|&position| structured.overwrites(position)).collect()
        }
        _ => return Ok(()),
    };
    for position in positions {
        let operand = body.op(id).operand(position);
        if let Some(producer) = body.defining_op(operand).filter(|&it| is_generic_on_tensors(it)) {
            let destination = producer.destinations()[body.position(operand)];
            body.set_operand(id, position, destination);
        }
    }
    Ok(())
}

struct Input {
    operand: Value,
    map: AffineMap,
    /// What stands for its element in the region.
    element: Value,
}

/// A `linalg.generic` whose region grows in place. Its operands change only at the end.
struct Consumer {
    op: Op,
    block: Block,
    /// The inputs that are yet to be looked at, the next one last.
    pending: Vec<Input>,
    kept: Vec<Input>,
    outputs: Vec<Input>,
    iterators: Vec<IteratorKind>,
}

impl Consumer {
    fn of(op: OpRef) -> Result<Self> {
        let structured = Structured::of(op)?;
        let block = structured.body();
        let all = op.operands().iter().zip(&structured.maps).zip(block.arguments());
        let mut pending: Vec<_> = all
            .map(|((&operand, map), &element)| Input { operand, map: map.clone(), element })
            .collect();
        let outputs = pending.split_off(structured.inputs.len());
        pending.reverse();
        let iterators = structured.iterators.to_vec();
        Ok(Self { op: op.id, block: block.id, pending, kept: Vec::new(), outputs, iterators })
    }

    fn others(&self) -> impl Iterator<Item = &Input> {
        self.pending.iter().chain(&self.kept).chain(&self.outputs)
    }

    fn absorb_producers(mut self, b: &mut Builder) -> Result {
        let mut has_grown = false;
        while let Some(mut input) = self.pending.pop() {
            self.merge_equal_inputs(b, &mut input);
            match self.producer_of(b, &input) {
                Some(producer) => {
                    self.absorb(b, producer, input)?;
                    has_grown = true;
                }
                None => self.kept.push(input),
            }
        }
        if has_grown {
            self.rebuild(b);
        }
        Ok(())
    }

    fn merge_equal_inputs(&mut self, body: &mut Body, input: &mut Input) {
        let is_equal = |other: &mut Input| other.operand == input.operand && other.map == input.map;
        let mut element = input.element;
        for equal in self.pending.extract_if(.., is_equal).chain(self.kept.extract_if(.., is_equal))
        {
            // The newer element has few uses, and the older one may have very many.
            body.replace_uses(element, equal.element);
            element = equal.element;
        }
        input.element = element;
    }

    /// The op that gives `input`, if that can be computed here, and is needed nowhere else.
    fn producer_of(&self, body: &Body, input: &Input) -> Option<Op> {
        let cx = body.cx();
        let producer = body.defining_op(input.operand).filter(|&op| is_generic_on_tensors(op))?;
        let structured = Structured::of(producer).ok()?;
        let loops = structured.iterators.len();
        let output_map = structured.maps.last()?;
        let is_permutation = output_map.results.len() == loops
            && (0..loops as u32).all(|dim| output_map.results.contains(&cx.affine_dim(dim)));
        let home = |op: OpRef| op.block().map(|block| block.id);
        let can_move = structured.outputs.len() == 1
            && is_permutation
            && home(producer) == home(body.op(self.op))
            && structured.body().ops().all(|op| op.effects_satisfy(&|op| op.has(Trait::NoEffect)));
        let is_only_here = body.users(input.operand).all(|user| user.id == self.op)
            && self.others().all(|other| other.operand != input.operand);
        let has_room = self.others().count() + structured.inputs.len() <= MOST_INPUTS;
        (can_move && is_only_here && has_room).then_some(producer.id)
    }

    fn absorb(&mut self, b: &mut Builder, producer: Op, input: Input) -> Result {
        let cx = b.cx;
        let structured = Structured::of(b.op(producer))?;
        let operands = Values::from_slice(b.op(producer).operands());
        let arguments = Values::from_slice(structured.body().arguments());
        let has_indices = structured.body().ops().any(|op| op.kind() == linalg::Index::KIND);
        let maps = structured.maps;

        // Each loop of the producer is where the consumer reads the dimension that it writes.
        let mut point = input.map.clone();
        for (written, &read) in maps[maps.len() - 1].results.iter().zip(&input.map.results) {
            point.results[written.as_dim(cx).expect("the map is a permutation") as usize] = read;
        }
        let mut in_consumer =
            |leaf: AffineExpr| leaf.as_dim(cx).map_or(leaf, |dim| point.results[dim as usize]);
        let mut elements = Values::new();
        let mut new_inputs = Vec::new();
        for ((&operand, map), &argument) in operands.iter().zip(&maps).zip(&arguments) {
            let results = map.results.iter().map(|index| index.substitute(cx, &mut in_consumer));
            let map = AffineMap { results: results.collect(), ..input.map };
            let element = b.body.placeholder(b.ty(argument));
            elements.push(element);
            new_inputs.push(Input { operand, map, element });
        }
        // The producer's destination stays if it is read, or if only it tells how long a loop is.
        let destination = new_inputs.pop().expect("the producer has an output");
        self.pending.extend(new_inputs.into_iter().rev());
        let has_length = |dim: usize| {
            self.others().any(|other| other.map.results.contains(&cx.affine_dim(dim as u32)))
        };
        if b.is_used(arguments[arguments.len() - 1]) || !(0..self.iterators.len()).all(has_length) {
            self.pending.push(destination);
        }

        b.position = Position::start(b, self.block);
        let mut counters = Values::new();
        if has_indices {
            let own = (0..self.iterators.len())
                .map(|dim| linalg::Index::build(b, Type::INDEX, dim as i64));
            let own: Values = own.collect();
            counters = evaluate_map(b, &point, &own)?;
        }
        let yielded = inline_payload(b, producer, &elements, &counters);
        b.replace_uses(input.element, yielded[0]);
        b.erase(producer);
        Ok(())
    }

    fn rebuild(self, b: &mut Builder) {
        let all = || self.kept.iter().chain(&self.outputs);
        let operands: Values = all().map(|input| input.operand).collect();
        let maps: Vec<_> = all().map(|input| input.map.clone()).collect();
        let (inputs, outputs) = operands.split_at(self.kept.len());
        b.go_before(self.op);
        let (fused, block) = empty_generic(b, inputs, outputs, &maps, &self.iterators);
        for (input, argument) in all().zip(Values::from_slice(b.block(block).arguments())) {
            b.replace_uses(input.element, argument);
        }
        b.inline_block(self.block, Position::end(block), &[]);
        let results = b.results_of(fused);
        b.replace_op(self.op, &results);
    }
}
