//! Constants, merged by the words that they encode.

use spirel_ir::attrs::Dense;
use spirel_ir::grammar::Opcode;
use spirel_ir::prelude::*;
use spirel_spirv::extended::scalar_words;

use super::Writer;
use super::section::{MAX_WORDS, Words};
use crate::kinds::arm_tensor;

/// What an instruction can hold after its opcode, its type and its id.
const MAX_CONSTITUENTS: usize = MAX_WORDS - 3;

/// The type of the constituents of a composite whose constituents are all alike, and their number.
fn constituents(cx: &Context, ty: Type) -> Option<(Type, usize)> {
    match *ty.data(cx) {
        TypeData::Vector { ref shape, element, .. } => Some((element, *shape.first()? as usize)),
        TypeData::Array { element, length, .. } => Some((element, length as usize)),
        TypeData::Matrix { column, columns } => Some((column, columns as usize)),
        TypeData::CoopMatrix(matrix) => Some((matrix.element, 1)),
        _ => None,
    }
}

/// Whether `value` is a whole constant of the type `ty`, and not a part of one.
fn is_whole(cx: &Context, value: Attr, ty: Type) -> bool {
    let parts = constituents(cx, ty);
    match value.data(cx) {
        AttrData::Array(items) => parts.is_some_and(|(element, count)| {
            count == items.len() && items.iter().all(|&item| is_whole(cx, item, element))
        }),
        AttrData::Dense(dense) if dense.ty().is_tensor(cx) => {
            let counts = std::iter::successors(parts, |&(element, _)| constituents(cx, element));
            let count = counts.fold(1_i64, |all, (_, count)| all.saturating_mul(count as i64));
            dense.ty().element_count(cx) == Some(count)
        }
        _ => value.ty(cx) == Some(ty),
    }
}

impl Writer<'_> {
    /// A constant or an `OpUndef`, of the type with the id `ty`.
    pub(super) fn typed_declaration(
        &mut self,
        opcode: Opcode,
        ty: u32,
        operands: &[u32],
    ) -> Result<u32> {
        let words: Words = [ty].iter().chain(operands).copied().collect();
        Ok(self.declare(opcode, 1, &words, &[])?.0)
    }

    pub(super) fn undef(&mut self, ty: Type) -> Result<u32> {
        let ty = self.ty(ty)?;
        self.typed_declaration(Opcode::Undef, ty, &[])
    }

    /// An unsigned 32-bit constant, as sizes and scopes are.
    pub(super) fn word_constant(&mut self, word: u32) -> Result<u32> {
        let ty = self.ty(Type::I32)?;
        self.typed_declaration(Opcode::Constant, ty, &[word])
    }

    #[inline]
    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Result<u32> {
        match self.scalars.get(&value) {
            Some(&id) => Ok(id),
            None => self.new_constant(value, ty),
        }
    }

    fn new_constant(&mut self, value: Attr, ty: Type) -> Result<u32> {
        let cx = self.cx;
        let type_id = self.ty(ty)?;
        match &*value.view(cx) {
            AttrData::Dense(dense) => match arm_tensor(cx, ty) {
                Some((element, shape)) => self.tensor_constant(dense, element, shape, &mut 0),
                None => self.dense_constant(dense, ty, &mut 0),
            },
            AttrData::Array(items) => {
                let parts: Result<Words> = (items.iter().enumerate())
                    .map(|(index, &item)| self.constant(item, self.constituent_type(ty, index)?))
                    .collect();
                self.typed_declaration(Opcode::ConstantComposite, type_id, &parts?)
            }
            _ => {
                let (opcode, words) = self.scalar(
                    value,
                    [Opcode::Constant, Opcode::ConstantTrue, Opcode::ConstantFalse],
                )?;
                let id = self.typed_declaration(opcode, type_id, &words)?;
                self.scalars.insert(value, id);
                Ok(id)
            }
        }
    }

    /// The opcode and the literal for a scalar, given the opcodes for a number, true and false.
    pub(super) fn scalar(
        &self,
        value: Attr,
        [number, yes, no]: [Opcode; 3],
    ) -> Result<(Opcode, Words)> {
        let cx = self.cx;
        let Some(words) = scalar_words(cx, value) else {
            return Err(self.loc.error(format!("SPIR-V has no constant {}", cx.show(value))));
        };
        Ok(match value.ty(cx).and_then(|ty| ty.int_width(cx)) {
            Some(1) => (if words[0] == 0 { no } else { yes }, Words::new()),
            _ => (number, Words::from_slice(&words)),
        })
    }

    fn constituent_type(&self, ty: Type, index: usize) -> Result<Type> {
        let cx = self.cx;
        let member = || ty.as_struct(cx)?.members.get(index).copied();
        let found = constituents(cx, ty).map(|(element, _)| element).or_else(member);
        found.ok_or_else(|| self.loc.error(format!("this constant does not fit {}", cx.show(ty))))
    }

    /// The part of `dense` of the type `ty` that begins with element number `next`.
    fn dense_constant(&mut self, dense: &Dense, ty: Type, next: &mut usize) -> Result<u32> {
        let Some((element, count)) = constituents(self.cx, ty) else {
            return self.dense_element(dense, ty, next);
        };
        let type_id = self.ty(ty)?;
        let is_matrix = matches!(ty.data(self.cx), TypeData::CoopMatrix(_));
        ensure!(
            !is_matrix || dense.is_splat(),
            self.loc,
            "a cooperative matrix can only be a splat"
        );
        // MLIR reads a null only of a tensor, so it is kept for what no composite can list.
        if is_zero(dense) && count > MAX_CONSTITUENTS {
            return self.typed_declaration(Opcode::ConstantNull, type_id, &[]);
        }
        self.composite(dense, type_id, count, |writer| writer.dense_constant(dense, element, next))
    }

    fn tensor_constant(
        &mut self,
        dense: &Dense,
        element: Type,
        shape: &[i64],
        next: &mut usize,
    ) -> Result<u32> {
        let [count, inner @ ..] = shape else { return self.dense_element(dense, element, next) };
        let type_id = self.tensor_type(element, shape)?;
        if is_zero(dense) {
            return self.typed_declaration(Opcode::ConstantNull, type_id, &[]);
        }
        self.composite(dense, type_id, *count as usize, |writer| {
            writer.nested(|writer| writer.tensor_constant(dense, element, inner, next))
        })
    }

    fn dense_element(&mut self, dense: &Dense, ty: Type, next: &mut usize) -> Result<u32> {
        let stride = dense.element_bytes(0).len();
        let fits =
            ty.is_scalar(self.cx) && (dense.is_splat() || *next * stride < dense.bytes().len());
        ensure!(fits, self.loc, "this constant does not fit its type");
        *next += 1;
        self.constant(self.cx.scalar_from_bits(ty, dense.bits(*next - 1)), ty)
    }

    fn composite(
        &mut self,
        dense: &Dense,
        type_id: u32,
        count: usize,
        mut part: impl FnMut(&mut Self) -> Result<u32>,
    ) -> Result<u32> {
        self.limit(count, MAX_CONSTITUENTS, "constituents in a constant")?;
        let parts = if dense.is_splat() {
            Words::from_elem(part(self)?, count)
        } else {
            (0..count).map(|_| part(self)).collect::<Result<_>>()?
        };
        self.typed_declaration(Opcode::ConstantComposite, type_id, &parts)
    }

    /// `value` in every place of `ty`, one level of `ty` to each instruction.
    pub(super) fn replicated(&mut self, value: Attr, ty: Type) -> Result<u32> {
        let cx = self.cx;
        let type_id = self.ty(ty)?;
        let part = match arm_tensor(cx, ty) {
            Some((element, shape)) => {
                let mut part = self.constant(value, element)?;
                for start in (1..shape.len()).rev() {
                    let inner = self.tensor_type(element, &shape[start..])?;
                    part = self.typed_declaration(
                        Opcode::ConstantCompositeReplicateEXT,
                        inner,
                        &[part],
                    )?;
                }
                part
            }
            None => match self.constituent_type(ty, 0)? {
                element if is_whole(cx, value, element) => self.constant(value, element)?,
                element => self.replicated(value, element)?,
            },
        };
        self.typed_declaration(Opcode::ConstantCompositeReplicateEXT, type_id, &[part])
    }
}

fn is_zero(dense: &Dense) -> bool {
    dense.is_splat() && dense.bytes().iter().all(|&byte| byte == 0)
}
