//! Writing the functions of a large module on several threads.

use super::Printer;
use super::names::Names;
use crate::{BlockRef, Body, OpRef};

const PIECE_OPS: usize = 2000;

impl Printer<'_> {
    /// Writes the ops of a module's block, if threads pay and nothing ties one op's text to those
    /// before it. Says whether it did.
    pub(super) fn lines_in_pieces(&mut self, block: BlockRef) -> bool {
        let is_independent = block.body.value_bound() == 0
            && !self.aliases.is_collecting()
            && !self.cx.has_distinct_attrs();
        // Each piece gets a copy of the aliases, of which locations have too many.
        let weight = if self.options.has_locations() { 0 } else { block.body.weight() };
        if !is_independent
            || block.first().is_none_or(|op| op.next().is_none())
            || !self.cx.is_parallel(weight)
        {
            return false;
        }
        let (mut pieces, mut room) = (Vec::<(Vec<OpRef>, Names)>::new(), 0);
        for op in block.ops() {
            if room == 0 {
                pieces.push(Default::default());
                room = PIECE_OPS;
            }
            room = room.saturating_sub(1 + op.nested().map_or(0, Body::weight));
            if let Some((ops, names)) = pieces.last_mut() {
                ops.push(op);
                names.nested.extend(self.names.nested.remove_entry(&op.id));
            }
        }
        let written = self.cx.map_parallel(pieces, weight, |(ops, names)| {
            let (indent, default_dialect, aliases) =
                (self.indent, self.default_dialect, self.aliases.clone());
            let mut piece = Printer {
                indent,
                default_dialect,
                aliases,
                names,
                ..Printer::new(self.cx, self.options)
            };
            ops.into_iter().for_each(|op| piece.line_of(op));
            (piece.out, piece.resources)
        });
        self.out.reserve(written.iter().map(|(text, _)| text.len()).sum::<usize>() + PIECE_OPS);
        for (text, resources) in written {
            self.out.push_str(&text);
            self.resources.extend(resources);
        }
        true
    }
}
