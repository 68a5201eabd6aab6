//! Reading the functions of a large module on several threads.
//!
//! The text is cut where a line looks like the start of a function. That is only a guess, so a
//! piece counts only if the one before it ends exactly where it starts, and if it stands alone.
//! From the first piece that does not, reading goes on in order, which also finds any error.

use memchr::memmem;

use super::bindings::Bindings;
use super::{ParseOptions, Parser};
use crate::{Block, Loc, Op, OpState, Position, Trait};

/// Less text than this is not worth cutting.
pub(super) const LEAST_BYTES: usize = 1 << 17;

/// About how many bytes of text an op takes.
pub(super) const OP_BYTES: usize = 50;

impl<'s> Parser<'s> {
    /// If a function starts here, reads as much of the region as it can into `block`.
    /// Says whether the region has had its try.
    #[inline(never)]
    pub(super) fn read_ahead(&mut self, block: Block) -> bool {
        if !self.may_read_ahead || self.rest().len() < LEAST_BYTES {
            return true;
        }
        let name = self.peek_word();
        if !self.cx.registry().op(name).is_some_and(|def| def.has(Trait::FunctionLike)) {
            return false;
        }
        let cuts = self.cuts(name);
        let pieces: Vec<_> = cuts.windows(2).map(|pair| (pair[0], pair[1])).collect();
        let bytes = cuts[cuts.len() - 1] - self.at;
        if pieces.len() < 2 || !self.cx.is_parallel(bytes / OP_BYTES) {
            return true;
        }
        let read = self
            .cx
            .map_parallel(pieces, bytes / OP_BYTES, |(start, end)| self.read_piece(start, end));
        for mut piece in read.into_iter().map_while(|piece| piece) {
            let ops: Vec<Op> =
                piece.body.entry().into_iter().flat_map(|own| own.ops()).map(|op| op.id).collect();
            for op in ops {
                let mut state = OpState::of(piece.body.op(op));
                state.nested = piece.body.replace_nested(op, None);
                let moved = self.body.create(&mut state);
                self.body.place(moved, Position::end(block));
            }
            self.awaited_locations.append(&mut piece.awaited_locations);
            (self.at, self.token_end) = (piece.at, piece.token_end);
        }
        true
    }

    /// How many spaces stand before the next token.
    pub(super) fn indent(&self) -> usize {
        self.text.as_bytes()[..self.at].iter().rev().take_while(|&&byte| byte == b' ').count()
    }

    /// Where the region that has the next op seems to end, by the indentation of its closing brace.
    pub(super) fn end_of_region(&mut self) -> Option<usize> {
        let length = match self.indent().checked_sub(2) {
            Some(outer) => {
                let closer = format!("\n{}}}", " ".repeat(outer));
                memmem::find(self.rest(), closer.as_bytes()).map(|at| at + 1 + outer)
            }
            None if self.depth == 0 => {
                // Resources may follow, whose pages are best left alone.
                let resources = memmem::find(self.rest(), b"\n{-#");
                Some(resources.map_or(self.rest().len(), |at| at + 1))
            }
            None => None,
        };
        // If this text is laid out otherwise, searching it again for each region would be slow.
        self.may_read_ahead = length.is_some();
        Some(self.at + length?)
    }

    /// Here, then a line that is indented like this one and starts with `name` after every so many
    /// bytes, up to the line that seems to close the region.
    fn cuts(&mut self, name: &str) -> Vec<usize> {
        let mut cuts = vec![self.at];
        let Some(end) = self.end_of_region() else { return cuts };
        let indent = self.indent();
        let opener = format!("\n{}{name}", " ".repeat(indent));
        let region = &self.text.as_bytes()[..end];
        let finder = memmem::Finder::new(&opener);
        let step = OP_BYTES * self.cx.piece_ops((end - self.at) / OP_BYTES);
        let mut from = self.at + step;
        while let Some(found) = region.get(from..).and_then(|rest| finder.find(rest)) {
            cuts.push(from + found + 1 + indent);
            from += found + step;
        }
        cuts.push(end);
        cuts
    }

    /// A parser that starts at `start`, with an empty block and no names.
    pub(super) fn piece_at(&self, start: usize) -> Parser<'s> {
        let options =
            ParseOptions { allow_unregistered: self.allow_unregistered, ..ParseOptions::default() };
        let mut piece = Parser {
            depth: self.depth,
            default_dialect: self.default_dialect,
            type_aliases: self.type_aliases.clone(),
            attr_aliases: self.attr_aliases.clone(),
            may_read_ahead: false,
            source: self.source,
            bindings: self.bindings.empty_like(),
            ..Parser::new(self.cx, self.text, start, &options)
        };
        let root = piece.body.add_root();
        piece.body.add_block(root);
        piece
    }

    /// The parser that has read the ops from `start` to just `end`, if they need nothing around them.
    fn read_piece(&self, start: usize, end: usize) -> Option<Parser<'s>> {
        let mut piece = Parser { bindings: Bindings::new(end - start), ..self.piece_at(start) };
        let block = piece.body.entry()?.id;
        while piece.at < end {
            piece.operation(block).ok()?;
        }
        let has_own_regions = |op: crate::OpRef| op.has_regions() && op.nested().is_none();
        let stands_alone = (piece.body.value_bound(), piece.body.block_bound()) == (0, 1)
            && piece.distinct.is_empty()
            && !piece.body.block(block).ops().any(has_own_regions);
        (piece.loc() == Loc::at(end) && stands_alone).then_some(piece)
    }
}
