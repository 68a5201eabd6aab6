//! Words as the arguments of grammar-driven ops, and the symbols that those name.

use rustc_hash::FxHashMap;
use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::{Category, Kind, Opcode, Operand};
use spirel_ir::prelude::*;
use spirel_spirv::extended::{AnyOp, Expected, InstructionId, enumerant_argument};

use super::Reader;
use super::binary::{Index, Inst};
use super::outline::declares_type;
use crate::notes;

/// Names that differ from each other.
#[derive(Clone, Default)]
pub(super) struct UniqueNames {
    /// For each name that is taken, the last suffix that was tried after it.
    taken: FxHashMap<Attr, u32>,
}

impl UniqueNames {
    /// `wanted`, or else the first of `wanted_1` and so on that is neither taken nor `refused`.
    pub fn take(&mut self, cx: &Context, wanted: Attr, refused: impl Fn(Attr) -> bool) -> Attr {
        let mut name = wanted;
        while self.taken.contains_key(&name) || refused(name) {
            let suffix = self.taken.entry(wanted).or_default();
            *suffix += 1;
            let stem = wanted.as_bytes(cx).unwrap_or_default();
            name = cx.byte_string(&[stem, format!("_{suffix}").as_bytes()].concat());
        }
        self.taken.insert(name, 0);
        name
    }
}

#[derive(Clone, Default)]
pub(super) struct Symbols {
    pub names: FxHashMap<Index, Attr>,
    /// The instructions that have been given a name, in that order.
    pub named: Vec<Index>,
    unique: UniqueNames,
}

/// Finds the argument for an id.
pub(super) type Resolve<'r, 'a> = &'r mut dyn FnMut(&mut Reader<'a>, Index) -> Result<Attr>;

impl<'a> Reader<'a> {
    /// MLIR names an entry point after its function, so those names are given out first.
    pub(super) fn name_entry_points(&mut self) -> Result {
        for &index in self.outline.entries.iter().chain(&self.outline.globals) {
            if let Some((function, name, _)) = self.entry_point_parts(self.inst(index))? {
                self.symbol_named(function, Some(name));
            }
        }
        Ok(())
    }

    /// The function or graph of an entry point, its name, and its interface.
    pub(super) fn entry_point_parts(
        &self,
        inst: &Inst<'a>,
    ) -> Result<Option<(Index, Attr, &'a [u32])>> {
        let (function, rest) = match inst.opcode {
            Opcode::EntryPoint => inst.split().map(|([_, function], rest)| (function, rest))?,
            Opcode::GraphEntryPointARM => inst.split().map(|([graph], rest)| (graph, rest))?,
            _ => return Ok(None),
        };
        let (name, interface) = inst.text(rest)?;
        Ok(Some((self.binary.definition(inst, function)?, self.cx.byte_string(&name), interface)))
    }

    /// The name of the symbol for an instruction. Asking for it has the instruction declared.
    pub(super) fn symbol(&mut self, index: Index) -> Attr {
        self.symbol_named(index, self.annotations.names.get(&index).copied())
    }

    fn symbol_named(&mut self, index: Index, wanted: Option<Attr>) -> Attr {
        if let Some(&name) = self.symbols.names.get(&index) {
            return name;
        }
        let cx = self.cx;
        let inst = self.inst(index);
        let stem = match inst.opcode {
            Opcode::Function => "fn",
            Opcode::GraphARM => "graph",
            Opcode::Variable | Opcode::UntypedVariableKHR => "var",
            _ if inst.info().name().starts_with("OpSpec") => "spec_const",
            _ => "id",
        };
        let wanted = wanted.filter(|name| name.as_bytes(cx) != Some(b""));
        let wanted = wanted.unwrap_or_else(|| cx.string(&format!("spirv_{stem}_{}", inst.id)));
        let name = self.symbols.unique.take(cx, wanted, |_| false);
        self.symbols.names.insert(index, name);
        self.symbols.named.push(index);
        name
    }

    /// `@name`, for the id of something outside functions.
    pub(super) fn reference(&mut self, user: &Inst, id: u32) -> Result<Attr> {
        let index = self.binary.definition(user, id)?;
        let opcode = self.inst(index).opcode;
        let is_unnamed =
            matches!(opcode, Opcode::String | Opcode::ExtInstImport) || declares_type(opcode);
        ensure!(
            !is_unnamed && !self.outline.is_in_function(index),
            user,
            "it cannot take %{id} here"
        );
        Ok(self.cx.symbol_ref(self.symbol(index)))
    }

    /// The argument for an id where no value can stand.
    pub(super) fn static_argument(&mut self, user: &Inst, index: Index) -> Result<Attr> {
        let inst = self.inst(index);
        if inst.opcode == Opcode::String {
            return Ok(self.cx.byte_string(&inst.text(inst.inputs)?.0));
        } else if declares_type(inst.opcode) {
            return Ok(self.cx.type_attr(self.ty(user, inst.id)?));
        }
        match self.small_constant(index)? {
            Some(constant) if !self.annotations.is_decorated(index) => Ok(constant),
            _ => self.reference(user, inst.id),
        }
    }

    /// `words`, laid out as the grammar's `operands`, as arguments that hold no value.
    pub(super) fn arguments(
        &mut self,
        inst: &Inst<'a>,
        operands: &[Operand],
        words: &'a [u32],
    ) -> Result<AttrList> {
        self.arguments_with(inst, operands, words, &mut |reader, index| {
            reader.static_argument(inst, index)
        })
    }

    fn arguments_with(
        &mut self,
        inst: &Inst<'a>,
        operands: &[Operand],
        mut words: &'a [u32],
        resolve: Resolve<'_, 'a>,
    ) -> Result<AttrList> {
        let cx = self.cx;
        let mut expected = Expected::new(operands);
        let mut arguments = AttrList::new();
        while let Some((&word, mut rest)) = words.split_first() {
            let kind =
                expected.take().ok_or_else(|| inst.error("it has more words than operands"))?;
            arguments.push(match kind {
                _ if kind.info().category == Category::Id => {
                    resolve(self, self.binary.definition(inst, word)?)?
                }
                Kind::LiteralString => {
                    let (text, after) = inst.text(words)?;
                    rest = after;
                    cx.byte_string(&text)
                }
                Kind::LiteralContextDependentNumber => {
                    rest = &[];
                    self.number(inst, words)?
                }
                _ => {
                    expected.follow(kind, word);
                    enumerant_argument(cx, kind, word)
                }
            });
            words = rest;
        }
        match expected.missing() {
            Some(kind) => {
                Err(inst.error(format!("an operand of the kind {} is missing", kind.info().name)))
            }
            None => Ok(arguments),
        }
    }

    /// The instruction that `inst` is, which may be one of a set, and the words of its operands.
    pub(super) fn instruction_of(&self, inst: &Inst<'a>) -> Result<(InstructionId, &'a [u32])> {
        if !matches!(inst.opcode, Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR) {
            return Ok((InstructionId::core(inst.opcode), inst.inputs));
        }
        let ([set, number], rest) = inst.split()?;
        let import = self.inst(self.binary.definition(inst, set)?);
        ensure!(import.opcode == Opcode::ExtInstImport, inst, "%{set} is no instruction set");
        Ok((
            InstructionId {
                set: Some(self.cx.byte_string(&import.text(import.inputs)?.0)),
                number,
            },
            rest,
        ))
    }

    /// Sets all that the three grammar-driven ops share.
    pub(super) fn fill_any(
        &mut self,
        state: &mut OpState,
        index: Index,
        resolve: Resolve<'_, 'a>,
    ) -> Result {
        let cx = self.cx;
        let inst = self.inst(index);
        let (id, words) = self.instruction_of(inst)?;
        let arguments = self.arguments_with(inst, id.inputs(cx), words, resolve)?;
        state.set(cx, AnyOp::PROPS.opcode, id.number.into());
        state.set(cx, AnyOp::PROPS.set, id.set);
        state.set(cx, AnyOp::PROPS.arguments, &arguments);
        state.attrs = self.decorations(index)?;
        if inst.opcode == Opcode::ExtInstWithForwardRefsKHR {
            state.set_named(cx, notes::FORWARD_REFERENCES, Attr::UNIT);
        }
        Ok(())
    }
}
