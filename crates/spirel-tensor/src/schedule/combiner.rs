//! Reductions whose steps can be taken in any order and by any thread.

use smallvec::SmallVec;
use spirel_dialects::gpu::AllReduceOperation;
use spirel_dialects::{arith, scf};
use spirel_ir::{Builder, Op, OpDef, OpRef, Type, Value};

use crate::marks;

/// The op that takes a step's value into a carried one.
#[derive(Clone, Copy)]
pub struct Combiner {
    pub def: &'static OpDef,
    pub across_threads: AllReduceOperation,
}

/// A nest of unordered loops in which each carried value is only combined with new ones.
pub struct Reduction {
    pub combiners: SmallVec<[Combiner; 2]>,
    /// The one of its loops that has most iterations, and those if they are known.
    pub longest: (Op, Option<u64>),
    pub innermost: Op,
}

impl Reduction {
    pub fn of(outermost: OpRef) -> Option<Self> {
        let mut repeated = outermost.cast::<scf::For>()?;
        let mut longest = (repeated.id, Some(0));
        loop {
            repeated.attr(marks::UNORDERED)?;
            let body = repeated.0.body;
            // A dynamic loop counts as the longest, and an inner one wins a tie.
            let trips = repeated.trip_count();
            if trips.unwrap_or(u64::MAX) >= longest.1.unwrap_or(u64::MAX) {
                longest = (repeated.id, trips);
            }
            let carried = repeated.iter_args();
            let yielded = repeated.yielded();
            if !carried.iter().chain(yielded).all(|&value| body.has_one_use(value)) {
                return None;
            }
            let Some(inner) = body.defined_by::<scf::For>(*yielded.first()?) else {
                let combiners = carried
                    .iter()
                    .zip(yielded)
                    .map(|(&old, &new)| Combiner::of(body.defining_op(new)?, old));
                let combiners = combiners.collect::<Option<_>>()?;
                return Some(Self { combiners, longest, innermost: repeated.id });
            };
            let only_passes_on = inner.entry_operands() == Some(carried)
                && inner.results().eq(yielded.iter().copied());
            repeated = Some(inner).filter(|_| only_passes_on)?;
        }
    }
}

impl Combiner {
    fn of(op: OpRef, carried: Value) -> Option<Self> {
        let across_threads = match op.kind() {
            arith::AddF::KIND | arith::AddI::KIND => AllReduceOperation::Add,
            arith::MulF::KIND | arith::MulI::KIND => AllReduceOperation::Mul,
            arith::MaximumF::KIND => AllReduceOperation::MaximumF,
            arith::MinimumF::KIND => AllReduceOperation::MinimumF,
            arith::MaxNumF::KIND => AllReduceOperation::MaxNumF,
            arith::MinNumF::KIND => AllReduceOperation::MinNumF,
            arith::MaxSI::KIND => AllReduceOperation::MaxSI,
            arith::MinSI::KIND => AllReduceOperation::MinSI,
            arith::MaxUI::KIND => AllReduceOperation::MaxUI,
            arith::MinUI::KIND => AllReduceOperation::MinUI,
            arith::AndI::KIND => AllReduceOperation::And,
            arith::OrI::KIND => AllReduceOperation::Or,
            arith::XOrI::KIND => AllReduceOperation::Xor,
            _ => return None,
        };
        // A narrow sum rounds at each step, so another order would change it by too much.
        let is_wide = matches!(op.result_type(), Type::F32 | Type::F64 | Type::I32 | Type::I64);
        (is_wide && op.operands().contains(&carried))
            .then_some(Self { def: op.def(), across_threads })
    }

    /// What each thread can start from, where the whole starts from `initial`.
    pub fn start(self, b: &mut Builder, initial: Value) -> Value {
        let ty = b.ty(initial);
        let (float, integer) = match self.across_threads {
            AllReduceOperation::Add | AllReduceOperation::Xor => (-0.0, 0),
            AllReduceOperation::Mul => (1.0, 1),
            // Taking a value in twice changes nothing.
            _ => return initial,
        };
        if ty.is_float(b.cx) {
            arith::float_constant(b, ty, float)
        } else {
            arith::int_constant(b, ty, integer)
        }
    }
}
