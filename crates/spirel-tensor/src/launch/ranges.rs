//! The least and the greatest that an `index` can be.

use rustc_hash::FxHashMap;
use spirel_dialects::{Mixed, arith, memref};
use spirel_ir::{Body, OpRef, Value};

use crate::marks;

/// The most elements of a buffer, and the most iterations of a loop on the device.
pub const MOST_POSITIONS: i64 = i32::MAX as i64;

/// How far back the definitions of a value are followed.
const MOST_DEPTH: u32 = 32;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub least: i64,
    pub most: i64,
}

impl Range {
    const ANY: Self = Self { least: i64::MIN, most: i64::MAX };
    pub const SIZE: Self = Self { least: 0, most: MOST_POSITIONS };

    /// The smallest that has all `numbers`. Where one overflows, the result wraps to anything.
    fn spanning(numbers: impl IntoIterator<Item = Option<i64>>) -> Self {
        let mut span = Self { least: i64::MAX, most: i64::MIN };
        for number in numbers {
            let Some(number) = number else { return Self::ANY };
            span = Self { least: span.least.min(number), most: span.most.max(number) };
        }
        span
    }

    /// For an `op` that is monotonic in each operand.
    fn combine(self, other: Self, op: fn(i64, i64) -> Option<i64>) -> Self {
        let corners = [self.least, self.most].map(|a| [other.least, other.most].map(|b| op(a, b)));
        Self::spanning(corners.into_iter().flatten())
    }

    fn union(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub fn within(self, other: Self) -> Self {
        let least = self.least.max(other.least);
        Self { least, most: self.most.min(other.most).max(least) }
    }

    /// Whether 32 bits hold each number. The least of them is left out, as dividing it overflows.
    pub fn is_narrow(self) -> bool {
        -MOST_POSITIONS <= self.least && self.most <= MOST_POSITIONS
    }
}

pub(super) struct Ranges<'a> {
    body: &'a Body,
    known: FxHashMap<Value, Range>,
}

impl<'a> Ranges<'a> {
    pub fn new(body: &'a Body) -> Self {
        Self { body, known: FxHashMap::default() }
    }

    /// Takes it that `value` is in `range`, as the host will check before the launch.
    pub fn assume(&mut self, value: Value, range: Range) {
        let range = self.of(value).within(range);
        self.known.insert(value, range);
    }

    pub fn of(&mut self, value: Value) -> Range {
        self.at_depth(value, 0)
    }

    fn at_depth(&mut self, value: Value, depth: u32) -> Range {
        if let Some(&range) = self.known.get(&value) {
            return range;
        }
        let range = match (self.body.constant_int(value), self.body.defining_op(value)) {
            (Some(number), _) => Range { least: number, most: number },
            _ if depth >= MOST_DEPTH => Range::ANY,
            (_, Some(op)) => self.of_result(op, depth + 1),
            (_, None) => self.of_counter(value, depth + 1).unwrap_or(Range::ANY),
        };
        self.known.insert(value, range);
        range
    }

    fn of_counter(&mut self, value: Value, depth: u32) -> Option<Range> {
        let repeated = self.body.defining_block(value)?.parent()?.as_loop()?;
        let dim = repeated.induction_vars().iter().position(|&counter| counter == value)?;
        let range = Some(repeated.ranges()?[dim]).filter(|range| !range.is_unsigned)?;
        let [lower, upper] = [range.lower, range.upper].map(|bound| match bound {
            Mixed::Static(number) => Range { least: number, most: number },
            Mixed::Dynamic(value) => self.at_depth(value, depth),
        });
        Some(Range { least: lower.least, most: upper.most.saturating_sub(1).max(lower.least) })
    }

    fn of_result(&mut self, op: OpRef, depth: u32) -> Range {
        let cx = op.cx();
        let is_index = |position: usize| op.operand_type(position) == spirel_ir::Type::INDEX;
        match op.kind() {
            memref::Dim::KIND => return Range::SIZE,
            arith::IndexCast::KIND | arith::IndexCastUI::KIND if !is_index(0) => {
                let Some(bits @ ..64) = op.operand_type(0).int_width(cx) else { return Range::ANY };
                return if op.kind() == arith::IndexCast::KIND {
                    Range { least: -(1 << bits) / 2, most: ((1 << bits) - 1) / 2 }
                } else {
                    Range { least: 0, most: (1 << bits) - 1 }
                };
            }
            arith::Select::KIND if is_index(1) => {
                return self
                    .at_depth(op.operand(1), depth)
                    .union(self.at_depth(op.operand(2), depth));
            }
            _ => {}
        }
        let &[left, right] = op.operands() else { return Range::ANY };
        if !is_index(0) || !is_index(1) {
            return Range::ANY;
        }
        let [mut left, mut right] = [left, right].map(|operand| self.at_depth(operand, depth));
        if op.attr(marks::IN_RANGE).is_some() {
            left = left.within(Range::SIZE);
            right = right.within(Range { least: 1, ..Range::SIZE });
        }
        let is_positive = right.least > 0;
        let is_natural = left.least >= 0;
        let below_divisor = Range { least: 0, most: right.most.saturating_sub(1) };
        match op.kind() {
            arith::AddI::KIND => left.combine(right, i64::checked_add),
            arith::SubI::KIND => left.combine(right, i64::checked_sub),
            arith::MulI::KIND => left.combine(right, i64::checked_mul),
            arith::MinSI::KIND => left.combine(right, |a, b| Some(a.min(b))),
            arith::MaxSI::KIND => left.combine(right, |a, b| Some(a.max(b))),
            arith::DivSI::KIND if is_positive => left.combine(right, i64::checked_div),
            arith::DivUI::KIND if is_positive && is_natural => {
                left.combine(right, i64::checked_div)
            }
            // Neither is further from zero than what is divided.
            arith::FloorDivSI::KIND | arith::CeilDivSI::KIND if is_positive => {
                left.union(Range { least: 0, most: 0 })
            }
            arith::RemUI::KIND if is_positive => below_divisor,
            arith::RemSI::KIND if is_positive && is_natural => below_divisor,
            arith::RemSI::KIND if is_positive => {
                Range { least: -below_divisor.most, ..below_divisor }
            }
            arith::AndI::KIND if right.least >= 0 => Range { least: 0, most: right.most },
            _ => Range::ANY,
        }
    }
}
