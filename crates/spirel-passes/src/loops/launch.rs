//! A `gpu.launch` that is built around the dimensions of a loop nest.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::gpu::{self, Processor};
use spirel_dialects::{Emit, Mixed, ToValue, Values, affine, scf};
use spirel_ir::affine::AffineMap;
use spirel_ir::interfaces::LoopRange;
use spirel_ir::pass::PassRun;
use spirel_ir::types::TypeList;
use spirel_ir::{
    Body, Builder, Context, Op, OpKind, OpRef, OpState, Position, Result, Type, Value,
};
use spirel_tensor::trip_count;

/// In the order of a launch's ids, and of its sizes.
pub(super) const HARDWARE: [Processor; 6] = [
    Processor::BlockX,
    Processor::BlockY,
    Processor::BlockZ,
    Processor::ThreadX,
    Processor::ThreadY,
    Processor::ThreadZ,
];

/// Edits each body in `run` that is no part of a kernel.
pub(super) fn for_each_host_body(
    run: &mut PassRun,
    edit: &dyn Fn(&Context, &mut Body) -> Result,
) -> Result {
    fn visit(
        cx: &Context,
        body: &mut Body,
        edit: &dyn Fn(&Context, &mut Body) -> Result,
    ) -> Result {
        let holders =
            body.attached_ops().filter(|op| op.nested().is_some() && !is_device_code(op.kind()));
        for holder in holders.map(|op| op.id).collect::<Vec<_>>() {
            visit(cx, body.nested_mut(holder), edit)?;
        }
        edit(cx, body)
    }
    if is_device_code(run.op().kind()) { Ok(()) } else { visit(run.cx, run.body(), edit) }
}

fn is_device_code(kind: OpKind) -> bool {
    matches!(kind, gpu::Module::KIND | gpu::Func::KIND | gpu::Launch::KIND)
}

pub(super) fn is_on_host(op: OpRef) -> bool {
    !op.ancestors().any(|outer| is_device_code(outer.kind()))
}

/// Whether `value` is defined outside the regions of `op`.
pub(super) fn is_defined_outside(op: OpRef, value: Value) -> bool {
    let owner = op.body.defining_block(value).and_then(|block| block.parent());
    owner.is_none_or(|owner| owner.id != op.id && owner.ancestors().all(|outer| outer.id != op.id))
}

/// Moves into a new `scf.if` of all `conditions`, if there are any.
pub(super) fn enter_if(b: &mut Builder, conditions: &[Value]) {
    let all = conditions.iter().copied().reduce(|all, next| b.binary(arith::AndI::DEF, all, next));
    let Some(all) = all else { return };
    let branch = scf::If::build(b, &[], all);
    let terminator = b.fill_region(branch, 0, &[], |b, _| scf::Yield::build(b, &[]));
    b.position = Position::before(b.op(terminator));
}

/// One dimension of a loop, and what is to run it.
pub(super) struct Dim<'a> {
    pub counter: Value,
    pub range: LoopRange,
    pub processor: Processor,
    /// The iteration that an id runs, and the ids that some iterations need, unless those are equal.
    pub maps: Option<[&'a AffineMap; 2]>,
}

pub(super) struct Launch {
    op: Op,
    is_taken: [bool; HARDWARE.len()],
}

impl Launch {
    /// Builds a launch of one thread, and moves into it.
    pub fn enter_new(b: &mut Builder) -> Self {
        let one = b.index(1);
        let mut state = OpState::new(gpu::Launch::DEF, b.loc);
        // It waits for nothing, and has no clusters and no dynamic memory.
        state.add_group(None);
        HARDWARE.iter().for_each(|_| state.add_group(one));
        (0..4).for_each(|_| state.add_group(None));
        state.set_named(b.cx, gpu::WORKGROUP_ATTRIBUTIONS_ATTR, b.cx.int(Type::I64, 0));
        let op = b.insert(&mut state);
        let ids_and_sizes = TypeList::from_elem(Type::INDEX, 2 * HARDWARE.len());
        let terminator = b.fill_region(op, 0, &ids_and_sizes, |b, _| gpu::TerminatorOp::build(b));
        b.position = Position::before(b.op(terminator));
        Self { op, is_taken: [false; HARDWARE.len()] }
    }

    pub fn op(&self) -> Op {
        self.op
    }

    /// Gives each of `dims` its counter, and moves to where one of their iterations runs. A
    /// dimension stays a loop if its processor is taken, or if the host cannot tell its length.
    pub fn enter(&mut self, b: &mut Builder, dims: &[Dim]) -> Result {
        let mut conditions = Values::new();
        let mut ordered = Vec::new();
        for dim in dims {
            let axis = HARDWARE
                .iter()
                .position(|&it| it == dim.processor)
                .filter(|&it| !self.is_taken[it]);
            match axis.zip(self.range_on_host(b, dim.range)) {
                Some((axis, range)) => conditions.extend(self.spread(b, dim, axis, range)?),
                None => ordered.push(dim),
            }
        }
        enter_if(b, &conditions);
        for dim in ordered {
            let [lower, upper, step] =
                [dim.range.lower, dim.range.upper, dim.range.step].map(|it| it.to_value(b));
            let op = scf::For::build(b, &[], lower, upper, step, &[]);
            let terminator = b.fill_region(op, 0, &[Type::INDEX], |b, counter| {
                b.replace_uses(dim.counter, counter[0]);
                scf::Yield::build(b, &[])
            });
            b.position = Position::before(b.op(terminator));
        }
        Ok(())
    }

    /// A range that holds `range`, and that the host knows before the launch.
    fn range_on_host(&self, body: &Body, range: LoopRange) -> Option<LoopRange> {
        let known = |bound: Mixed| {
            let bound = bound.folded(body);
            bound
                .as_dynamic()
                .is_none_or(|it| is_defined_outside(body.op(self.op), it))
                .then_some(bound)
        };
        let upper = known(range.upper).or_else(|| {
            // The extent of a tile is the least of several numbers, and any of them limits it.
            let limits = limits_of(body.defining_op(range.upper.as_dynamic()?)?);
            limits
                .into_iter()
                .filter_map(known)
                .min_by_key(|limit| limit.as_static().unwrap_or(i64::MAX))
        });
        Some(LoopRange::signed(known(range.lower)?, upper?, known(range.step)?))
    }

    /// Has the ids along `axis` run `range`. Returns which of them are in `dim`, unless all are.
    fn spread(
        &mut self,
        b: &mut Builder,
        dim: &Dim,
        axis: usize,
        range: LoopRange,
    ) -> Result<Option<Value>> {
        self.is_taken[axis] = true;
        let (size, is_exact) = b.at(Position::before(b.op(self.op)), |b| {
            let mut count = trip_count(b, range.lower, range.upper, range.step);
            if let Some([_, bound]) = dim.maps {
                count = apply(b, bound, count)?;
            }
            // A launch cannot be empty.
            Result::Ok(match count {
                Mixed::Static(count) => (b.index(count.max(1)), count > 0),
                Mixed::Dynamic(count) => (b.binary_with(arith::MaxSI::DEF, count, 1), false),
            })
        })?;
        b.set_operand(self.op, axis, size);

        let mut iteration = Mixed::Dynamic(gpu::Launch(b.op(self.op)).ids_and_sizes()[axis]);
        if let Some([map, _]) = dim.maps {
            iteration = apply(b, map, iteration)?;
        }
        let distance = b.mul(iteration, range.step);
        let counter = b.add(distance, range.lower).to_value(b);
        b.replace_uses(dim.counter, counter);
        if is_exact && dim.maps.is_none() && range.upper == dim.range.upper.folded(b) {
            return Ok(None);
        }
        let upper = dim.range.upper.to_value(b);
        Ok(Some(arith::cmpi(b, CmpIPredicate::Slt, counter, upper)))
    }
}

/// The numbers that the result of `op` is known not to exceed.
fn limits_of(op: OpRef) -> Vec<Mixed> {
    let cx = op.cx();
    match op.kind() {
        arith::MinSI::KIND => op.operands().iter().copied().map(Mixed::Dynamic).collect(),
        affine::Min::KIND => {
            let map = affine::Min(op).map();
            let limit = |&result| affine::plain_bound(cx, map, &[result], op.operands());
            map.results.iter().filter_map(limit).collect()
        }
        _ => Vec::new(),
    }
}

fn apply(b: &mut Builder, map: &AffineMap, input: Mixed) -> Result<Mixed> {
    spirel_ir::ensure!(
        map.dims == 1 && map.inputs() == 1 && map.results.len() == 1,
        b.loc,
        "a map of a loop's `mapping` must have one dimension and one result"
    );
    if let Some(number) =
        input.as_static().and_then(|input| map.results[0].evaluate(b.cx, &[input], &[]))
    {
        return Ok(Mixed::Static(number));
    }
    let input = input.to_value(b);
    Ok(Mixed::Dynamic(affine::evaluate_map(b, map, &[input])?[0]))
}
