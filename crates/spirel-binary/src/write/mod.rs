//! From a `spirv.module` to words, in one walk.

mod constants;
mod decorations;
mod flow;
mod function;
mod globals;
mod ops;
mod section;
mod types;

use rustc_hash::FxHashMap;
use spirel_ir::grammar::{Decoration, MAGIC, Version};
use spirel_ir::prelude::*;
use spirel_ir::{MAX_NESTING, Source};
use spirel_spirv as spirv;

use self::function::Function;
use self::globals::Symbol;
use self::section::{Section, Sections, Words};
use self::types::Structs;
use crate::layout::Layouts;
use crate::notes;

/// The highest id bound that every consumer must accept.
const MAX_BOUND: u32 = 4_194_303;
/// The specification's word for a tool that Khronos has not registered.
const GENERATOR: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
pub struct WriteOptions<'a> {
    /// Adds an `OpLine` for each op: its `loc(...)`, or else its place in this source.
    pub lines: Option<&'a Source>,
    /// Leaves out the `OpName` of symbols, which only debuggers read.
    pub unnamed: bool,
}

/// The binary for a verified `spirv.module`.
pub fn write(module: OpRef, options: &WriteOptions) -> Result<Vec<u32>> {
    ensure!(module.kind() == spirv::Module::KIND, module, "is not a `spirv.module`");
    let mut writer = Writer::new(module, options);
    writer.module()?;
    writer.finish()
}

/// The little-endian bytes of a binary.
pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

/// Ids by the index of a handle. Zero is no id.
#[derive(Default)]
struct Ids(Vec<u32>);

impl Ids {
    #[inline]
    fn get(&self, index: usize) -> Option<u32> {
        self.0.get(index).copied().filter(|&id| id != 0)
    }

    fn set(&mut self, index: usize, id: u32) -> u32 {
        if index >= self.0.len() {
            self.0.resize(index + 1, 0);
        }
        self.0[index] = id;
        id
    }
}

struct Writer<'a> {
    cx: &'a Context,
    module: OpRef<'a>,
    lines: Option<&'a Source>,
    unnamed: bool,
    version: Version,
    /// Whether the module may use `OpDecorateString`.
    decorates_strings: bool,
    implies_blocks: bool,
    /// The op being written, for errors.
    loc: Loc,
    /// How many types and symbols are waiting for their parts.
    depth: usize,
    bound: u32,
    out: Sections,
    symbols: FxHashMap<Attr, Symbol<'a>>,
    types: Ids,
    encodings: FxHashMap<Type, Type>,
    scalars: FxHashMap<Attr, u32>,
    /// Types, constants, strings and imports, by all that they encode.
    declared: FxHashMap<Words, u32>,
    structs: Structs,
    /// For each dictionary of attributes, its annotations with no target yet.
    annotations: FxHashMap<Attr, Section>,
    /// The same for each decoration with its value.
    single_annotations: FxHashMap<(Decoration, Attr), Section>,
    layouts: Layouts,
    /// The instruction sets of GLSL and OpenCL, once imported.
    standard_sets: [Option<u32>; 2],
    function: Function<'a>,
}

impl<'a> Writer<'a> {
    fn new(module: OpRef<'a>, options: &WriteOptions<'a>) -> Self {
        Self {
            cx: module.cx(),
            module,
            lines: options.lines,
            unnamed: options.unnamed,
            version: Version::V1_0,
            decorates_strings: false,
            implies_blocks: module.attr(notes::EXPLICIT_BLOCKS).is_none(),
            loc: module.loc(),
            depth: 0,
            bound: 1,
            out: Sections::default(),
            symbols: FxHashMap::default(),
            types: Ids::default(),
            encodings: types::encodings(module),
            scalars: FxHashMap::default(),
            declared: FxHashMap::default(),
            structs: Structs::default(),
            annotations: FxHashMap::default(),
            single_annotations: FxHashMap::default(),
            layouts: Layouts::default(),
            standard_sets: [None; 2],
            function: Function::default(),
        }
    }

    #[inline]
    fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// Refuses `count` of `what` if SPIR-V allows only `limit`.
    #[inline]
    fn limit(&self, count: usize, limit: usize, what: &str) -> Result {
        ensure!(count <= limit, self.loc, "SPIR-V allows {limit} {what}, but this needs {count}");
        Ok(())
    }

    /// Runs `declare` one level deeper among declarations that wait for each other.
    fn nested<T>(&mut self, declare: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure!(
            self.depth < MAX_NESTING,
            self.loc,
            "types or constants nest over {MAX_NESTING} deep"
        );
        self.depth += 1;
        let declared = declare(self);
        self.depth -= 1;
        declared
    }

    fn finish(self) -> Result<Vec<u32>> {
        let bound = self.bound;
        ensure!(bound <= MAX_BOUND, self.module, "needs {bound} ids; SPIR-V allows {MAX_BOUND}");
        let version = 1 << 16 | u32::from(self.version.0) << 8;
        Ok(self.out.join([MAGIC, version, GENERATOR, bound, 0]))
    }
}
