//! A long reduction with few results leaves a device idle. So one launch reduces its parts, and the
//! loop that stays behind only combines those.

use rustc_hash::FxHashSet;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, memref, scf};
use spirel_ir::{Attr, Body, Builder, Context, Mapping, Op, OpRef, Position, Type, Value};

use crate::buffers::{allocate, load, parallel_loop};
use crate::device::Device;
use crate::launch::lengths_of;
use crate::marks;
use crate::nest::{marked_nests, ops_of, values_in};
use crate::schedule::{Dims, Reduction, Shape};

/// The steps of one part.
const PART: i64 = 4096;
/// A workgroup gets through fewer steps than this in about the time of one more launch.
const LEAST_STEPS: i64 = 4 * PART;
/// More results than this are work enough for a device.
const MOST_RESULTS: i64 = 64;

/// A loop directly in a nest.
struct Split {
    outermost: Op,
    reduction: Reduction,
    /// The dimensions of the nest that it depends on.
    dims: Dims,
    /// The iterations of its longest loop that one part has.
    part: i64,
}

pub fn split_reductions(cx: &Context, body: &mut Body, device: &Device) {
    for nest in marked_nests(body) {
        let is_long = |op: OpRef| {
            op.attr(marks::UNORDERED).is_some() && steps_of(op).is_none_or(|it| it >= LEAST_STEPS)
        };
        let ops = scf::Parallel(body.op(nest)).contents().block().ops();
        let long: Vec<Op> = ops.filter(|&op| is_long(op)).map(|op| op.id).collect();
        for outermost in long {
            if let Some(split) = Split::of(body.op(nest), outermost, device) {
                split.apply(&mut Builder::before(cx, body, nest), nest);
            }
        }
    }
}

/// The iterations of a loop, times those of each loop that is in the one before.
fn trips_in(outermost: OpRef) -> impl Iterator<Item = Option<i64>> {
    let loops = std::iter::successors(outermost.cast::<scf::For>(), |outer| {
        outer.body().ops().find_map(OpRef::cast)
    });
    loops.map(|repeated| repeated.trip_count().map(|trips| trips as i64))
}

fn steps_of(outermost: OpRef) -> Option<i64> {
    trips_in(outermost).try_fold(1, |steps: i64, trips| Some(steps.saturating_mul(trips?)))
}

impl Split {
    fn of(nest: OpRef, outermost: Op, device: &Device) -> Option<Self> {
        let body = nest.body;
        let shape = Shape::of(nest);
        let dims = shape.dims_of(body.op(outermost));
        let lengths = shape.lengths.iter().enumerate().filter(|(dim, _)| dims >> dim & 1 != 0);
        let results = lengths
            .map(|(_, &length)| length)
            .try_fold(1, |all: i64, it| Some(all.saturating_mul(it?)));
        let has_few_results = results.is_some_and(|results| results <= MOST_RESULTS);
        if !shape.is_formula || !has_few_results && !device.caps_loops {
            return None;
        }
        let reduction = Reduction::of(body.op(outermost))?;
        let (longest, longest_trips) = reduction.longest;
        // The host works out how many parts there are.
        let length = scf::For(body.op(longest)).upper_bound();
        let is_known_to_host = body.ty(length) == Type::INDEX && !values_in(nest).contains(&length);
        let known_steps = trips_in(body.op(outermost)).flatten().fold(1, i64::saturating_mul);
        let steps_in_each =
            (known_steps / longest_trips.map_or(1, |trips| trips.max(1) as i64)).max(1);
        let part = (PART / steps_in_each).max(1);
        is_known_to_host.then_some(Self { outermost, reduction, dims, part })
    }

    /// `b` stands before `nest`.
    fn apply(&self, b: &mut Builder, nest: Op) {
        let cx = b.cx;
        let length = Mixed::of(b, scf::For(b.op(self.reduction.longest.0)).upper_bound());
        let (part, parts) = match length {
            Mixed::Static(length) => {
                (Mixed::Static(self.part), Mixed::Static((length + self.part - 1) / self.part))
            }
            Mixed::Dynamic(length) => (
                Mixed::Dynamic(b.binary_with(arith::MinSI::DEF, length, self.part)),
                Mixed::Dynamic(b.binary_with(arith::CeilDivSI::DEF, length, self.part)),
            ),
        };
        let counters = Values::from_slice(scf::Parallel(b.op(nest)).induction_vars());
        let dims = (0..counters.len()).filter(|dim| self.dims >> dim & 1 != 0);
        let lengths = lengths_of(b.op(nest));
        let sizes: MixedList = dims.clone().map(|dim| lengths[dim]).chain([parts]).collect();
        let results = b.results_of(self.outermost);
        let shape = Mixed::split(&sizes).0;
        let buffers: Values = (results.iter())
            .map(|&result| allocate(b, cx.memref_type(&shape, b.ty(result), None, None), &sizes))
            .collect();
        let zero = b.index(0);
        let one = b.index(1);
        let part = part.to_value(b);
        let parts = parts.to_value(b);

        let first_launch = parallel_loop(b, &sizes, |b, point| {
            let mut mapping = Mapping::default();
            mapping.values.extend(counters.iter().map(|&counter| (counter, zero)));
            mapping.values.extend(dims.clone().map(|dim| counters[dim]).zip(point.iter().copied()));
            let number = *point.last().expect("the parts are a dimension");
            let shares = self.reduce_part(b, mapping, number, part, length);
            for (share, &buffer) in shares.into_iter().zip(&buffers) {
                memref::Store::build(b, share, buffer, point);
            }
        });
        b.set_attr(first_launch, marks::LAUNCH, Some(Attr::UNIT));
        let whole = b.op(nest).attr(marks::DESCRIPTION).and_then(|text| text.as_str(cx));
        let description = format!("parts of {}", whole.unwrap_or("a reduction"));
        b.set_attr(first_launch, marks::DESCRIPTION, Some(cx.string(&description)));

        b.position = Position::after(b.op(nest));
        for &buffer in &buffers {
            memref::Dealloc::build(b, buffer);
        }

        b.go_before(self.outermost);
        let inits =
            Values::from_slice(b.op(self.outermost).entry_operands().expect("it is a loop"));
        let totals = b.for_loop([zero, parts, one], &inits, |b, number, so_far| {
            let indices: Values = dims.map(|dim| counters[dim]).chain([number]).collect();
            let combine = |position: usize| {
                let share = load(b, buffers[position], &indices);
                b.binary(self.reduction.combiners[position].def, so_far[position], share)
            };
            (0..so_far.len()).map(combine).collect()
        });
        let combining = b.defining_op(totals[0]).expect("it is a loop's result").id;
        b.set_attr(combining, marks::UNORDERED, Some(Attr::UNIT));
        b.replace_op(self.outermost, &totals);
    }

    /// Copies the loop and what it needs, for the part `number` of the `length` iterations.
    fn reduce_part(
        &self,
        b: &mut Builder,
        mut mapping: Mapping,
        number: Value,
        part: Value,
        length: Mixed,
    ) -> Values {
        for op in needed_by(b.op(self.outermost)) {
            b.body.copy_op(None, op, b.position, &mut mapping);
        }
        let first = b.binary(arith::MulI::DEF, number, part);
        let inits = b.op(self.outermost).entry_operands().expect("it is a loop");
        let inits: Values = inits.iter().map(|&init| mapping.value(init)).collect();
        let combiners = self.reduction.combiners.iter().zip(inits);
        let neutral: Values = combiners.map(|(combiner, init)| combiner.start(b, init)).collect();
        let copy = b.body.copy_op(None, self.outermost, b.position, &mut mapping);
        let copied = Reduction::of(b.op(copy)).expect("it is a copy of one");
        let end = b.position;

        let mut operands = Values::from_slice(b.op(copy).operands());
        let first_init = operands.len() - neutral.len();
        operands[first_init..].copy_from_slice(&neutral);
        b.set_operands(copy, &operands);
        let longest = scf::For(b.op(copied.longest.0));
        let counter = longest.induction_var();
        b.position = Position::start(b, longest.body().id);
        b.set_operand_group(copied.longest.0, 1, &[part]);

        // The last part may stick out. It then repeats the last iteration, and leaves out its term.
        let in_part = b.placeholder(Type::INDEX);
        let mut step = b.binary(arith::AddI::DEF, first, in_part);
        if length.as_static().is_none_or(|length| length % self.part != 0) {
            let last = b.add(length, Mixed::Static(-1)).to_value(b);
            let is_inside = arith::cmpi(b, CmpIPredicate::Ule, step, last);
            step = b.binary(arith::MinUI::DEF, step, last);
            leave_out_terms(b, copied.innermost, is_inside, &neutral);
        }
        b.replace_uses(counter, step);
        b.replace_uses(in_part, counter);
        b.position = end;
        b.results_of(copy)
    }
}

/// Has the innermost loop of a reduction combine `neutral` in place of its terms, unless `is_kept`.
fn leave_out_terms(b: &mut Builder, innermost: Op, is_kept: Value, neutral: &[Value]) {
    for (number, &neutral) in neutral.iter().enumerate() {
        let repeated = scf::For(b.op(innermost));
        let combining = b.defining_op(repeated.yielded()[number]).expect("it is a reduction");
        let position = usize::from(combining.operand(0) == repeated.iter_args()[number]);
        let term = combining.operand(position);
        let combining = combining.id;
        b.go_before(combining);
        let term = arith::select(b, is_kept, term, neutral);
        b.set_operand(combining, position, term);
    }
}

/// The ops before `user` in its block that it depends on, in their order.
fn needed_by(user: OpRef) -> Vec<Op> {
    let body = user.body;
    let operands = |op: OpRef| ops_of(op).into_iter().flat_map(|inner| body.op(inner).operands());
    let mut needed: FxHashSet<Value> = operands(user).copied().collect();
    let mut ops = Vec::new();
    for op in std::iter::successors(user.prev(), |op| op.prev()) {
        if op.results().any(|result| needed.contains(&result)) {
            needed.extend(operands(op));
            ops.push(op.id);
        }
    }
    ops.reverse();
    ops
}
