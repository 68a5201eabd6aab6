//! Chooses the loops that run on the device, and has each compute there what it would on the host.

mod asserts;
mod ranges;
mod reduce;
mod sequential;
mod sizes;
mod support;
mod wide;

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, cf, gpu, scf};
use spirel_ir::{Attr, Body, Builder, Context, Op, OpRef, Position, Value};
use spirel_transforms::Simplify;

use self::ranges::MOST_POSITIONS;
pub use self::sequential::launch_sequential;
pub use self::sizes::fold_workgroup_sizes;
pub use self::support::Support;
use self::wide::IndexNeeds;
use crate::marks;

/// Which parallel loops of a module may move to the device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    AllLoops,
    /// Only those that were linalg ops or ops on tensors. A module with kernels of its own has
    /// decided where the loops that it spells out run.
    StructuredOps,
}

impl Scope {
    pub fn includes(self, op: OpRef) -> bool {
        let is_on_host = || op.ancestors().all(|outer| outer.kind() != gpu::Launch::KIND);
        op.kind() == scf::Parallel::KIND
            && (self == Self::AllLoops || op.attr(marks::DESCRIPTION).is_some() && is_on_host())
    }
}

/// Marks each outermost parallel loop that the device can run, and says whether there was one.
pub fn choose_launches(cx: &Context, body: &mut Body, support: &Support, scope: Scope) -> bool {
    let is_candidate = |op: OpRef| {
        op.kind() == scf::Parallel::KIND
            && [op].into_iter().chain(op.ancestors()).any(|it| scope.includes(it))
    };
    let loops = body.all_ops().into_iter().filter(|&op| is_candidate(body.op(op)));
    let loops: Vec<Op> = loops.collect();
    for &op in &loops {
        normalize(&mut Builder::before(cx, body, op), op);
    }

    let mut chosen = Vec::new();
    for op in loops {
        let nest = body.op(op);
        if nest.ancestors().any(crate::nest::is_marked)
            || !support.can_launch(nest)
            || is_too_long(nest)
        {
            continue;
        }
        let needs =
            if support.keeps_wide_index { IndexNeeds::of(nest) } else { IndexNeeds::default() };
        if needs.are_wide && !needs.can_widen {
            continue;
        }
        body.set_attr(op, marks::LAUNCH, Some(Attr::UNIT));
        chosen.push((op, needs));
    }

    let mut checks = asserts::Checks::default();
    let has_launches = !chosen.is_empty();
    for (mut op, needs) in chosen {
        let b = &mut Builder::before(cx, body, op);
        let count = count_iterations(b, op);
        for size in needs.sizes {
            assert_fits(b, Mixed::Dynamic(size));
        }
        if needs.are_wide {
            wide::widen(b, op, &needs.narrow_loops);
        }
        if b.op(op).results().len() > 0 {
            op = reduce::split_among_threads(b, op, count);
        }
        checks.move_to_host(b, op);
    }
    checks.place(cx, body);
    if has_launches {
        // Constant bounds then reach the kernels as constants, and not as arguments.
        Simplify { licm: false, ..Simplify::ALL }.run(cx, body);
    }
    has_launches
}

/// Makes a parallel loop count from 0 by steps of 1, to lengths that are not negative.
fn normalize(b: &mut Builder, op: Op) {
    let nest = scf::Parallel(b.op(op));
    let counters = Values::from_slice(nest.induction_vars());
    let ranges = nest.ranges();
    let block = nest.contents().block().id;
    let mut lengths = Values::new();
    for (&counter, range) in counters.iter().zip(&ranges) {
        let [lower, upper, step] = [range.lower, range.upper, range.step].map(|it| it.folded(b));
        lengths.push(trip_count(b, lower, upper, step).to_value(b));
        if (lower, step) == (Mixed::Static(0), Mixed::Static(1)) {
            continue;
        }
        let number = b.placeholder(spirel_ir::Type::INDEX);
        let original = b.at(Position::start(b, block), |b| {
            let distance = b.mul(Mixed::Dynamic(number), step);
            b.add(distance, lower).to_value(b)
        });
        b.replace_uses(counter, original);
        b.replace_uses(number, counter);
    }
    let [zeros, ones] = [0, 1].map(|number| Values::from_elem(b.index(number), counters.len()));
    for (group, bounds) in [zeros, lengths, ones].iter().enumerate() {
        b.set_operand_group(op, group, bounds);
    }
}

/// How many iterations a loop has.
pub fn trip_count(b: &mut Builder, lower: Mixed, upper: Mixed, step: Mixed) -> Mixed {
    if let (Mixed::Static(lower), Mixed::Static(upper), Mixed::Static(step @ 1..)) =
        (lower, upper, step)
    {
        let distance = upper.saturating_sub(lower).max(0);
        return Mixed::Static(distance.unsigned_abs().div_ceil(step.unsigned_abs()) as i64);
    }
    let mut length = upper.to_value(b);
    if lower != Mixed::Static(0) {
        let lower = lower.to_value(b);
        length = b.binary(arith::SubI::DEF, length, lower);
    }
    if step != Mixed::Static(1) {
        let step = step.to_value(b);
        length = b.binary(arith::CeilDivSI::DEF, length, step);
    }
    Mixed::Dynamic(b.binary_with(arith::MaxSI::DEF, length, 0))
}

/// The lengths of a normalized loop.
pub(crate) fn lengths_of(nest: OpRef) -> MixedList {
    scf::Parallel(nest).upper_bound().iter().map(|&length| Mixed::of(nest.body, length)).collect()
}

fn is_too_long(nest: OpRef) -> bool {
    let known = lengths_of(nest).into_iter().filter_map(Mixed::as_static);
    known.fold(1, i64::saturating_mul) > MOST_POSITIONS
}

/// The iterations of a normalized loop. The host checks that a kernel can count that far.
fn count_iterations(b: &mut Builder, op: Op) -> Mixed {
    let mut lengths = lengths_of(b.op(op));
    // With the numbers first, no product of checked factors can overflow.
    lengths.sort_by_key(|length| length.as_static().is_none());
    let mut count = Mixed::Static(1);
    for length in lengths {
        assert_fits(b, length);
        count = b.mul(count, length);
        if count != length {
            assert_fits(b, count);
        }
    }
    count
}

fn assert_fits(b: &mut Builder, count: Mixed) {
    let Mixed::Dynamic(count) = count else { return };
    let most: Value = b.index(MOST_POSITIONS);
    let fits = arith::cmpi(b, CmpIPredicate::Ule, count, most);
    let message = "a loop on the device can have at most 2147483647 iterations";
    cf::Assert::build(b, fits, b.cx.string(message));
}
