//! Remembers which signatures fit their op's declaration. Most ops repeat one that came before.

use std::cell::RefCell;

use super::shape::check_shape;
use super::types::check_types;
use crate::def::{Layout, MAX_KINDS};
use crate::{OpRef, Result};

/// The table starts small, since each of its pages costs a small input a fault.
const FIRST_SLOTS: usize = 1 << 8;
const MOST_SLOTS: usize = 1 << 12;

/// All that [`check_shape`] and [`check_types`] read of an op with no segments: its kind, its
/// numbers of parts, their types, and its properties. Each takes a field of bits.
#[derive(Clone, Copy, PartialEq)]
struct Signature(u128);

struct Memo {
    /// Handles mean something only in their context.
    context: u64,
    /// Its length is a power of two.
    fitting: Vec<Signature>,
    /// How many signatures it has been given since it last grew.
    additions: usize,
}

thread_local! {
    static MEMO: RefCell<Memo> =
        const { RefCell::new(Memo { context: 0, fitting: Vec::new(), additions: 0 }) };
}

impl Memo {
    #[inline]
    fn slot(&self, signature: Signature) -> usize {
        signature.hash() & self.fitting.len().wrapping_sub(1)
    }

    #[inline]
    fn has(&self, context: u64, signature: Signature) -> bool {
        self.context == context && self.fitting.get(self.slot(signature)) == Some(&signature)
    }

    fn add(&mut self, context: u64, signature: Signature) {
        let slots = self.fitting.len();
        if self.context != context {
            self.start_over(context, FIRST_SLOTS);
        } else if self.additions > 2 * slots && slots < MOST_SLOTS {
            self.start_over(context, 4 * slots);
        }
        let slot = self.slot(signature);
        self.fitting[slot] = signature;
        self.additions += 1;
    }

    fn start_over(&mut self, context: u64, slots: usize) {
        *self = Self { context, fitting: vec![Signature::NONE; slots], additions: 0 };
    }
}

impl Signature {
    /// No op has it, since each has its lowest bit set.
    const NONE: Self = Self(0);
    const MOST_PARTS: usize = 6;
    const PART_BITS: u32 = 17;
    const COUNT_BITS: u32 = 3;
    /// For four counts, the kind, and the lowest bit.
    const HEAD_BITS: u32 = 4 * Self::COUNT_BITS + MAX_KINDS.ilog2() + 1;

    /// None if the op has too many parts, or if one of them has too high a number.
    #[inline(always)]
    fn of(op: OpRef) -> Option<Self> {
        let operands = op.operands();
        let results = op.results();
        let props = op.props();
        let (regions, successors) =
            if op.is_plain() { (0, 0) } else { (op.region_count(), op.successors().len()) };
        let has_room = operands.len() + results.len() + props.len() <= Self::MOST_PARTS
            && (regions | successors) >> Self::COUNT_BITS == 0;
        if !has_room || op.def().operand_layout == Layout::Segmented {
            return None;
        }
        let counts = [regions, successors, operands.len(), results.len()];
        let counts = counts.iter().fold(0, |all, count| all << Self::COUNT_BITS | count);
        let head = (counts * MAX_KINDS + op.def().index()) << 1 | 1;
        // The handle of an integer takes a whole word. A constant has the room for that.
        if let ([], [Some(value)], 1) = (operands, props, results.len()) {
            let parts = u128::from(value.bits()) << u64::BITS | op.result_type().index() as u128;
            return Some(Self(parts << Self::HEAD_BITS | head as u128));
        }
        let mut parts = 0_u128;
        let mut all_bits = 0;
        let mut push = |number: usize| {
            parts = parts << Self::PART_BITS | number as u128;
            all_bits |= number;
        };
        operands.iter().for_each(|&operand| push(op.ty(operand).index()));
        results.for_each(|result| push(op.ty(result).index()));
        props.iter().for_each(|prop| push(prop.map_or(0, |attr| attr.bits() as usize)));
        (all_bits >> Self::PART_BITS == 0).then_some(Self(parts << Self::HEAD_BITS | head as u128))
    }

    #[inline]
    fn hash(self) -> usize {
        let folded = self.0 as u64 ^ ((self.0 >> 64) as u64).rotate_left(9);
        (folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - MOST_SLOTS.ilog2())) as usize
    }
}

/// Checks `op` against its declaration.
#[inline(always)]
pub(super) fn check_declared(op: OpRef) -> Result {
    let Some(signature) = Signature::of(op) else { return check(op) };
    let context = op.cx().serial_number();
    let is_known = MEMO.with_borrow(|memo| memo.has(context, signature));
    if is_known { Ok(()) } else { check_and_remember(op, signature) }
}

#[inline(never)]
fn check(op: OpRef) -> Result {
    check_shape(op)?;
    check_types(op)
}

#[inline(never)]
fn check_and_remember(op: OpRef, signature: Signature) -> Result {
    check(op)?;
    MEMO.with_borrow_mut(|memo| memo.add(op.cx().serial_number(), signature));
    Ok(())
}
