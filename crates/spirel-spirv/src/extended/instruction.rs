//! Which instruction an op stands for.

use spirel_ir::grammar::{
    self, EXTENDED_SETS, ExtendedSet, Instruction, Kind, Opcode, Operand, Quantifier,
};
use spirel_ir::prelude::*;

use super::{AnyOp, Declare, Exit};

/// A core instruction, or one of an extended set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionId {
    /// The set's name in `OpExtInstImport`, as a string.
    pub set: Option<Attr>,
    pub number: u32,
}

/// What an instruction of a set that the grammar lacks is taken to have.
const ONLY_IDS: &[Operand] = &[Operand::unnamed(Kind::IdRef, Quantifier::Many)];

impl InstructionId {
    pub fn core(opcode: Opcode) -> Self {
        Self { set: None, number: opcode.0.into() }
    }

    /// The instruction of a `spirv.op`, `spirv.exit` or `spirv.declare`.
    pub fn of(op: OpRef) -> Option<Self> {
        // The three share their first properties.
        matches!(op.kind(), AnyOp::KIND | Exit::KIND | Declare::KIND).then(|| Self {
            set: op.get(AnyOp::PROPS.set),
            number: op.get(AnyOp::PROPS.opcode) as u32,
        })
    }

    /// The instruction of `set` that is written `name`.
    pub(super) fn named(cx: &Context, set: Option<Attr>, name: &str) -> Option<Self> {
        let found = all_of(cx, set).find(|entry| short_name(entry) == name)?;
        Some(Self { set, number: found.number })
    }

    pub(super) fn names(cx: &Context, set: Option<Attr>) -> impl Iterator<Item = &'static str> {
        all_of(cx, set).map(short_name)
    }

    /// The opcode that it has in a binary.
    pub fn opcode(self) -> Opcode {
        if self.set.is_some() { Opcode::ExtInst } else { Opcode(self.number as u16) }
    }

    pub fn info(self, cx: &Context) -> Option<&'static Instruction> {
        match self.set {
            Some(name) => set_named(cx, name)?.instruction(self.number),
            None => Opcode(self.number.try_into().ok()?).info(),
        }
    }

    /// Its name without `Op`.
    pub fn name(self, cx: &Context) -> Option<&'static str> {
        self.info(cx).map(short_name)
    }

    /// Its operands, but for the result and the result's type.
    pub fn inputs(self, cx: &Context) -> &'static [Operand] {
        self.info(cx).map_or(ONLY_IDS, inputs)
    }

    /// Whether it has a result type, and whether it has a result id.
    pub fn outputs(self, cx: &Context) -> (bool, bool) {
        let operands = self.opcode().info().map_or(&[][..], |info| info.operands());
        let has = |kind| operands.iter().take(2).any(|operand| operand.kind == kind);
        let known = self.set.is_some() || self.info(cx).is_some();
        (known && has(Kind::IdResultType), known && has(Kind::IdResult))
    }
}

/// The operands of an instruction, but for the result and the result's type.
pub fn inputs(instruction: &'static Instruction) -> &'static [Operand] {
    let is_output =
        |operand: &&Operand| matches!(operand.kind, Kind::IdResultType | Kind::IdResult);
    &instruction.operands()[instruction.operands().iter().take_while(is_output).count()..]
}

fn short_name(instruction: &'static Instruction) -> &'static str {
    let is_core = !instruction.class().is_empty();
    instruction.name().strip_prefix("Op").filter(|_| is_core).unwrap_or(instruction.name())
}

fn all_of(cx: &Context, set: Option<Attr>) -> impl Iterator<Item = &'static Instruction> {
    let (table, more) = match set {
        Some(name) => (set_named(cx, name).map_or(&[][..], |set| set.instructions), &[][..]),
        None => (grammar::instructions(), grammar::retired_instructions()),
    };
    table.iter().chain(more)
}

fn set_named(cx: &Context, name: Attr) -> Option<&'static ExtendedSet> {
    let name = name.as_str(cx)?;
    let is_version = |rest: &str| rest.is_empty() || rest.starts_with('.');
    EXTENDED_SETS.iter().find(|set| name.strip_prefix(set.name).is_some_and(is_version))
}
