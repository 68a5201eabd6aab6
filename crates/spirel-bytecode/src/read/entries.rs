//! The tables of attributes and types. An entry is decoded when it is first used.

use spirel_ir::text::{ParseOptions, Parser, parse_fragment_with};
use spirel_ir::{Attr, AttrData, Context, Loc, MAX_NESTING, Result, Type, ensure};

use super::{Cursor, Sections, Tables};
use crate::format::{BUILTIN, Section};

pub struct Entries<'a> {
    pub cx: &'a Context,
    pub tables: &'a Tables<'a>,
    pub options: &'a ParseOptions,
    /// The names of the resources.
    pub resources: Vec<Attr>,
    attrs: Vec<Entry<'a, Attr>>,
    types: Vec<Entry<'a, Type>>,
    /// How many entries are being decoded. One that contains itself ends at the limit too.
    depth: usize,
}

#[derive(Clone, Copy)]
struct Entry<'a, T> {
    dialect: &'a [u8],
    bytes: Cursor<'a>,
    /// Whether its dialect has encoded it. If not, it is text.
    is_binary: bool,
    decoded: Option<T>,
}

impl<'a> Entries<'a> {
    pub(super) fn new(
        cx: &'a Context,
        sections: &Sections<'a>,
        tables: &'a Tables<'a>,
        resources: Vec<Attr>,
        options: &'a ParseOptions,
    ) -> Result<Self> {
        let mut sizes = sections.required(Section::EntrySizes)?;
        let mut contents = sections.required(Section::Entries)?;
        let attr_count = sizes.count()?;
        let type_count = sizes.count()?;
        let attrs = locate(attr_count, &mut sizes, &mut contents, tables)?;
        let types = locate(type_count, &mut sizes, &mut contents, tables)?;
        sizes.finish("the sizes of attributes and types")?;
        Ok(Self { cx, tables, options, resources, attrs, types, depth: 0 })
    }

    pub fn attr_count(&self) -> usize {
        self.attrs.len()
    }

    /// The attribute whose index comes next.
    #[inline]
    pub fn attr(&mut self, at: &mut Cursor) -> Result<Attr> {
        let index = at.number()?;
        self.attr_at(index, at)
    }

    #[inline]
    pub fn attr_at(&mut self, index: u64, at: &Cursor) -> Result<Attr> {
        let attr = self.any_attr_at(index, at)?;
        if self.is_location(attr) {
            self.cx.note_alias();
        }
        Ok(attr)
    }

    /// The location whose index comes next.
    pub fn location(&mut self, at: &mut Cursor) -> Result<Attr> {
        let index = at.number()?;
        self.location_at(index, at)
    }

    pub fn location_at(&mut self, index: u64, at: &Cursor) -> Result<Attr> {
        let attr = self.any_attr_at(index, at)?;
        ensure!(self.is_location(attr), at, "expected a location, not {}", self.cx.show(attr));
        Ok(attr)
    }

    fn is_location(&self, attr: Attr) -> bool {
        matches!(attr.data(self.cx), AttrData::Location(_))
    }

    #[inline]
    fn any_attr_at(&mut self, index: u64, at: &Cursor) -> Result<Attr> {
        let index = at.check_index(index, self.attrs.len(), "attribute")?;
        if let Some(attr) = self.attrs[index].decoded {
            return Ok(attr);
        }
        let attr = self.decode(self.attrs[index], Self::builtin_attr, Parser::attr)?;
        attr.check_size(self.cx, Loc::UNKNOWN)?;
        self.attrs[index].decoded = Some(attr);
        Ok(attr)
    }

    /// The type whose index comes next.
    #[inline]
    pub fn ty(&mut self, at: &mut Cursor) -> Result<Type> {
        let index = at.number()?;
        self.type_at(index, at)
    }

    #[inline]
    pub fn type_at(&mut self, index: u64, at: &Cursor) -> Result<Type> {
        let index = at.check_index(index, self.types.len(), "type")?;
        if let Some(ty) = self.types[index].decoded {
            return Ok(ty);
        }
        let ty = self.decode(self.types[index], Self::builtin_type, Parser::ty)?;
        ty.check_size(self.cx, Loc::UNKNOWN)?;
        self.types[index].decoded = Some(ty);
        Ok(ty)
    }

    /// A count, and as many of what `item` reads.
    pub fn list<T, List: FromIterator<T>>(
        &mut self,
        at: &mut Cursor,
        item: impl Fn(&mut Self, &mut Cursor) -> Result<T>,
    ) -> Result<List> {
        (0..at.count()?).map(|_| item(self, at)).collect()
    }

    fn decode<T>(
        &mut self,
        entry: Entry<'a, T>,
        from_binary: fn(&mut Self, &mut Cursor) -> Result<T>,
        from_text: fn(&mut Parser<'a>) -> Result<T>,
    ) -> Result<T> {
        let mut bytes = entry.bytes;
        if !entry.is_binary {
            let text = bytes.rest().strip_suffix(&[0]).and_then(|text| str::from_utf8(text).ok());
            let text = text.ok_or_else(|| bytes.error("expected text with a zero at its end"))?;
            return parse_fragment_with(self.cx, text, self.options, from_text).map_err(|error| {
                const LONGEST_SHOWN: usize = 100;
                let shown = text[..text.floor_char_boundary(LONGEST_SHOWN)].escape_debug();
                Loc::UNKNOWN.error(format!("{}, in the bytecode's `{shown}`", error.message()))
            });
        }
        ensure!(
            entry.dialect == BUILTIN,
            Loc::UNKNOWN,
            "the bytecode has an attribute or a type in the encoding of the dialect `{}`, which \
             spirel does not know",
            entry.dialect.escape_ascii()
        );
        ensure!(
            self.depth < MAX_NESTING,
            bytes,
            "this contains itself, or is nested more than {MAX_NESTING} deep"
        );
        self.depth += 1;
        let decoded = from_binary(self, &mut bytes)?;
        self.depth -= 1;
        bytes.finish("an attribute or a type")?;
        Ok(decoded)
    }
}

/// Cuts `count` entries from `contents`. Their sizes come in groups, each of one dialect.
fn locate<'a, T>(
    count: usize,
    sizes: &mut Cursor,
    contents: &mut Cursor<'a>,
    tables: &Tables<'a>,
) -> Result<Vec<Entry<'a, T>>> {
    let mut entries = Vec::new();
    while entries.len() < count {
        let dialect = sizes.pick(&tables.dialects, "dialect")?;
        for _ in 0..sizes.count()? {
            let (size, is_binary) = sizes.flagged()?;
            entries.push(Entry { dialect, bytes: contents.split(size)?, is_binary, decoded: None });
        }
    }
    ensure!(entries.len() == count, sizes, "there are more attributes or types than stated");
    Ok(entries)
}
