//! Reading: the header and the sections, then the tables, then the ops.

mod attrs;
mod cursor;
mod entries;
mod header;
mod ops;
mod properties;
mod regions;
mod resources;
mod tables;
mod types;

use spirel_ir::text::{ParseOptions, top_level_module};
use spirel_ir::{Body, Context, Input, Loc, Module, Result, Source, ensure};

use self::cursor::Cursor;
use self::entries::Entries;
use self::header::Header;
use self::ops::OpReader;
use self::tables::Tables;
use crate::format::Section;

pub fn read(
    cx: &Context,
    source: &Source,
    input: &Input,
    options: &ParseOptions,
) -> Result<Module> {
    let mut file = Cursor::new(input);
    let header = Header::read(&mut file)?;
    let body = read_sections(cx, input, file, header.version, options)
        .map_err(|error| header.explain(error))?;
    input.release(0..input.len());
    top_level_module(body, source, Loc::UNKNOWN, options)
}

/// A body whose entry block holds the top-level ops.
fn read_sections(
    cx: &Context,
    input: &Input,
    file: Cursor,
    version: u64,
    options: &ParseOptions,
) -> Result<Body> {
    let sections = Sections::read(file)?;
    let tables = Tables::read(&sections, version)?;
    let resources = resources::read(cx, input, &sections, &tables)?;
    let entries = Entries::new(cx, &sections, &tables, resources, options)?;
    OpReader::read(entries, sections.required(Section::Ops)?)
}

/// The sections at the top of the file, which may come in any order.
struct Sections<'a> {
    by_kind: [Option<Cursor<'a>>; Section::ALL.len()],
    end: Cursor<'a>,
}

impl<'a> Sections<'a> {
    fn read(mut file: Cursor<'a>) -> Result<Self> {
        let mut by_kind = [None; Section::ALL.len()];
        while !file.is_empty() {
            let (section, contents) = file.section()?;
            let is_first = by_kind[section as usize].replace(contents).is_none();
            ensure!(is_first, contents, "this is a second {section:?} section");
        }
        Ok(Self { by_kind, end: file })
    }

    fn optional(&self, section: Section) -> Option<Cursor<'a>> {
        self.by_kind[section as usize]
    }

    fn required(&self, section: Section) -> Result<Cursor<'a>> {
        let missing = || self.end.error(format!("it ends with no {section:?} section"));
        self.optional(section).ok_or_else(missing)
    }
}
