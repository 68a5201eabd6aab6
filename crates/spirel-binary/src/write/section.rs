//! Runs of instructions, and their order in a binary.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;
use spirel_ir::grammar::Opcode;
use spirel_ir::{Loc, Result, ensure};

/// The operands of one instruction.
pub type Words = SmallVec<[u32; 8]>;

pub const MAX_WORDS: usize = 0xFFFF;
const MAX_STRING_BYTES: usize = 0xFFFF;

#[derive(Clone, Default)]
pub struct Section(Vec<u32>);

impl Section {
    /// Adds an instruction of a fixed length.
    #[inline]
    pub fn add<const N: usize>(&mut self, opcode: Opcode, operands: [u32; N]) {
        self.0.push((N as u32 + 1) << 16 | u32::from(opcode.0));
        self.0.extend_from_slice(&operands);
    }

    /// Adds an instruction that may be too long; `loc` is then to blame.
    pub fn add_any(&mut self, opcode: Opcode, operands: &[u32], loc: Loc) -> Result {
        let start = self.begin(opcode);
        operands.iter().for_each(|&word| self.0.push(word));
        self.end(start, loc)
    }

    /// Opens an instruction whose operands are pushed next, and returns where it starts.
    #[inline]
    pub fn begin(&mut self, opcode: Opcode) -> usize {
        self.0.push(opcode.0.into());
        self.0.len() - 1
    }

    #[inline]
    pub fn end(&mut self, start: usize, loc: Loc) -> Result {
        let length = self.0.len() - start;
        ensure!(
            length <= MAX_WORDS,
            loc,
            "this needs an instruction of {length} words, but SPIR-V allows {MAX_WORDS}"
        );
        self.0[start] |= (length as u32) << 16;
        Ok(())
    }

    /// Adds `annotations`, each with `target` as its first operand.
    #[inline]
    pub fn add_for(&mut self, annotations: &[u32], target: u32) {
        let mut at = self.0.len();
        self.0.extend_from_slice(annotations);
        while at < self.0.len() {
            self.0[at + 1] = target;
            at += (self.0[at] >> 16) as usize;
        }
    }
}

impl Deref for Section {
    type Target = Vec<u32>;

    #[inline]
    fn deref(&self) -> &Vec<u32> {
        &self.0
    }
}

impl DerefMut for Section {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<u32> {
        &mut self.0
    }
}

/// Appends a literal string.
pub fn push_text(words: &mut Words, text: &[u8], loc: Loc) -> Result {
    ensure!(!text.contains(&0), loc, "a name or string in SPIR-V cannot hold a NUL byte");
    ensure!(
        text.len() <= MAX_STRING_BYTES,
        loc,
        "a name or string of {} bytes is over SPIR-V's limit of {MAX_STRING_BYTES}",
        text.len()
    );
    let (whole, rest) = text.as_chunks::<4>();
    words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    words.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
    Ok(())
}

#[derive(Default)]
pub struct Sections {
    pub capabilities: Section,
    pub extensions: Section,
    pub imports: Section,
    pub models: Section,
    pub entry_points: Section,
    pub modes: Section,
    pub strings: Section,
    pub sources: Section,
    pub names: Section,
    pub processes: Section,
    pub annotations: Section,
    pub globals: Section,
    /// Functions with no body.
    pub prototypes: Section,
    pub functions: Section,
    pub graphs: Section,
}

impl Sections {
    /// Where an instruction outside functions belongs.
    pub fn home_of(&mut self, opcode: Opcode) -> &mut Section {
        match opcode {
            Opcode::Capability | Opcode::ConditionalCapabilityINTEL => &mut self.capabilities,
            Opcode::Extension | Opcode::ConditionalExtensionINTEL => &mut self.extensions,
            Opcode::ExtInstImport => &mut self.imports,
            Opcode::MemoryModel | Opcode::SamplerImageAddressingModeNV => &mut self.models,
            Opcode::EntryPoint | Opcode::ConditionalEntryPointINTEL => &mut self.entry_points,
            Opcode::ExecutionMode | Opcode::ExecutionModeId => &mut self.modes,
            Opcode::String => &mut self.strings,
            Opcode::Source | Opcode::SourceContinued | Opcode::SourceExtension => &mut self.sources,
            Opcode::Name | Opcode::MemberName => &mut self.names,
            Opcode::ModuleProcessed => &mut self.processes,
            Opcode::GraphEntryPointARM => &mut self.graphs,
            _ if opcode.info().is_some_and(|info| info.class() == "Annotation") => {
                &mut self.annotations
            }
            _ => &mut self.globals,
        }
    }

    pub fn join(self, header: [u32; 5]) -> Vec<u32> {
        let parts: [&[u32]; _] = [
            &header,
            &self.capabilities,
            &self.extensions,
            &self.imports,
            &self.models,
            &self.entry_points,
            &self.modes,
            &self.strings,
            &self.sources,
            &self.names,
            &self.processes,
            &self.annotations,
            &self.globals,
            &self.prototypes,
        ];
        // Functions are most of a binary, so the rest joins them in their own memory.
        let mut words = self.functions.0;
        words.splice(..0, parts.concat());
        words.extend_from_slice(&self.graphs);
        words
    }
}
