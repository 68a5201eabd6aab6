//! A binary split into instructions, with its declarations found by id.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_grammar::{Category, Decoration, Kind, MAGIC, Opcode, Quantifier};

use super::DecodeError;
use super::layout::Footprint;

pub(super) const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub opcode: Opcode,
    pub operands: &'a [u32],
}

impl Instruction<'_> {
    /// An operand, or 0, which is no id, if the instruction is too short.
    pub fn word(&self, at: usize) -> u32 {
        self.operands.get(at).copied().unwrap_or(0)
    }

    pub fn string(&self, at: usize) -> String {
        let bytes = self.operands.iter().skip(at).flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>()).into()
    }

    /// The ids that it uses before its first operand of variable length.
    fn used_ids(&self) -> impl Iterator<Item = u32> {
        let declared = self.opcode.info().map_or(&[][..], |info| info.operands());
        let repeated = declared.last().filter(|last| last.quantifier == Quantifier::Many);
        let kinds = declared.iter().chain(repeated.into_iter().cycle()).map(|operand| operand.kind);
        kinds
            .zip(self.operands)
            .take_while(|(kind, _)| {
                kind.info().category == Category::Id
                    || matches!(kind, Kind::LiteralExtInstInteger | Kind::PairIdRefIdRef)
            })
            .filter(|(kind, _)| matches!(kind, Kind::IdRef | Kind::PairIdRefIdRef))
            .map(|(_, &id)| id)
    }
}

#[derive(Default)]
pub(super) struct Index<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// What is declared before the first function.
    pub globals: FxHashMap<u32, Instruction<'a>>,
    pub footprints: FxHashMap<u32, Footprint>,
    /// The first parameter of each decoration, by target and member.
    decorations: FxHashMap<(u32, Option<u32>, Decoration), u32>,
    functions: FxHashMap<u32, Range<usize>>,
}

impl<'a> Index<'a> {
    pub fn new(words: &'a [u32]) -> Result<Self, DecodeError> {
        let Some(([MAGIC, ..], mut rest)) = words.split_first_chunk::<HEADER_WORDS>() else {
            return Err(DecodeError::Malformed("it does not open with SPIR-V's header".into()));
        };
        let mut index = Self::default();
        let mut function = None;
        while let Some(&first) = rest.first() {
            let length = (first >> 16) as usize;
            let Some(operands) = rest.get(1..length) else {
                let at = words.len() - rest.len();
                return Err(DecodeError::Malformed(format!(
                    "the instruction at word {at} is cut short"
                )));
            };
            index.add(Instruction { opcode: Opcode(first as u16), operands }, &mut function);
            rest = &rest[length..];
        }
        match function {
            Some(_) => Err(DecodeError::Malformed("it ends inside a function".into())),
            None => Ok(index),
        }
    }

    /// `function` is the id and position of the function that is open.
    fn add(&mut self, i: Instruction<'a>, function: &mut Option<(u32, usize)>) {
        let position = self.instructions.len();
        self.instructions.push(i);
        match i.opcode {
            Opcode::Function => *function = Some((i.word(1), position)),
            Opcode::FunctionEnd => {
                self.functions.extend(function.take().map(|(id, start)| (id, start..position)));
            }
            Opcode::Decorate => {
                self.decorations.insert((i.word(0), None, Decoration(i.word(1))), i.word(2));
            }
            Opcode::MemberDecorate => {
                let key = (i.word(0), Some(i.word(1)), Decoration(i.word(2)));
                self.decorations.insert(key, i.word(3));
            }
            _ if function.is_none() => {
                let declared = i.opcode.info().map_or(&[][..], |info| info.operands());
                if let Some(at) = declared.iter().position(|o| o.kind == Kind::IdResult) {
                    self.globals.insert(i.word(at), i);
                    if let Some(footprint) = self.footprint(&i) {
                        self.footprints.insert(i.word(at), footprint);
                    }
                }
            }
            _ => {}
        }
    }

    /// The instructions that have this opcode.
    pub fn all(&self, opcode: Opcode) -> impl Iterator<Item = &Instruction<'a>> {
        self.instructions.iter().filter(move |i| i.opcode == opcode)
    }

    pub fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, None, decoration)).copied()
    }

    pub fn member_offset(&self, id: u32, member: u32) -> Option<u32> {
        self.decorations.get(&(id, Some(member), Decoration::Offset)).copied()
    }

    /// The low word of a number, before specialization.
    pub fn constant(&self, id: u32) -> Option<u32> {
        let i = self.globals.get(&id)?;
        matches!(i.opcode, Opcode::Constant | Opcode::SpecConstant).then(|| i.word(2))
    }

    pub fn parameter_types(&self, function: u32) -> impl Iterator<Item = u32> {
        let body = self.functions.get(&function).cloned().unwrap_or_default();
        let head = self.instructions[body].iter().take_while(|i| i.opcode != Opcode::Label);
        head.filter(|i| i.opcode == Opcode::FunctionParameter).map(|i| i.word(0))
    }

    /// The global variables that a function and its callees name.
    pub fn variables_reached_from(&self, function: u32) -> Vec<Instruction<'a>> {
        let mut seen = FxHashSet::from_iter([function]);
        let mut pending = vec![function];
        let mut variables = Vec::new();
        while let Some(id) = pending.pop() {
            if let Some(body) = self.functions.get(&id) {
                let used = self.instructions[body.clone()].iter().flat_map(Instruction::used_ids);
                pending.extend(used.filter(|&id| seen.insert(id)));
            } else if let Some(i) = self.globals.get(&id)
                && matches!(i.opcode, Opcode::Variable | Opcode::UntypedVariableKHR)
            {
                variables.push(*i);
            }
        }
        variables
    }
}
