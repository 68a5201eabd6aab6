//! Takes a product apart: two factors, each the same along one axis of threads, and what combines them.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirel_dialects::{arith, scf};
use spirel_ir::{Body, Op, OpRef, Trait, Type, Value};

use super::Dims;
use super::shape::Shape;
use crate::marks;

pub(super) struct Factors {
    /// From the outside in. Each hands all that it carries to the next.
    pub loops: SmallVec<[Op; 3]>,
    /// The one that differs along x, and the one that differs along y.
    pub sides: [Factor; 2],
    /// The ops that take both, or take what is carried.
    pub core: SmallVec<[Op; 4]>,
}

pub(super) struct Factor {
    pub value: Value,
    /// The ops of the loops that it may need, in their order.
    pub ops: Vec<Op>,
}

impl Factors {
    /// `axes` has the dimensions that only each factor may depend on.
    pub fn of(outermost: OpRef, shape: &Shape, axes: [Dims; 2]) -> Option<Self> {
        let body = outermost.body;
        let loops = chain_of_loops(outermost, shape)?;
        let innermost = scf::For(body.op(*loops.last()?));
        let mut in_core: FxHashSet<Value> = innermost.iter_args().iter().copied().collect();
        let mut core = SmallVec::new();
        let mut side_ops = [Vec::new(), Vec::new()];
        for op in loops.iter().flat_map(|&repeated| scf::For(body.op(repeated)).body().ops()) {
            if op.has(Trait::Terminator) || loops.contains(&op.id) {
                continue;
            }
            let differs = axes.map(|dims| shape.dims_of(op) & dims != 0);
            let mut is_core = differs == [true, true];
            op.walk_deep(&mut |op| is_core |= op.operands().iter().any(|it| in_core.contains(it)));
            if is_core {
                let is_innermost = op.parent().is_some_and(|parent| parent.id == innermost.id);
                (is_innermost && op.has(Trait::NoEffect) && !op.has_regions()).then_some(())?;
                in_core.extend(op.results());
                core.push(op.id);
            } else {
                (0..2)
                    .filter(|side| !differs[1 - side])
                    .for_each(|side| side_ops[side].push(op.id));
            }
        }

        let mut values = [None; 2];
        let operands = core.iter().flat_map(|&op| body.op(op).operands());
        for &value in operands.chain(innermost.yielded()) {
            let home = body.defining_block(value).and_then(|block| block.parent());
            if in_core.contains(&value) || home.is_none_or(|home| !loops.contains(&home.id)) {
                continue;
            }
            let side = axes.iter().position(|dims| shape.dims_of_value(value) & dims != 0)?;
            if *values[side].get_or_insert(value) != value || !can_be_staged(body.ty(value)) {
                return None;
            }
        }
        let [x_ops, y_ops] = side_ops;
        let sides =
            [Factor { value: values[0]?, ops: x_ops }, Factor { value: values[1]?, ops: y_ops }];
        Some(Self { loops, sides, core })
    }

    pub fn innermost<'a>(&self, body: &'a Body) -> scf::For<'a> {
        scf::For(body.op(*self.loops.last().expect("there is a loop")))
    }

    /// If the loops are one sum of the factors' products, with the sum's type: the factors before
    /// they were widened to that. Integers are signed.
    pub fn of_plain_sum(&self, body: &Body) -> Option<([Value; 2], Type)> {
        let innermost = self.innermost(body);
        let (&[product, sum], &[carried]) = (&self.core[..], innermost.iter_args()) else {
            return None;
        };
        let [product, sum] = [product, sum].map(|op| body.op(op));
        let has_operands = |op: OpRef, values: [Value; 2]| {
            values.iter().all(|value| op.operands().contains(value))
        };
        let factors = self.sides.each_ref().map(|side| side.value);
        let kinds = (product.kind(), sum.kind());
        let is_plain = matches!(
            kinds,
            (arith::MulF::KIND, arith::AddF::KIND) | (arith::MulI::KIND, arith::AddI::KIND)
        ) && has_operands(product, factors)
            && has_operands(sum, [carried, product.result(0)])
            && innermost.yielded() == [sum.result(0)];
        let narrow = |value: Value| match body.defining_op(value) {
            Some(op) if matches!(op.kind(), arith::ExtF::KIND | arith::ExtSI::KIND) => {
                op.operand(0)
            }
            _ => value,
        };
        is_plain.then(|| (factors.map(narrow), sum.result_type()))
    }
}

fn can_be_staged(ty: Type) -> bool {
    matches!(ty, Type::F16 | Type::F32 | Type::F64 | Type::I32 | Type::I64)
}

/// None unless all threads have the same iterations, and only the innermost loop changes what is carried.
fn chain_of_loops(outermost: OpRef, shape: &Shape) -> Option<SmallVec<[Op; 3]>> {
    let body = outermost.body;
    let mut loops = SmallVec::new();
    let mut repeated = outermost.cast::<scf::For>()?;
    loop {
        repeated.attr(marks::UNORDERED)?;
        let length = Some(repeated.upper_bound()).filter(|&it| body.ty(it) == Type::INDEX)?;
        let home = body.defining_block(length).and_then(|block| block.parent());
        if shape.dims_of_value(length) != 0 || home.is_some_and(|home| loops.contains(&home.id)) {
            return None;
        }
        loops.push(repeated.id);
        let Some(inner) = body.defined_by::<scf::For>(*repeated.yielded().first()?) else {
            return Some(loops);
        };
        let only_passes_on = inner.entry_operands() == Some(repeated.iter_args())
            && inner.results().eq(repeated.yielded().iter().copied())
            && repeated.iter_args().iter().all(|&carried| body.has_one_use(carried));
        repeated = Some(inner).filter(|_| only_passes_on)?;
    }
}
