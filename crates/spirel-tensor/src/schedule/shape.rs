//! What kind of loop nest a kernel is.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{Mixed, arith, memref, scf};
use spirel_ir::{BlockRef, Op, OpRef, Type, Value};

use super::Dims;
use super::combiner::Reduction;
use crate::launch::lengths_of;
use crate::marks;

pub struct Shape {
    /// Of each parallel dimension; none if it is dynamic.
    pub lengths: SmallVec<[Option<i64>; 4]>,
    /// Whether the body only reads, and then stores. Running it for an iteration that is not a
    /// thread's own does no harm then, if the stores are left out.
    pub is_formula: bool,
    /// Whether each iteration has a loop over a row of its results.
    pub has_rows: bool,
    /// The loops directly in the body.
    pub loops: SmallVec<[InnerLoop; 2]>,
    /// The dimension along which the first store moves by one element.
    pub stored_along: Option<usize>,
    /// About how many instructions the ops after its last loop are.
    pub epilogue_weight: i64,
    /// The parallel dimensions that each value depends on, if any.
    dependences: FxHashMap<Value, Dims>,
}

pub struct InnerLoop {
    pub op: Op,
    pub dims: Dims,
    /// If it makes a softmax as it goes: the dimensions that its scores depend on.
    pub score_dims: Option<Dims>,
    /// The iterations of it and of the loops in it, from the outside in; none where dynamic.
    pub trips: SmallVec<[Option<i64>; 3]>,
    /// The iterations of its longest loop, if threads can share it; `i64::MAX` if dynamic.
    pub shareable_trips: Option<i64>,
    /// Those in its innermost loop.
    pub loads: SmallVec<[Load; 2]>,
}

#[derive(Clone, Copy)]
pub struct Load {
    pub dims: Dims,
    /// The parallel dimension along which it moves by one element.
    pub along: Option<usize>,
    /// Whether it does so along the innermost loop.
    pub is_along_loop: bool,
    pub is_byte: bool,
}

impl Shape {
    pub fn of(nest: OpRef) -> Self {
        let block = scf::Parallel(nest).contents().block();
        let counters = block.arguments();
        let lengths = lengths_of(nest);
        let mut shape = Self {
            lengths: lengths.iter().map(|length| length.as_static()).collect(),
            is_formula: is_formula(block),
            has_rows: block.ops().any(|op| op.attr(marks::INDEPENDENT).is_some()),
            loops: SmallVec::new(),
            stored_along: None,
            epilogue_weight: 0,
            dependences: FxHashMap::default(),
        };
        for (dim, &counter) in counters.iter().enumerate() {
            if lengths[dim] != Mixed::Static(1) {
                shape.dependences.insert(counter, 1 << dim);
            }
        }
        shape.find_dependences(block);
        let store = block.ops().find_map(OpRef::cast::<memref::Store>);
        shape.stored_along =
            store.and_then(|store| counters.iter().position(|&it| moves_by_one(store.0, it)));
        for repeated in block.ops().filter_map(OpRef::cast::<scf::For>) {
            shape.loops.push(shape.inner_loop(repeated, counters));
        }
        for op in block.ops() {
            let is_loop = op.kind() == scf::For::KIND;
            shape.epilogue_weight = if is_loop { 0 } else { shape.epilogue_weight + weight(op) };
        }
        shape
    }

    /// The dimensions that have more than one iteration.
    pub fn long_dims(&self) -> Dims {
        let long = self.lengths.iter().enumerate().filter(|&(_, &length)| length != Some(1));
        long.fold(0, |dims, (dim, _)| dims | 1 << dim)
    }

    /// The dimensions that `value` depends on, but not through what a loop around it carries.
    pub fn dims_of_value(&self, value: Value) -> Dims {
        self.dependences.get(&value).copied().unwrap_or(0)
    }

    /// The dimensions that `op`, or anything in it, depends on.
    pub fn dims_of(&self, op: OpRef) -> Dims {
        let mut dims = 0;
        op.walk_deep(&mut |op| {
            dims |= op.operands().iter().fold(0, |all, &it| all | self.dims_of_value(it));
        });
        dims
    }

    fn find_dependences(&mut self, block: BlockRef) {
        for op in block.ops() {
            let blocks = op.regions().flat_map(|region| region.blocks());
            blocks.for_each(|block| self.find_dependences(block));
            let dims = self.dims_of(op);
            self.dependences
                .extend(op.results().map(|result| (result, dims)).filter(|_| dims != 0));
        }
    }

    fn inner_loop(&self, outermost: scf::For, counters: &[Value]) -> InnerLoop {
        let trips_of = |repeated: scf::For| repeated.trip_count().map(|trips| trips as i64);
        let mut innermost = outermost;
        let mut trips = SmallVec::from_slice(&[trips_of(outermost)]);
        while let Some(inner) = innermost.body().ops().find_map(OpRef::cast) {
            innermost = inner;
            trips.push(trips_of(inner));
        }
        let mut loads = SmallVec::new();
        innermost.contents().walk(&mut |op| {
            if op.kind() == memref::Load::KIND {
                loads.push(Load {
                    dims: self.dims_of(op),
                    along: counters.iter().position(|&counter| moves_by_one(op, counter)),
                    is_byte: op.result_type() == Type::I8,
                    is_along_loop: moves_by_one(op, innermost.induction_var()),
                });
            }
        });
        let shareable_trips = if outermost.attr(marks::INDEPENDENT).is_some() {
            Some(trips_of(innermost).unwrap_or(i64::MAX))
        } else {
            Reduction::of(outermost.0).map(|it| it.longest.1.map_or(i64::MAX, |trips| trips as i64))
        };
        let greatest_score = outermost.attr(marks::SOFTMAX).and(outermost.yielded().first());
        InnerLoop {
            op: outermost.id,
            dims: self.dims_of(outermost.0),
            score_dims: greatest_score.map(|&score| self.dims_of_value(score)),
            trips,
            shareable_trips,
            loads,
        }
    }
}

fn weight(op: OpRef) -> i64 {
    match op.def().dialect() {
        "math" => 30,
        "memref" => 6,
        _ => 1,
    }
}

fn is_formula(block: BlockRef) -> bool {
    let mut ops = block.ops().skip_while(|op| op.only_reads());
    ops.all(|op| {
        let is_row = op.attr(marks::INDEPENDENT).is_some() && is_formula(op.region(0).block());
        let touches_nothing = op.effects_satisfy(&|op| op.has(spirel_ir::Trait::NoEffect));
        op.kind() == memref::Store::KIND || is_row || touches_nothing
    })
}

/// Whether the last index of an access that can vary is `counter` plus something else.
fn moves_by_one(op: OpRef, counter: Value) -> bool {
    let Some(access) = op.as_access() else { return false };
    let shape = op.ty(access.memref()).shape(op.cx()).unwrap_or_default();
    let mut terms: SmallVec<[Value; 4]> = SmallVec::new();
    terms.extend(
        shape.iter().zip(access.indices()).rfind(|&(&size, _)| size != 1).map(|(_, &index)| index),
    );
    // A sum of more terms than this is no index of a tensor.
    for _ in 0..16 {
        let Some(term) = terms.pop() else { break };
        if term == counter {
            return true;
        }
        terms.extend(
            op.body
                .defined_by::<arith::AddI>(term)
                .into_iter()
                .flat_map(|sum| [sum.lhs(), sum.rhs()]),
        );
    }
    false
}
