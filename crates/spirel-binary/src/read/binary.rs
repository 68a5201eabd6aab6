//! A binary as a checked list of instructions, and the instruction that defines each id.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spirel_ir::grammar::{Instruction, Kind, MAGIC, Opcode, Version};
use spirel_ir::{Diagnostic, Loc, Result, ensure};

const HEADER_WORDS: usize = 5;
/// Word offsets must fit a [`Loc`].
const MAX_WORDS: usize = 1 << 29;

/// The number of an instruction in a [`Binary`], for dense side tables.
pub type Index = usize;

#[derive(Clone, Copy)]
pub struct Inst<'a> {
    pub opcode: Opcode,
    /// Its word offset.
    pub loc: Loc,
    /// The id of its result's type, or zero.
    pub ty: u32,
    /// The id of its result, or zero.
    pub id: u32,
    /// The words after those.
    pub inputs: &'a [u32],
}

impl<'a> Inst<'a> {
    pub fn info(&self) -> &'static Instruction {
        self.opcode.info().expect("only known opcodes are decoded")
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.loc.error(message)
    }

    /// Its first `N` inputs, and the rest.
    pub fn split<const N: usize>(&self) -> Result<([u32; N], &'a [u32])> {
        match self.inputs.split_first_chunk() {
            Some((first, rest)) => Ok((*first, rest)),
            None => Err(self.error("an operand is missing")),
        }
    }

    /// Its inputs, which must be `N`.
    pub fn exactly<const N: usize>(&self) -> Result<[u32; N]> {
        let (all, rest) = self.split()?;
        ensure!(rest.is_empty(), self, "it has more words than operands");
        Ok(all)
    }

    /// Whether its only input is the literal string `text`.
    pub fn is_text(&self, text: &str) -> bool {
        let (whole, rest) = text.as_bytes().as_chunks::<4>();
        let mut words = self.inputs.iter().map(|word| word.to_le_bytes());
        whole.iter().all(|&part| words.next() == Some(part))
            && words.next().unwrap_or_default().split(|&byte| byte == 0).next() == Some(rest)
    }

    /// The literal string that `words` begin with, and the words after it.
    pub fn text(&self, words: &'a [u32]) -> Result<(Vec<u8>, &'a [u32])> {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        let text: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
        let rest =
            words.get(text.len() / 4 + 1..).ok_or_else(|| self.error("a string has no end"))?;
        Ok((text, rest))
    }
}

pub struct Binary<'a> {
    pub version: Version,
    pub insts: Vec<Inst<'a>>,
    /// For each id, one more than the index of its definition.
    definitions: Vec<u32>,
    /// The same for ids that are high for the size of the file.
    sparse: FxHashMap<u32, u32>,
    /// What the grammar has said of the common opcodes.
    outputs: [Option<[bool; 2]>; 512],
}

/// The words of a binary of either byte order.
pub fn words_of(bytes: &[u8]) -> Result<Cow<'_, [u32]>> {
    let (whole, rest) = bytes.as_chunks::<4>();
    let copied = || whole.iter().copied().map(u32::from_ne_bytes);
    let words: Cow<[u32]> = match copied().next() {
        // Bytes that are aligned need no copy.
        Some(MAGIC) => {
            bytemuck::try_cast_slice(whole).map_or_else(|_| copied().collect(), Cow::Borrowed)
        }
        Some(magic) if magic.swap_bytes() == MAGIC => copied().map(u32::swap_bytes).collect(),
        _ => {
            let is_text = !bytes.is_empty()
                && std::str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
            let why = if is_text { "it is text" } else { "it lacks the magic number" };
            return Err(Loc::UNKNOWN.error(format!("this is not a SPIR-V binary: {why}")));
        }
    };
    ensure!(words.len() <= MAX_WORDS, Loc::UNKNOWN, "the binary is over {MAX_WORDS} words long");
    let end = Loc::at(words.len());
    ensure!(rest.is_empty(), end, "the binary ends within a word");
    ensure!(words.len() >= HEADER_WORDS, end, "the binary ends within its header");
    Ok(words)
}

/// `error`, with its word offset and the instruction there put into its message.
pub fn place_error(words: &[u32], offset: Option<usize>, error: Diagnostic) -> Diagnostic {
    let Some(offset) = offset else { return error };
    let opcode =
        words.get(offset).filter(|_| offset >= HEADER_WORDS).map(|&word| Opcode(word as u16));
    let name = opcode.and_then(Opcode::info).map(|info| format!(", in {}", info.name()));
    Loc::UNKNOWN.error(format!("at word {offset}{}: {}", name.unwrap_or_default(), error.message()))
}

impl<'a> Binary<'a> {
    pub fn decode(words: &'a [u32]) -> Result<Self> {
        let bound = words[3];
        let [_, major, minor, _] = words[1].to_be_bytes();
        let is_known = major == 1 && minor <= Version::V1_6.0;
        ensure!(is_known, Loc::at(1), "the version is {major}.{minor}; 1.0 to 1.6 are known");
        let mut binary = Self {
            version: Version(minor),
            insts: Vec::with_capacity(words.len() / 4),
            definitions: vec![0; words.len().min(bound as usize)],
            sparse: FxHashMap::default(),
            outputs: [None; 512],
        };
        let mut offset = HEADER_WORDS;
        while offset < words.len() {
            let loc = Loc::at(offset);
            let length = (words[offset] >> 16) as usize;
            ensure!(length > 0, loc, "its word count is 0");
            let left = words.len() - offset;
            ensure!(length <= left, loc, "it has {length} words, but only {left} are left");
            binary.add(
                loc,
                Opcode(words[offset] as u16),
                &words[offset + 1..offset + length],
                bound,
            )?;
            offset += length;
        }
        Ok(binary)
    }

    /// Whether an instruction has a result type, and a result.
    #[inline]
    fn outputs_of(&mut self, opcode: Opcode) -> Option<[bool; 2]> {
        let look_up = || {
            let first = opcode.info()?.operands().iter().take(2);
            Some(
                [Kind::IdResultType, Kind::IdResult]
                    .map(|kind| first.clone().any(|it| it.kind == kind)),
            )
        };
        match self.outputs.get_mut(usize::from(opcode.0)) {
            Some(known @ None) => {
                *known = look_up();
                *known
            }
            Some(known) => *known,
            None => look_up(),
        }
    }

    fn add(&mut self, loc: Loc, opcode: Opcode, mut inputs: &'a [u32], bound: u32) -> Result {
        let [has_type, has_id] = self
            .outputs_of(opcode)
            .ok_or_else(|| loc.error(format!("SPIR-V has no opcode {}", opcode.0)))?;
        let mut output = |is_there: bool| {
            if !is_there {
                return Ok(0);
            }
            let &id = inputs.split_off_first().ok_or_else(|| loc.error("its result is missing"))?;
            ensure!(
                id != 0 && id < bound,
                loc,
                "the id %{id} is not between 0 and the bound, {bound}"
            );
            Ok(id)
        };
        let ty = output(has_type)?;
        let id = output(has_id)?;
        self.insts.push(Inst { opcode, loc, ty, id, inputs });
        if id != 0 {
            let slot = match self.definitions.get_mut(id as usize) {
                Some(slot) => slot,
                None => self.sparse.entry(id).or_default(),
            };
            ensure!(*slot == 0, loc, "the id %{id} is defined twice");
            *slot = self.insts.len() as u32;
        }
        Ok(())
    }

    /// The instruction that defines `id`, which `user` names.
    #[inline]
    pub fn definition(&self, user: &Inst, id: u32) -> Result<Index> {
        let slot = self.definitions.get(id as usize).or_else(|| self.sparse.get(&id));
        let index = slot.and_then(|&slot| (slot as usize).checked_sub(1));
        index.ok_or_else(|| user.error(format!("the id %{id} is not defined")))
    }
}
