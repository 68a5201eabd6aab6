//! Constants outside functions, and how a function comes by their values.

use spirel_ir::Position;
use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::Opcode;
use spirel_ir::prelude::*;
use spirel_spirv as spirv;

use super::Reader;
use super::binary::{Index, Inst};
use crate::kinds::arm_tensor;

/// An attribute is written out in full, whatever its parts share.
const MAX_ELEMENTS: usize = 1 << 16;
/// Each function that uses a chain of operations repeats it.
const MAX_CHAIN: usize = 32;

/// How a function comes by a value from outside. One that has no form is named by a symbol.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// A `spirv.Constant` of this many scalars.
    Plain(Attr, usize),
    Replicated(Attr),
    Undef,
    GraphConstant(u32),
    /// A `spirv.SpecConstantOperation` at the end of a chain of this length.
    Operation(usize),
}

impl<'a> Reader<'a> {
    /// The number in an `OpConstant` or the like. For a type that MLIR lacks, it is its bits.
    pub(super) fn number(&mut self, inst: &Inst, words: &[u32]) -> Result<Attr> {
        let cx = self.cx;
        let ty = self.ty(inst, inst.ty)?;
        let (bits, raw) = match *words {
            [low] => (u64::from(low), Type::I32),
            [low, high] => (u64::from(high) << 32 | u64::from(low), Type::I64),
            _ => return Err(inst.error("its number has neither one word nor two")),
        };
        let Some(width) = ty.bit_width(cx) else { return Ok(cx.scalar_from_bits(raw, bits)) };
        let fits = width > 1 && width.div_ceil(32) as usize == words.len();
        ensure!(fits, inst, "its number does not fit the type {}", cx.show(ty));
        Ok(cx.scalar_from_bits(ty, bits))
    }

    /// The value of a scalar constant of one of MLIR's types, or its default if it `is_special`.
    pub(super) fn scalar(&mut self, inst: &Inst, is_special: bool) -> Result<Option<Attr>> {
        let value = match (inst.opcode, is_special) {
            (Opcode::ConstantTrue, false) | (Opcode::SpecConstantTrue, true) => Attr::TRUE,
            (Opcode::ConstantFalse, false) | (Opcode::SpecConstantFalse, true) => Attr::FALSE,
            (Opcode::Constant, false) | (Opcode::SpecConstant, true) => {
                self.number(inst, inst.inputs)?
            }
            _ => return Ok(None),
        };
        Ok((value.ty(self.cx) == Some(self.ty(inst, inst.ty)?)).then_some(value))
    }

    /// The value of a constant scalar or vector, which says its type itself.
    pub(super) fn small_constant(&mut self, index: Index) -> Result<Option<Attr>> {
        let cx = self.cx;
        let inst = self.inst(index);
        if inst.opcode != Opcode::ConstantComposite {
            return self.scalar(inst, false);
        }
        let ty = self.ty(inst, inst.ty)?;
        if !ty.is_vector(cx) || ty.element_count(cx) != Some(inst.inputs.len() as i64) {
            return Ok(None);
        }
        let mut elements = AttrList::new();
        for &id in inst.inputs {
            let element = self.scalar(self.inst(self.binary.definition(inst, id)?), false)?;
            elements.extend(element.filter(|element| element.ty(cx) == ty.element(cx)));
        }
        Ok((elements.len() == inst.inputs.len()).then(|| cx.dense(ty, elements)))
    }

    /// Finds the forms of all constants. Each comes after its parts.
    pub(super) fn classify_constants(&mut self) -> Result {
        self.forms.clear();
        for &index in &self.outline.globals {
            if !self.annotations.is_decorated(index)
                && !self.is_rejected(self.inst(index))
                && let Some(form) = self.form_of(index)?
            {
                self.forms.insert(index, form);
            }
        }
        Ok(())
    }

    fn form_of(&mut self, index: Index) -> Result<Option<Form>> {
        let inst = self.inst(index);
        if let Some(value) = self.small_constant(index)? {
            return Ok(Some(Form::Plain(value, inst.inputs.len().max(1))));
        }
        Ok(match inst.opcode {
            Opcode::Undef => Some(Form::Undef),
            Opcode::GraphConstantARM => Some(Form::GraphConstant(inst.exactly::<1>()?[0])),
            Opcode::ConstantComposite => self.composite_form(inst)?,
            Opcode::ConstantNull => self.null_form(inst)?,
            Opcode::ConstantCompositeReplicateEXT => {
                match self.form_at(inst, inst.exactly::<1>()?[0])? {
                    Some(Form::Plain(value, _) | Form::Replicated(value)) => {
                        Some(Form::Replicated(value))
                    }
                    _ => None,
                }
            }
            Opcode::SpecConstantOp if !self.annotations.names.contains_key(&index) => {
                self.operation_form(inst)?
            }
            _ => None,
        })
    }

    fn form_at(&self, user: &Inst, id: u32) -> Result<Option<Form>> {
        Ok(self.forms.get(&self.binary.definition(user, id)?).copied())
    }

    /// The writer gives a tensor of zeros as `OpConstantNull`, as MLIR does.
    fn null_form(&mut self, inst: &Inst) -> Result<Option<Form>> {
        let cx = self.cx;
        let ty = self.ty(inst, inst.ty)?;
        let element = arm_tensor(cx, ty).map(|(element, _)| element);
        Ok(element.map(|element| Form::Plain(cx.dense(ty, [cx.scalar_from_bits(element, 0)]), 1)))
    }

    fn composite_form(&mut self, inst: &Inst) -> Result<Option<Form>> {
        let cx = self.cx;
        let ty = self.ty(inst, inst.ty)?;
        let mut parts = AttrList::new();
        let mut size = 0;
        for &id in inst.inputs {
            let Some(Form::Plain(part, elements)) = self.form_at(inst, id)? else {
                return Ok(None);
            };
            parts.push(part);
            size += elements;
        }
        let value = match (ty.data(cx), &parts[..]) {
            _ if size > MAX_ELEMENTS => None,
            (&TypeData::Array { length, .. }, _) => {
                (length as usize == parts.len()).then(|| cx.array(parts))
            }
            (TypeData::CoopMatrix(matrix), &[part]) if part.ty(cx) == Some(matrix.element) => {
                Some(cx.dense(ty, [part]))
            }
            _ => arm_tensor(cx, ty)
                .and_then(|(element, shape)| tensor_value(cx, ty, element, shape, &parts)),
        };
        Ok(value.map(|value| Form::Plain(value, size.max(1))))
    }

    fn operation_form(&mut self, inst: &Inst) -> Result<Option<Form>> {
        let ([opcode], inputs) = inst.split()?;
        let def = self.defs.get(&Encoding::Core(Opcode(opcode as u16)));
        let Some(def) = def.filter(|def| def.has(UsableInSpecConstant)) else { return Ok(None) };
        let mut length = 1;
        let own = self.binary.definition(inst, inst.id)?;
        for &id in inputs.iter().take(def.operands.len()) {
            let operand = self.binary.definition(inst, id)?;
            ensure!(operand < own, inst, "%{id} is not defined at this point");
            if let Some(Form::Operation(before)) = self.forms.get(&operand) {
                length += before;
            }
        }
        Ok((length <= MAX_CHAIN).then_some(Form::Operation(length)))
    }

    /// Brings a value from outside into the function, at the end of its first block.
    pub(super) fn import(&mut self, b: &mut Builder, user: &Inst, index: Index) -> Result<Value> {
        let inst = self.inst(index);
        let is_value = inst.ty != 0 && inst.opcode != Opcode::Function;
        ensure!(is_value, user, "%{} is no value", inst.id);
        ensure!(
            !self.outline.is_in_function(index),
            user,
            "%{} is not defined at this point",
            inst.id
        );
        let ty = self.ty(inst, inst.ty)?;
        let entry = b.entry().expect("the function has a block").id;
        let outer = std::mem::replace(&mut b.loc, inst.loc);
        let value = b.at(Position::end(entry), |b| {
            Ok(match self.forms.get(&index).copied() {
                Some(Form::Plain(value, _)) => spirv::Constant::build(b, ty, value),
                Some(Form::Replicated(value)) => {
                    spirv::EXTConstantCompositeReplicate::build(b, ty, value)
                }
                Some(Form::Undef) => spirv::Undef::build(b, ty),
                Some(Form::GraphConstant(number)) => {
                    spirv::GraphConstantARM::build(b, ty, number.into())
                }
                Some(Form::Operation(_)) if !self.symbols.names.contains_key(&index) => {
                    self.spec_operation(b, index)?
                }
                _ if self.is_native_variable(inst)? => {
                    spirv::AddressOf::build(b, ty, self.symbol(index))
                }
                _ => spirv::ReferenceOf::build(b, ty, self.symbol(index)),
            })
        })?;
        b.loc = outer;
        self.values.set(index, value);
        Ok(value)
    }
}

/// The constant of a tensor type, from scalars or from tensors of one dimension fewer.
fn tensor_value(
    cx: &Context,
    ty: Type,
    element: Type,
    shape: &[i64],
    parts: &[Attr],
) -> Option<Attr> {
    let (&count, inner) = shape.split_first()?;
    let each =
        inner.iter().try_fold(1_usize, |all, &size| all.checked_mul(size.try_into().ok()?))?;
    if count != parts.len() as i64 || each.checked_mul(parts.len())? > MAX_ELEMENTS {
        return None;
    }
    let mut elements = Vec::new();
    for &part in parts {
        match part.as_dense(cx) {
            Some(dense) if arm_tensor(cx, dense.ty()) == Some((element, inner)) => {
                elements.extend((0..each).map(|at| dense.element(cx, at)));
            }
            None if inner.is_empty() && part.ty(cx) == Some(element) => elements.push(part),
            _ => return None,
        }
    }
    Some(cx.dense(ty, elements))
}
