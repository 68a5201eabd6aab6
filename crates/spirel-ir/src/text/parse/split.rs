//! Reading one large function on several threads.
//!
//! Its first block is cut where a line looks like the start of an op. In a later piece, the values
//! of earlier ones are placeholders, which get their meaning when the piece is appended. As in
//! [`ahead`](super::ahead), a piece counts only if all fits, and else reading goes on in order.

use memchr::memmem;

use super::Parser;
use super::ahead::{LEAST_BYTES, OP_BYTES};
use crate::{Block, Loc, Result, Value};

/// A guess by the length of a text sets no more than this many ops aside.
const MOST_RESERVED_OPS: usize = 1 << 20;

impl<'s> Parser<'s> {
    /// At the first op of a function, reads as much as it can into `block`, if that is much.
    // Its large frame must not be part of each level of regions.
    #[inline(never)]
    pub(super) fn read_split(&mut self, block: Block) -> Result {
        let Some(end) = self.end_of_large_function() else { return Ok(()) };
        let ops = (end - self.at) / OP_BYTES;
        // Lowering will add to them.
        self.body.borrow_room_for((ops + ops / 2).min(MOST_RESERVED_OPS));
        let cuts = self.even_cuts(end);
        let pieces: Vec<_> =
            cuts.windows(2).map(|pair| (self.piece_at(pair[0]), pair[1])).collect();

        let cx = self.cx;
        let first_cut = cuts[0];
        let read_piece = |(mut piece, end): (Self, usize)| {
            let block = piece.body.entry()?.id;
            piece.body.borrow_room_for(((end - piece.at) / OP_BYTES).min(MOST_RESERVED_OPS));
            piece.read_up_to(block, end).ok()?;
            Some((piece, end))
        };
        let (first, later) = cx.join(
            ops,
            || self.read_up_to(block, first_cut),
            || cx.map_parallel(pieces, ops, read_piece),
        );
        first?;
        let mut start = first_cut;
        for (piece, end) in later.into_iter().map_while(|piece| piece) {
            if self.loc() != Loc::at(start) || !self.append_piece(block, piece) {
                break;
            }
            start = end;
        }
        // To guess wrongly for each function would be slow.
        self.may_read_ahead &= self.at == end;
        Ok(())
    }

    fn end_of_large_function(&mut self) -> Option<usize> {
        if !self.may_read_ahead || self.rest().len() < LEAST_BYTES {
            return None;
        }
        // A search would bring the pages of weights into memory.
        if self.source.is_some_and(|source| source.has_hex_runs()) {
            return None;
        }
        self.end_of_region().filter(|end| end - self.at >= LEAST_BYTES)
    }

    /// Where the pieces after the first begin, one for each other thread, and then `end`.
    fn even_cuts(&self, end: usize) -> Vec<usize> {
        let text = &self.text.as_bytes()[..end];
        let bytes = end - self.at;
        let count = self.cx.thread_count().min(2 * bytes / LEAST_BYTES);
        let opener = format!("\n{}%", " ".repeat(self.indent()));
        let mut cuts = Vec::new();
        for number in 1..count {
            let from = cuts.last().copied().unwrap_or(0).max(self.at + number * (bytes / count));
            let Some(found) = memmem::find(&text[from..], opener.as_bytes()) else { break };
            cuts.push(from + found + opener.len() - 1);
        }
        cuts.push(end);
        cuts
    }

    /// Reads ops until `end`, or until their block ends.
    fn read_up_to(&mut self, block: Block, end: usize) -> Result {
        while self.at < end && !matches!(self.peek(), b'^' | b'}') {
            self.operation(block)?;
        }
        Ok(())
    }

    /// Takes over what `piece` has read, if it would have read the same itself, and says so.
    fn append_piece(&mut self, block: Block, mut piece: Self) -> bool {
        let Some(outer) = self.meanings_for(&piece) else { return false };
        let fits = outer.len() == piece.body.placeholder_count()
            && !piece.scopes.has_blocks()
            && piece.distinct.is_empty()
            && self.scopes.early_uses().next().is_none()
            && !self.bindings.clashes_with(&piece.bindings);
        if fits {
            let values = self.body.append(block, piece.body, &outer);
            self.bindings.take_over(&piece.bindings, |value| values[value.index()]);
            self.awaited_locations.append(&mut piece.awaited_locations);
            (self.at, self.token_end) = (piece.at, piece.token_end);
        }
        fits
    }

    /// Each placeholder that `piece` still has, with the value here that it stands for.
    fn meanings_for(&self, piece: &Self) -> Option<Vec<(Value, Value)>> {
        let meaning = |(name, placeholder)| {
            let value = self.known_value(name)?;
            (self.body.ty(value) == piece.body.ty(placeholder)).then_some((placeholder, value))
        };
        piece.scopes.early_uses().map(meaning).collect()
    }
}
