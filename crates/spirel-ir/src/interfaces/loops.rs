//! Ops that may run their regions many times.

use smallvec::SmallVec;

use crate::{Mixed, OpRef, Value};

/// The values of one induction variable: from `lower` to just below `upper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopRange {
    pub lower: Mixed,
    pub upper: Mixed,
    pub step: Mixed,
    /// Whether the bounds are compared as unsigned numbers.
    pub is_unsigned: bool,
}

impl LoopRange {
    pub fn signed(lower: Mixed, upper: Mixed, step: Mixed) -> Self {
        Self { lower, upper, step, is_unsigned: false }
    }
}

pub type LoopRanges = SmallVec<[LoopRange; 3]>;

pub struct LoopLike {
    pub induction_vars: fn(OpRef<'_>) -> &[Value],
    /// A range for each induction variable; none unless all bounds are numbers or operands.
    pub ranges: fn(OpRef) -> Option<LoopRanges>,
    /// Whether its iterations may run in any order, or at once.
    pub is_parallel: bool,
}

impl LoopLike {
    /// For a loop that runs until its own regions end it.
    pub const UNCOUNTED: Self =
        Self { induction_vars: |_| &[], ranges: |_| None, is_parallel: false };
}

/// A loop-like op.
#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub op: OpRef<'a>,
    interface: &'static LoopLike,
}

impl<'a> Loop<'a> {
    pub fn induction_vars(self) -> &'a [Value] {
        (self.interface.induction_vars)(self.op)
    }

    pub fn ranges(self) -> Option<LoopRanges> {
        (self.interface.ranges)(self.op)
    }

    /// Its induction variable and the range of that, if it has just one.
    pub fn single_range(self) -> Option<(Value, LoopRange)> {
        let &[induction_var] = self.induction_vars() else { return None };
        Some((induction_var, self.ranges()?[0]))
    }

    pub fn is_parallel(self) -> bool {
        self.interface.is_parallel
    }
}

impl<'a> OpRef<'a> {
    #[inline]
    pub fn as_loop(self) -> Option<Loop<'a>> {
        self.def().loop_like.map(|interface| Loop { op: self, interface })
    }
}
