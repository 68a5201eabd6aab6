//! The instructions in a block. One decoder serves all that have a regular op.

use spirel_ir::Position;
use spirel_ir::attrs::AttrList;
use spirel_ir::def::Arity;
use spirel_ir::def::prop::Form as PropForm;
use spirel_ir::grammar::{Glsl, MemoryAccess, Opcode, OpenCl};
use spirel_ir::prelude::*;
use spirel_spirv as spirv;
use spirel_spirv::extended::{Alias, AnyOp, Exit};

use super::Reader;
use super::annotations::known;
use super::binary::{Index, Inst};
use crate::edges::Values;
use crate::kinds::{STANDARD_SETS, any_pointer};
use crate::layout::{Field, access_id_count, has_implied_field};
use crate::notes;

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn value(&mut self, b: &mut Builder, user: &Inst, id: u32) -> Result<Value> {
        let index = self.binary.definition(user, id)?;
        match self.values.get(index) {
            Some(value) => Ok(value),
            None => self.import(b, user, index),
        }
    }

    /// Adds the op for an instruction that names no block, with the builder's location.
    pub(super) fn op(&mut self, b: &mut Builder, index: Index, ends_block: bool) -> Result {
        let inst = self.inst(index);
        let ty = if inst.ty == 0 { Type::NONE } else { self.ty(inst, inst.ty)? };
        let is_plain = !self.annotations.is_decorated(index) && !self.is_rejected(inst);
        let value = match inst.opcode {
            Opcode::Undef if is_plain => Some(spirv::Undef::build(b, ty)),
            // MLIR writes these in functions.
            Opcode::SpecConstantOp => Some(self.spec_operation(b, index)?),
            _ => {
                let op = match self.add_native(b, index, ty, ends_block)? {
                    Some(op) => op,
                    None => {
                        let def = if ends_block { Exit::DEF } else { AnyOp::DEF };
                        let mut state = self.any_op(b, index, def)?;
                        insert_typed(b, &mut state, ty)
                    }
                };
                b.op(op).results().next()
            }
        };
        value.into_iter().for_each(|value| self.values.set(index, value));
        Ok(())
    }

    fn any_op(&mut self, b: &mut Builder, index: Index, def: &'static OpDef) -> Result<OpState> {
        let inst = self.inst(index);
        let mut state = OpState::new(def, b.loc);
        let mut operands = Values::new();
        self.fill_any(&mut state, index, &mut |reader, index| {
            let operand = reader.inst(index);
            let is_value = operand.ty != 0
                && operand.opcode != Opcode::Function
                && reader.ty(operand, operand.ty)? != Type::NONE;
            if !is_value {
                return reader.static_argument(inst, index);
            }
            operands.push(reader.value(b, inst, operand.id)?);
            Ok(Attr::UNIT)
        })?;
        state.operands.extend(operands);
        Ok(state)
    }

    /// The op that MLIR has for an instruction, and the words of its operands.
    fn native_def(&self, inst: &Inst<'a>) -> Result<Option<(&'static OpDef, &'a [u32])>> {
        let (encoding, words) = match inst.opcode {
            Opcode::ExtInst => {
                let ([set, number], words) = inst.split()?;
                let import = self.inst(self.binary.definition(inst, set)?);
                match STANDARD_SETS.iter().position(|name| import.is_text(name)) {
                    Some(0) => (Encoding::Glsl(Glsl(number)), words),
                    Some(_) => (Encoding::OpenCl(OpenCl(number)), words),
                    None => return Ok(None),
                }
            }
            opcode => (Encoding::Core(opcode), inst.inputs),
        };
        Ok(self.defs.get(&encoding).map(|&def| (def, words)))
    }

    /// Adds MLIR's op, if that can hold the instruction.
    fn add_native(
        &mut self,
        b: &mut Builder,
        index: Index,
        ty: Type,
        ends_block: bool,
    ) -> Result<Option<Op>> {
        let inst = self.inst(index);
        let Some((def, words)) = self.native_def(inst)?.filter(|_| !self.is_rejected(inst)) else {
            return Ok(None);
        };
        let mut state = OpState::new(def, b.loc);
        state.attrs = self.decorations(index)?;
        if !self.fill(b, &mut state, inst, words)? || def.has(Terminator) != ends_block {
            return Ok(None);
        }
        match (def.kind, &state.operands[..]) {
            (spirv::Load::KIND, [_]) => view_pointer_as(b, &mut state.operands[0], ty),
            (spirv::Store::KIND, &[_, value]) => {
                view_pointer_as(b, &mut state.operands[0], b.ty(value))
            }
            _ => {}
        }
        Ok(Some(insert_typed(b, &mut state, ty)))
    }

    /// Sets the operands and properties of a regular op, and says whether it held all `words`.
    fn fill(
        &mut self,
        b: &mut Builder,
        state: &mut OpState,
        inst: &Inst<'a>,
        mut words: &'a [u32],
    ) -> Result<bool> {
        let cx = self.cx;
        let def = state.def;
        if def.kind == spirv::FunctionCall::KIND {
            state.props[spirv::FunctionCall::PROPS.callee.index] =
                Some(self.reference(inst, inst.split::<1>()?.0[0])?);
            words = &words[1..];
        }
        let has_only_operands = def.props.is_empty() && !has_implied_field(def.kind);
        if has_only_operands || def.kind == spirv::FunctionCall::KIND {
            let is_open = def.operands.last().is_some_and(|slot| slot.arity != Arity::One);
            let fits = is_open || words.len() == def.operands.len();
            return if fits {
                self.push_values(b, state, inst, words).map(|()| true)
            } else {
                Ok(false)
            };
        }
        for field in self.layouts.of(def) {
            let count =
                if matches!(field, Field::Operands | Field::Literals(_)) { words.len() } else { 1 };
            let Some(taken) = words.split_off(..count) else { break };
            let held = match field {
                Field::Operand | Field::Operands => {
                    self.push_values(b, state, inst, taken).map(|()| true)?
                }
                Field::Literal(index) => set_word(cx, state, index, taken[0]),
                Field::Constant(index) => {
                    let constant =
                        self.scalar(self.inst(self.binary.definition(inst, taken[0])?), false)?;
                    let word = constant
                        .filter(|constant| constant.ty(cx) == Some(Type::I32))
                        .and_then(|word| word.as_bits(cx));
                    word.is_some_and(|word| set_word(cx, state, index, word as u32))
                }
                Field::Type(index) => {
                    // For the length of a joint matrix, a value may stand for its type.
                    let named = self.inst(self.binary.definition(inst, taken[0])?);
                    let ty = self.ty(inst, if named.ty == 0 { taken[0] } else { named.ty })?;
                    state.props[index].replace(cx.type_attr(ty)).is_none()
                }
                Field::Literals(index) => {
                    let numbers = taken.iter().map(|&word| cx.int(Type::I32, word.into()));
                    state.props[index].replace(cx.array(numbers)).is_none()
                }
                Field::Access(index) => {
                    self.access(state, index, inst, MemoryAccess(taken[0]), &mut words)?
                }
                Field::ResultClass => {
                    let pointer = self.ty(inst, inst.ty)?.as_pointer(cx);
                    pointer.is_some_and(|(_, class)| class.0 == taken[0])
                }
            };
            if !held {
                return Ok(false);
            }
        }
        Ok(words.is_empty())
    }

    #[inline]
    fn push_values(
        &mut self,
        b: &mut Builder,
        state: &mut OpState,
        inst: &Inst,
        ids: &[u32],
    ) -> Result {
        for &id in ids {
            state.operands.push(self.value(b, inst, id)?);
        }
        Ok(())
    }

    /// Sets a memory access from its mask and the parameters that `words` begin with.
    fn access(
        &mut self,
        state: &mut OpState,
        index: usize,
        inst: &Inst,
        mask: MemoryAccess,
        words: &mut &[u32],
    ) -> Result<bool> {
        let cx = self.cx;
        if mask.contains(MemoryAccess::Aligned) {
            let alignment = words.split_off_first().filter(|_| index + 1 < state.props.len());
            if !alignment.is_some_and(|&alignment| set_word(cx, state, index + 1, alignment)) {
                return Ok(false);
            }
        }
        let Some(ids) = words.split_off(..access_id_count(mask)) else { return Ok(false) };
        if !ids.is_empty() {
            let earlier =
                state.attrs.entry(cx, notes::ACCESS_SCOPES).and_then(|all| all.as_array(cx));
            let mut scopes = AttrList::from_slice(earlier.unwrap_or_default());
            for &id in ids {
                scopes.push(self.static_argument(inst, self.binary.definition(inst, id)?)?);
            }
            state.set_named(cx, notes::ACCESS_SCOPES, cx.array(scopes));
        }
        Ok(set_word(cx, state, index, mask.0))
    }

    pub(super) fn spec_operation(&mut self, b: &mut Builder, index: Index) -> Result<Value> {
        let inst = self.inst(index);
        let ([opcode], words) = inst.split()?;
        let ty = self.ty(inst, inst.ty)?;
        let unfit = || inst.error("no specialization constant is made in this way");
        let def = self
            .defs
            .get(&Encoding::Core(Opcode(opcode as u16)))
            .filter(|def| def.has(UsableInSpecConstant));
        let mut state = OpState::new(def.ok_or_else(unfit)?, inst.loc);
        if !self.fill(b, &mut state, inst, words)? {
            return Err(unfit());
        }
        state.results.push(ty);
        let result = spirv::SpecConstantOperation::build(b, ty);
        let region = b.defining_op(result).expect("it is a result").region(0).id;
        let block = b.add_block(region);
        b.at(Position::end(block), |b| {
            let wrapped = b.insert(&mut state);
            spirv::Yield::build(b, b.op(wrapped).result(0));
        });
        Ok(result)
    }
}

/// Sets a property that is an enumerant or a number, if it can be `word`.
fn set_word(cx: &Context, state: &mut OpState, index: usize, word: u32) -> bool {
    let kind = &state.def.props[index].kind;
    let attr = match kind.form {
        PropForm::Enum(def) if !def.is_valid(word) => return false,
        PropForm::Enum(def) => cx.intern_attr(AttrData::Enum(def, word)),
        _ => cx.int(Type::I32, word.into()),
    };
    state.props[index] = kind.normalize(cx, attr);
    true
}

/// Makes a pointer that is untyped, or has decorations, fit for MLIR's load and store.
fn view_pointer_as(b: &mut Builder, pointer: &mut Value, pointee: Type) {
    let cx = b.cx;
    let ty = b.ty(*pointer);
    if ty.as_pointer(cx).is_none()
        && spirv::types::is_valid(cx, pointee)
        && let Some(class) = any_pointer(cx, ty).and_then(|(_, class)| known(class))
    {
        let outer = std::mem::replace(&mut b.loc, Loc::UNKNOWN);
        *pointer = Alias::build(b, cx.pointer_type(pointee, class), *pointer);
        b.loc = outer;
    }
}

/// Adds an op that has a result of the type `ty`, unless that is `none`.
#[inline]
fn insert_typed(b: &mut Builder, state: &mut OpState, ty: Type) -> Op {
    if ty != Type::NONE {
        state.results.push(ty);
    }
    b.insert(state)
}
