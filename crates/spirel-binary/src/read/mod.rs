//! From words to a `spirv.module`.
//!
//! An instruction first becomes the op that MLIR has for it. If the verifier then rejects some of
//! those, the binary is read again with grammar-driven ops in their places.

mod annotations;
mod arguments;
mod binary;
mod constants;
mod function;
mod globals;
mod graph;
mod ops;
mod outline;
mod parallel;
mod types;
mod values;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::prelude::*;
use spirel_ir::{Module, verify_all};
use spirel_spirv as spirv;

use self::annotations::{Annotations, Decorations};
use self::arguments::Symbols;
use self::binary::{Binary, Index, Inst, place_error, words_of};
use self::constants::Form;
use self::outline::Outline;
use self::types::Types;
use self::values::ValueTable;
use crate::layout::Layouts;

/// An op that falls back can make the verifier reject those that name it, but seldom twice over.
const MAX_READINGS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct ReadOptions {
    /// Builds `spirv.mlir.selection` and `spirv.mlir.loop`. Otherwise merge instructions are lost.
    pub structurize: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { structurize: true }
    }
}

/// Reads a binary of either byte order. The result is verified, and its op is the `spirv.module`.
/// An error has no location: its message gives the word offset and the instruction.
pub fn read(cx: &Context, bytes: &[u8], options: &ReadOptions) -> Result<Module> {
    let words = words_of(bytes).map_err(|error| place_error(&[], error.loc().offset(cx), error))?;
    read_words(cx, &words, options)
        .map_err(|error| place_error(&words, error.loc().offset(cx), error))
}

fn read_words(cx: &Context, words: &[u32], options: &ReadOptions) -> Result<Module> {
    let binary = Binary::decode(words)?;
    let outline = Outline::of(&binary)?;
    let mut reader = Reader::new(cx, &binary, &outline, *options)?;
    let mut readings = 1;
    loop {
        let module = reader.module()?;
        let mut errors = verify_all(module.op());
        let known = reader.rejected.len();
        reader
            .rejected
            .extend(errors.iter().filter_map(|error| error.loc().offset(cx)).map(Loc::at));
        if errors.is_empty() {
            return Ok(module);
        } else if reader.rejected.len() == known || readings == MAX_READINGS {
            return Err(errors.swap_remove(0));
        }
        readings += 1;
    }
}

struct Reader<'a> {
    cx: &'a Context,
    binary: &'a Binary<'a>,
    outline: &'a Outline,
    options: ReadOptions,
    annotations: Arc<Annotations<'a>>,
    /// The dictionary for an id with just these decorations.
    dictionaries: FxHashMap<Decorations<'a>, Attr>,
    symbols: Symbols,
    types: Types,
    workgroup_size: Option<Attr>,
    /// How each constant outside functions is brought into one.
    forms: FxHashMap<Index, Form>,
    /// MLIR's op for each instruction that it has.
    defs: FxHashMap<Encoding, &'static OpDef>,
    layouts: Layouts,
    /// The instructions that MLIR's ops could not hold.
    rejected: FxHashSet<Loc>,
    values: ValueTable,
}

impl<'a> Reader<'a> {
    fn new(
        cx: &'a Context,
        binary: &'a Binary,
        outline: &'a Outline,
        options: ReadOptions,
    ) -> Result<Self> {
        let mut reader = Self {
            cx,
            binary,
            outline,
            options,
            annotations: Annotations::collect(cx, binary, outline)?.into(),
            dictionaries: FxHashMap::default(),
            symbols: Symbols::default(),
            types: Types::new(binary, outline),
            workgroup_size: None,
            forms: FxHashMap::default(),
            defs: spirv::DIALECT
                .ops()
                .filter(|def| def.regions.is_empty() && !def.has(DefinesSymbol))
                .filter_map(|def| Some((def.encoding?, def)))
                .collect(),
            layouts: Layouts::default(),
            rejected: FxHashSet::default(),
            values: ValueTable::new(binary),
        };
        reader.name_entry_points()?;
        reader.declare_types()?;
        reader.workgroup_size = reader.take_workgroup_size()?;
        Ok(reader)
    }

    #[inline]
    fn inst(&self, index: Index) -> &'a Inst<'a> {
        &self.binary.insts[index]
    }

    #[inline]
    fn is_rejected(&self, inst: &Inst) -> bool {
        !self.rejected.is_empty() && self.rejected.contains(&inst.loc)
    }
}
