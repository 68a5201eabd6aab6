//! Arguments, decorations, names and lines: what is said about an id.

use spirel_ir::attrs::Location;
use spirel_ir::grammar::{Decoration, Opcode, Operand};
use spirel_ir::prelude::*;
use spirel_spirv::decoration_named;
use spirel_spirv::extended::{Piece, decoration_uses, encode_arguments};

use super::Writer;
use super::section::{Section, Words, push_text};

impl Writer<'_> {
    /// Appends `arguments`, laid out as the grammar's `operands`.
    pub(super) fn push_arguments(
        &mut self,
        words: &mut Words,
        operands: &[Operand],
        arguments: &[Attr],
        values: &[Value],
    ) -> Result {
        let pieces = encode_arguments(self.cx, operands, arguments);
        let pieces = pieces.map_err(|why| self.loc.error(format!("an instruction here {why}")))?;
        self.push_pieces(words, &pieces, values)
    }

    fn push_pieces(&mut self, words: &mut Words, pieces: &[Piece], values: &[Value]) -> Result {
        let mut values = values.iter();
        for &piece in pieces {
            match piece {
                Piece::Word(word) => words.push(word),
                Piece::Text(text) => push_text(words, text, self.loc)?,
                Piece::Id(argument) => words.push(self.argument_id(argument)?),
                Piece::Operand => match values.next() {
                    Some(&value) => words.push(self.value(value)?),
                    None => return Err(self.loc.error("`unit` stands for no operand here")),
                },
            }
        }
        Ok(())
    }

    /// The id of a type, a symbol, a string or a constant.
    pub(super) fn argument_id(&mut self, argument: Attr) -> Result<u32> {
        let cx = self.cx;
        if let Some(ty) = argument.as_type(cx) {
            self.ty(ty)
        } else if let Some(name) = argument.as_flat_symbol(cx) {
            self.symbol(name)
        } else if let Some(text) = argument.as_bytes(cx) {
            self.named_declaration(Opcode::String, text)
        } else {
            self.constant(argument, argument.ty(cx).unwrap_or(Type::NONE))
        }
    }

    /// Adds to `out` the annotations for one decoration, with no target yet.
    pub(super) fn annotate(
        &mut self,
        out: &mut Section,
        member: Option<u32>,
        decoration: Decoration,
        value: Attr,
    ) -> Result {
        let parameters = decoration.info().map_or(&[][..], |info| info.parameters());
        for arguments in decoration_uses(self.cx, value) {
            let pieces = encode_arguments(self.cx, parameters, &arguments)
                .map_err(|why| self.loc.error(format!("the decoration {decoration:?} {why}")))?;
            let has_ids = pieces.iter().any(|piece| matches!(piece, Piece::Id(_)));
            let only_text = self.decorates_strings
                && !pieces.is_empty()
                && pieces.iter().all(|piece| matches!(piece, Piece::Text(_)));
            let opcode = match (member, has_ids, only_text) {
                (None, true, _) => Opcode::DecorateId,
                (None, _, true) => Opcode::DecorateString,
                (None, ..) => Opcode::Decorate,
                (Some(_), true, _) => Opcode::MemberDecorateIdEXT,
                (Some(_), _, true) => Opcode::MemberDecorateString,
                (Some(_), ..) => Opcode::MemberDecorate,
            };
            let mut words: Words = [0].into_iter().chain(member).chain([decoration.0]).collect();
            self.push_pieces(&mut words, &pieces, &[])?;
            out.add_any(opcode, &words, self.loc)?;
        }
        Ok(())
    }

    /// The annotations for a dictionary. An attribute of some dialect is not for the binary.
    pub(super) fn annotations_of(&mut self, dict: Attr) -> Result<Section> {
        let cx = self.cx;
        let mut out = Section::default();
        for entry in dict.as_dict(cx).unwrap_or_default() {
            let name = entry.name.as_str(cx).unwrap_or_default();
            if name.contains('.') || name == "sym_visibility" {
                continue;
            }
            let Some(decoration) = decoration_named(name) else {
                return Err(self
                    .loc
                    .error(format!("the attribute `{name}` is no decoration of SPIR-V")));
            };
            self.annotate(&mut out, None, decoration, entry.value)?;
        }
        Ok(out)
    }

    #[inline(always)]
    pub(super) fn decorate(&mut self, target: u32, dict: Attr) -> Result {
        if dict == Attr::EMPTY_DICT { Ok(()) } else { self.decorate_with_all(target, dict) }
    }

    fn decorate_with_all(&mut self, target: u32, dict: Attr) -> Result {
        if let Some(known) = self.annotations.get(&dict) {
            self.out.annotations.add_for(known, target);
            return Ok(());
        }
        let annotations = self.annotations_of(dict)?;
        self.out.annotations.add_for(&annotations, target);
        self.annotations.insert(dict, annotations);
        Ok(())
    }

    pub(super) fn decorate_with(
        &mut self,
        target: u32,
        decoration: Decoration,
        value: Attr,
    ) -> Result {
        if let Some(known) = self.single_annotations.get(&(decoration, value)) {
            self.out.annotations.add_for(known, target);
            return Ok(());
        }
        let mut annotations = Section::default();
        self.annotate(&mut annotations, None, decoration, value)?;
        self.out.annotations.add_for(&annotations, target);
        self.single_annotations.insert((decoration, value), annotations);
        Ok(())
    }

    /// Names an id, or a member of a struct.
    pub(super) fn name(&mut self, target: u32, member: Option<u32>, name: Attr) -> Result {
        let mut words: Words = [target].into_iter().chain(member).collect();
        push_text(&mut words, name.as_bytes(self.cx).unwrap_or_default(), self.loc)?;
        let opcode = if member.is_some() { Opcode::MemberName } else { Opcode::Name };
        self.out.names.add_any(opcode, &words, self.loc)
    }

    /// Names `target` after `loc("name")`, or else `default`.
    #[inline]
    pub(super) fn name_from(&mut self, target: u32, loc: Loc, default: Option<Attr>) -> Result {
        let written = loc.attr(self.cx).and_then(|attr| match attr.data(self.cx) {
            AttrData::Location(Location::Name { name, .. }) => Some(*name),
            _ => None,
        });
        written.or(default).map_or(Ok(()), |name| self.name(target, None, name))
    }

    /// The operands of `OpLine` for the op being written.
    pub(super) fn line(&mut self) -> Result<Option<[u32; 3]>> {
        let (cx, Some(source)) = (self.cx, self.lines) else { return Ok(None) };
        let written = self.loc.attr(cx).and_then(|attr| attr.file_position(cx));
        let written = written.map(|place| (place.file, place.line, place.column));
        let own = || {
            let offset = self.loc.offset(cx).filter(|&at| source.text().is_char_boundary(at))?;
            let (line, column) = source.line_and_column(offset);
            Some((source.name().as_bytes(), line as u32, column as u32))
        };
        let Some((file, line, column)) = written.or_else(own) else { return Ok(None) };
        Ok(Some([self.named_declaration(Opcode::String, file)?, line, column]))
    }
}
