//! The tables of strings, dialects, op names and properties. They borrow from the file.

use spirel_ir::{Result, ensure};

use super::{Cursor, Sections};
use crate::format::{Section, since};

pub struct Tables<'a> {
    pub version: u64,
    pub strings: Vec<&'a [u8]>,
    pub dialects: Vec<&'a [u8]>,
    pub op_names: Vec<OpName<'a>>,
    /// Only an op's declaration tells what these bytes mean.
    pub properties: Vec<Cursor<'a>>,
}

pub struct OpName<'a> {
    pub dialect: &'a [u8],
    pub mnemonic: &'a [u8],
    /// If the writer did not know the op, it stored its properties as one attribute.
    pub was_registered: bool,
}

impl<'a> Tables<'a> {
    pub(super) fn read(sections: &Sections<'a>, version: u64) -> Result<Self> {
        let strings = read_strings(sections.required(Section::Strings)?)?;
        let mut names = sections.required(Section::Dialects)?;
        let dialects = read_dialects(&mut names, &strings, version)?;
        let op_names = read_op_names(names, &strings, &dialects, version)?;
        let properties = match sections.optional(Section::Properties) {
            Some(section) if !section.is_empty() => read_properties(section)?,
            _ => Vec::new(),
        };
        Ok(Self { version, strings, dialects, op_names, properties })
    }
}

/// Their lengths from the last to the first, then the strings, each with a zero at its end.
fn read_strings(mut section: Cursor<'_>) -> Result<Vec<&[u8]>> {
    let lengths: Vec<_> = (0..section.count()?).map(|_| section.number()).collect::<Result<_>>()?;
    let mut strings = Vec::with_capacity(lengths.len());
    for length in lengths.into_iter().rev() {
        let stored = section.split(length)?;
        let string = stored.rest().strip_suffix(&[0]);
        strings.push(string.ok_or_else(|| stored.error("a string has no zero at its end"))?);
    }
    section.finish("the strings")?;
    Ok(strings)
}

fn read_dialects<'a>(
    section: &mut Cursor,
    strings: &[&'a [u8]],
    version: u64,
) -> Result<Vec<&'a [u8]>> {
    let mut dialects = Vec::new();
    for _ in 0..section.count()? {
        let (name, has_version) = section.flagged_if(version >= since::DIALECT_VERSIONS)?;
        dialects.push(strings[section.check_index(name, strings.len(), "string")?]);
        // None of the dialects here has versions, so there is nothing to upgrade.
        if has_version == Some(true) {
            section.nested_section(Section::DialectVersion)?;
        }
    }
    Ok(dialects)
}

/// Groups, each of a dialect and the mnemonics of some of its ops.
fn read_op_names<'a>(
    mut section: Cursor,
    strings: &[&'a [u8]],
    dialects: &[&'a [u8]],
    version: u64,
) -> Result<Vec<OpName<'a>>> {
    let stated = (version >= since::OP_NAME_COUNT).then(|| section.count()).transpose()?;
    let mut names = Vec::new();
    while !section.is_empty() {
        let dialect = section.pick(dialects, "dialect")?;
        for _ in 0..section.count()? {
            let (mnemonic, was_registered) = section.flagged_if(version >= since::PROPERTIES)?;
            let mnemonic = strings[section.check_index(mnemonic, strings.len(), "string")?];
            names.push(OpName { dialect, mnemonic, was_registered: was_registered == Some(true) });
        }
    }
    let agrees = stated.is_none_or(|count| count == names.len());
    ensure!(agrees, section, "the number of op names is not as stated");
    Ok(names)
}

fn read_properties(mut section: Cursor<'_>) -> Result<Vec<Cursor<'_>>> {
    let all = (0..section.count()?).map(|_| section.sized()).collect::<Result<_>>()?;
    section.finish("the properties")?;
    Ok(all)
}
