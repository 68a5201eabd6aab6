//! Reading: the header and the sections, then the tables, then the ops.

mod attrs;
mod cursor;
mod entries;
mod ops;
mod properties;
mod regions;
mod resources;
mod tables;
mod types;

use spirel_ir::text::{ParseOptions, top_level_module};
use spirel_ir::{BYTECODE_MAGIC, Context, Input, Loc, Module, Result, Source, ensure};

use self::cursor::Cursor;
use self::entries::Entries;
use self::ops::OpReader;
use self::tables::Tables;
use crate::format::{NEWEST_VERSION, Section};

pub fn read(
    cx: &Context,
    source: &Source,
    input: &Input,
    options: &ParseOptions,
) -> Result<Module> {
    let mut file = Cursor::new(input);
    let version = read_header(&mut file)?;
    let sections = Sections::read(file)?;
    let tables = Tables::read(&sections, version)?;
    let resources = resources::read(cx, input, &sections, &tables)?;
    let entries = Entries::new(cx, &sections, &tables, resources, options)?;
    let body = OpReader::read(entries, sections.required(Section::Ops)?)?;
    input.release(0..input.len());
    top_level_module(body, source, Loc::UNKNOWN, options)
}

/// The magic number, the version, and the name of the program that wrote the file.
fn read_header(file: &mut Cursor) -> Result<u64> {
    const LONGEST_SHOWN: usize = 80;
    file.split(BYTECODE_MAGIC.len() as u64)?;
    let version = file.number()?;
    let producer = file.rest().split(|&byte| byte == 0).next().unwrap_or(&[]);
    ensure!(
        version <= NEWEST_VERSION,
        Loc::UNKNOWN,
        "this bytecode from {:?} has version {version}, but spirel reads up to {NEWEST_VERSION}; \
         write it with `--emit-bytecode-version={NEWEST_VERSION}`, or as text",
        String::from_utf8_lossy(&producer[..producer.len().min(LONGEST_SHOWN)])
    );
    file.split(producer.len() as u64 + 1)?;
    Ok(version)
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
