//! Writing. One walk encodes the ops, and fills the tables as it meets their entries.

mod attrs;
mod buffer;
mod entries;
mod ops;
mod properties;
mod resources;
mod tables;
mod types;

use std::borrow::Cow;
use std::io::{self, Write};

use spirel_ir::{BYTECODE_MAGIC, Blob, OpRef, Result, Source, ensure};

use self::buffer::Buffer;
use self::entries::Entries;
use self::ops::OpWriter;
use crate::format::{NEWEST_VERSION, Section, since};

const PRODUCER: &str = concat!("spirel ", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Copy, Debug)]
pub struct WriteOptions<'a> {
    /// An older version is for an older reader.
    pub version: u64,
    /// An op that has no `loc(...)` gets its place in this source as its location, or else none.
    pub source: Option<&'a Source>,
}

impl Default for WriteOptions<'_> {
    fn default() -> Self {
        Self { version: NEWEST_VERSION, source: None }
    }
}

/// A file that is ready to be written. It borrows large constants and blobs, and copies neither.
#[derive(Default)]
pub struct Bytecode<'a> {
    pieces: Vec<Piece<'a>>,
    length: usize,
}

enum Piece<'a> {
    Bytes(Cow<'a, [u8]>),
    Blob(Blob),
}

/// The bytecode of `op`, which is verified, and of all in it.
pub fn encode<'a>(op: OpRef<'a>, options: &WriteOptions<'a>) -> Result<Bytecode<'a>> {
    let version = options.version;
    ensure!(
        version <= NEWEST_VERSION,
        op.loc(),
        "there is no bytecode of version {version}; the newest is {NEWEST_VERSION}"
    );
    ensure!(
        op.operands().is_empty() && op.results().len() == 0,
        op,
        "has operands or results, so it cannot be the top-level op of bytecode"
    );
    let mut writer = OpWriter::new(op, options);
    let ops = writer.top_level(op)?;
    let OpWriter { mut entries, op_names, properties, .. } = writer;
    // This names the last strings and dialects, so it comes before their tables.
    let resources = resources::encode(&mut entries, op.loc())?;

    let mut head = Buffer::default();
    head.bytes(BYTECODE_MAGIC).number(version).bytes(PRODUCER.as_bytes()).byte(0);
    head.section(Section::Strings, &entries.strings.encode_strings());
    head.section(Section::Dialects, &tables::encode_names(&entries.dialects, &op_names, version));
    if version >= since::PROPERTIES {
        head.section(Section::Properties, &properties.encode_properties());
    }
    head.section(Section::EntrySizes, &entries.encode_sizes());

    let mut file = Bytecode::default();
    file.add(head.0);
    file.add_section(Section::Entries, entries.into_contents());
    resources.add_to(&mut file);
    // No reader does without this section, so a file that is cut short anywhere is refused.
    file.add_section(Section::Ops, ops.into());
    Ok(file)
}

impl<'a> Bytecode<'a> {
    /// Writes the file, and holds only a few megabytes of a blob at a time.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        for piece in &self.pieces {
            match piece {
                Piece::Bytes(bytes) => out.write_all(bytes)?,
                Piece::Blob(blob) => blob.write_to(&mut out)?,
            }
        }
        out.flush()
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.length);
        self.write_to(&mut bytes).expect("a vector takes all bytes");
        bytes
    }

    fn add(&mut self, bytes: impl Into<Cow<'a, [u8]>>) {
        let bytes = bytes.into();
        self.length += bytes.len();
        self.pieces.push(Piece::Bytes(bytes));
    }

    fn add_blob(&mut self, blob: Blob) {
        self.length += blob.len();
        self.pieces.push(Piece::Blob(blob));
    }

    fn append(&mut self, other: Self) {
        self.length += other.length;
        self.pieces.extend(other.pieces);
    }

    fn add_section(&mut self, section: Section, contents: Self) {
        let mut header = Buffer::default();
        header.section_header(section, contents.length);
        self.add(header.0);
        self.append(contents);
    }
}

impl From<Buffer> for Bytecode<'_> {
    fn from(buffer: Buffer) -> Self {
        Self { length: buffer.len(), pieces: vec![Piece::Bytes(buffer.0.into())] }
    }
}
