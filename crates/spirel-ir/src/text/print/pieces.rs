//! Writing the functions of a large module on several threads.

use super::Printer;
use super::names::Names;
use crate::{BlockRef, Body, OpRef};

/// Each piece gets a copy of the aliases, of which locations make too many.
const MOST_ALIASES: usize = 1000;
/// Room for the text of a typical op.
const OP_BYTES: usize = 80;

impl Printer<'_> {
    /// Writes the ops of a module's block, if threads pay and nothing ties one op's text to those
    /// before it. Says whether it did.
    pub(super) fn lines_in_pieces(&mut self, block: BlockRef) -> bool {
        let is_independent = block.body.value_bound() == 0
            && !self.aliases.is_collecting()
            && !self.cx.has_distinct_attrs();
        let weight = if self.aliases.count() > MOST_ALIASES { 0 } else { block.body.weight() };
        if !is_independent
            || block.first().is_none_or(|op| op.next().is_none())
            || !self.cx.is_parallel(weight)
        {
            return false;
        }
        let piece_ops = self.cx.piece_ops(weight);
        let mut pieces = Vec::<(Vec<OpRef>, Names)>::new();
        let mut room = 0;
        for op in block.ops() {
            if room == 0 {
                pieces.push(Default::default());
                room = piece_ops;
            }
            room = room.saturating_sub(1 + op.nested().map_or(0, Body::weight));
            if let Some((ops, names)) = pieces.last_mut() {
                ops.push(op);
                names.nested.extend(self.names.nested.remove_entry(&op.id));
            }
        }
        let Self { cx, indent, default_dialect, options, .. } = *self;
        let write = |(ops, names): (Vec<OpRef>, Names)| {
            let aliases = self.aliases.clone();
            let out = Vec::with_capacity(piece_ops * OP_BYTES);
            let mut piece = Printer {
                indent,
                default_dialect,
                aliases,
                names,
                out,
                ..Printer::new(cx, options)
            };
            ops.into_iter().for_each(|op| piece.line_of(op));
            (piece.out, piece.resources)
        };
        cx.stream_parallel(pieces, write, |(text, resources)| {
            self.resources.extend(resources);
            match &mut self.sink {
                Some(sink) => {
                    [std::mem::take(&mut self.out), text].iter().for_each(|part| sink(part))
                }
                None => self.out.extend(text),
            }
        });
        true
    }
}
