//! The tables of attributes and types. An entry is encoded at its first use, after its parts.

use std::borrow::Cow;
use std::mem::take;

use rustc_hash::FxHashMap;
use spirel_ir::text::Shown;
use spirel_ir::{Attr, AttrData, Context, Type};

use super::tables::Table;
use super::{Buffer, Bytecode};
use crate::format::{AttrCode, BUILTIN};

/// The elements of a constant of at least this many bytes are borrowed.
const LEAST_BORROWED_BYTES: usize = 4096;

pub struct Entries<'a> {
    pub cx: &'a Context,
    pub strings: Table<&'a [u8]>,
    /// The indices of their names.
    pub dialects: Table<usize>,
    /// Their names.
    pub resources: Table<Attr>,
    /// The index of the builtin dialect.
    pub builtin: usize,
    attrs: EntryTable<'a>,
    types: EntryTable<'a>,
}

#[derive(Default)]
struct EntryTable<'a> {
    /// By the handle of an attribute or a type, its index.
    indices: FxHashMap<usize, u32>,
    entries: Vec<Entry>,
    /// The bytes of the entries are these, and then `latest`.
    earlier: Bytecode<'a>,
    latest: Buffer,
}

struct Entry {
    dialect: usize,
    size: usize,
    is_binary: bool,
}

/// What an entry is made of.
pub struct Encoded<'a> {
    pub head: Buffer,
    /// The elements of a constant, which come last.
    pub tail: Cow<'a, [u8]>,
}

impl From<Buffer> for Encoded<'_> {
    fn from(head: Buffer) -> Self {
        Self { head, tail: Cow::Borrowed(&[]) }
    }
}

impl<'a> Entries<'a> {
    pub fn new(cx: &'a Context) -> Self {
        let mut strings = Table::default();
        let mut dialects = Table::default();
        let builtin = dialects.index(strings.index(BUILTIN));
        Self {
            cx,
            strings,
            dialects,
            resources: Table::default(),
            builtin,
            attrs: EntryTable::default(),
            types: EntryTable::default(),
        }
    }

    pub fn dialect(&mut self, name: &'a str) -> usize {
        self.dialects.index(self.strings.index(name.as_bytes()))
    }

    /// The index of `attr`.
    #[inline]
    pub fn attr(&mut self, attr: Attr) -> usize {
        self.attrs.index_of(attr.bits() as usize).unwrap_or_else(|| self.add_attr(attr))
    }

    fn add_attr(&mut self, attr: Attr) -> usize {
        let index = match self.builtin_attr(attr) {
            Some(encoded) => self.attrs.push(self.builtin, true, encoded),
            None => {
                self.note_resources_in(attr);
                let (dialect, text) = self.text(attr);
                self.attrs.push(dialect, false, text.into())
            }
        };
        self.attrs.remember(attr.bits() as usize, index)
    }

    /// The index of `ty`.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> usize {
        self.types.index_of(ty.index()).unwrap_or_else(|| self.add_type(ty))
    }

    fn add_type(&mut self, ty: Type) -> usize {
        let index = match self.builtin_type(ty) {
            Some(encoded) => self.types.push(self.builtin, true, encoded.into()),
            None => {
                let (dialect, text) = self.text(ty);
                self.types.push(dialect, false, text.into())
            }
        };
        self.types.remember(ty.index(), index)
    }

    /// The index of a new location. Most ops have one of their own, which is not worth interning.
    pub fn place(&mut self, file: Attr, line: usize, column: usize) -> usize {
        let file = self.attr(file);
        let table = &mut self.attrs;
        let start = table.latest.len();
        table.latest.number(AttrCode::FileLineColumn as u64).size(file).size(line).size(column);
        let size = table.latest.len() - start;
        table.entries.push(Entry { dialect: self.builtin, size, is_binary: true });
        table.entries.len() - 1
    }

    /// The index of the dialect of `item`, and its text with a zero at the end.
    fn text(&mut self, item: impl Shown) -> (usize, Buffer) {
        let cx = self.cx;
        let text = cx.text_of(item);
        let dialect = match text.strip_prefix(['#', '!']) {
            Some(rest) => {
                let name = cx.string(&rest[..rest.find(['.', '<']).unwrap_or(rest.len())]);
                self.dialect(name.as_str(cx).expect("it is a string"))
            }
            None => self.builtin,
        };
        let mut out = Buffer(text.into_bytes());
        out.byte(0);
        (dialect, out)
    }

    /// Text names a resource, but the file must hold its blob too.
    fn note_resources_in(&mut self, attr: Attr) {
        match attr.data(self.cx) {
            AttrData::DenseResource(_, name) => _ = self.resources.index(name),
            data => data.for_each_part(|_| (), |part| self.note_resources_in(part)),
        }
    }

    /// The sizes of all entries, in groups of one dialect.
    pub fn encode_sizes(&self) -> Buffer {
        let mut out = Buffer::default();
        out.size(self.attrs.entries.len()).size(self.types.entries.len());
        for table in [&self.attrs, &self.types] {
            for group in table.entries.chunk_by(|a, b| a.dialect == b.dialect) {
                out.size(group[0].dialect).size(group.len());
                for entry in group {
                    out.flagged(entry.size, entry.is_binary);
                }
            }
        }
        out
    }

    pub fn into_contents(self) -> Bytecode<'a> {
        let mut contents = Bytecode::default();
        for table in [self.attrs, self.types] {
            contents.append(table.earlier);
            contents.add(table.latest.0);
        }
        contents
    }
}

impl<'a> EntryTable<'a> {
    #[inline]
    fn index_of(&self, handle: usize) -> Option<usize> {
        self.indices.get(&handle).map(|&index| index as usize)
    }

    fn remember(&mut self, handle: usize, index: usize) -> usize {
        self.indices.insert(handle, index as u32);
        index
    }

    fn push(&mut self, dialect: usize, is_binary: bool, encoded: Encoded<'a>) -> usize {
        let Encoded { head, tail } = encoded;
        self.entries.push(Entry { dialect, size: head.len() + tail.len(), is_binary });
        self.latest.bytes(&head.0);
        if tail.len() < LEAST_BORROWED_BYTES {
            self.latest.bytes(&tail);
        } else {
            self.earlier.add(take(&mut self.latest).0);
            self.earlier.add(tail);
        }
        self.entries.len() - 1
    }
}
