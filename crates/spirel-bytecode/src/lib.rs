//! MLIR bytecode, read and written.
//!
//! Internal to spirel: its API may change in any release.
//!
//! A file is a header and sections. Strings, op names, attributes, types and properties each have a
//! table, and ops refer to them by index. Builtin attributes and types have a binary encoding, and
//! all others are stored as their text. This crate knows no op: how one stores its properties
//! follows from its declaration.

mod format;
mod properties;
mod read;
mod write;

use spirel_ir::text::{self, ParseOptions};
use spirel_ir::{Context, Module, Result, Source};

pub use self::format::NEWEST_VERSION;
pub use self::write::{Bytecode, WriteOptions, encode};

/// Reads a module from text or from bytecode. It is well formed, but not verified yet.
pub fn read_module(cx: &Context, source: &Source, options: &ParseOptions) -> Result<Module> {
    match source.bytecode() {
        Some(input) => read::read(cx, source, input, options),
        None => text::parse(cx, source, options),
    }
}
