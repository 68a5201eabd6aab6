//! Remembers which signatures fit their op's declaration. Most ops repeat one that came before.

use std::cell::Cell;

use super::shape::check_shape;
use super::types::check_types;
use crate::{OpRef, Result};

const SLOTS: usize = 512;

/// All that [`check_shape`] and [`check_types`] read of an op with no regions or successors: its
/// kind, its numbers of parts, their types, and its properties.
#[derive(Clone, Copy, PartialEq)]
struct Signature([u32; 8]);

struct Memo {
    /// Handles mean something only in their context.
    context: Cell<u64>,
    fitting: [Cell<Signature>; SLOTS],
}

thread_local! {
    static MEMO: Memo = const {
        Memo { context: Cell::new(0), fitting: [const { Cell::new(Signature::NONE) }; SLOTS] }
    };
}

impl Signature {
    /// No op has it, since each has its second word set.
    const NONE: Self = Self([0; 8]);

    /// The signature and its hash, unless the op has too many parts.
    #[inline]
    fn of(op: OpRef) -> Option<(Self, u32)> {
        let operands = op.operands();
        let results = op.results();
        let props = op.props();
        let mut words = [0; 8];
        if !op.is_plain() || 2 + operands.len() + results.len() + props.len() > words.len() {
            return None;
        }
        (words[0], words[1]) =
            (op.kind().0, (1 << 16 | operands.len() << 8 | results.len()) as u32);
        let mut length = 2;
        let mut hash = words[0];
        let mut push = |index: usize| {
            words[length % words.len()] = index as u32;
            (length, hash) = (length + 1, (hash ^ index as u32).wrapping_mul(0x9E37_79B9));
        };
        operands.iter().for_each(|&operand| push(op.ty(operand).index()));
        results.for_each(|result| push(op.ty(result).index()));
        props.iter().for_each(|prop| push(prop.map_or(0, |attr| attr.index() + 1)));
        Some((Self(words), hash))
    }
}

/// Checks `op` against its declaration.
#[inline]
pub(super) fn check_declared(op: OpRef) -> Result {
    let Some((signature, hash)) = Signature::of(op) else { return check(op) };
    MEMO.with(|memo| {
        if memo.context.get() != op.cx().serial_number() {
            memo.start(op.cx().serial_number());
        }
        let slot = &memo.fitting[(hash >> 22) as usize % SLOTS];
        if slot.get() != signature {
            check(op)?;
            slot.set(signature);
        }
        Ok(())
    })
}

#[inline(never)]
fn check(op: OpRef) -> Result {
    check_shape(op)?;
    check_types(op)
}

impl Memo {
    #[cold]
    fn start(&self, context: u64) {
        if self.context.replace(context) != 0 {
            self.fitting.iter().for_each(|slot| slot.set(Signature::NONE));
        }
    }
}
