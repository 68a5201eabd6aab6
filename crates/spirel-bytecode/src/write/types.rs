//! The binary encoding of builtin types.

use spirel_ir::affine::AffineMap;
use spirel_ir::types::MemRefType;
use spirel_ir::{Attr, FloatKind, Type, TypeData};

use super::{Buffer, Entries};
use crate::format::{SIGNEDNESSES, TypeCode};

impl Buffer {
    fn type_code(&mut self, code: TypeCode) -> &mut Self {
        self.number(code as u64)
    }

    fn shape(&mut self, shape: &[i64]) -> &mut Self {
        shape.iter().fold(self.size(shape.len()), |out, &size| out.signed(size))
    }
}

impl Entries<'_> {
    /// None for a type that is stored as its text.
    pub(super) fn builtin_type(&mut self, ty: Type) -> Option<Buffer> {
        let mut encoded = Buffer::default();
        let out = &mut encoded;
        match ty.data(self.cx) {
            TypeData::Int { width, sign } => {
                let sign = SIGNEDNESSES.iter().position(|other| other == sign)?;
                out.type_code(TypeCode::Int).size((*width as usize) << 2 | sign)
            }
            TypeData::Index => out.type_code(TypeCode::Index),
            TypeData::None => out.type_code(TypeCode::None),
            TypeData::Float(kind) => out.type_code(float_code(*kind)?),
            TypeData::Complex(part) => out.type_code(TypeCode::Complex).size(self.ty(*part)),
            TypeData::Tuple(parts) => self.type_list(out.type_code(TypeCode::Tuple), parts),
            TypeData::Function(function) => {
                self.type_list(out.type_code(TypeCode::Function), &function.inputs);
                self.type_list(out, &function.results)
            }
            TypeData::Vector { shape, scalable: 0, element } => {
                out.type_code(TypeCode::Vector).shape(shape).size(self.ty(*element))
            }
            TypeData::Vector { shape, scalable, element } => {
                out.type_code(TypeCode::ScalableVector).size(shape.len());
                (0..shape.len()).for_each(|dim| _ = out.byte((scalable >> dim & 1) as u8));
                out.shape(shape).size(self.ty(*element))
            }
            TypeData::Tensor { shape, element, encoding } => {
                self.code_with(out, *encoding, [TypeCode::Tensor, TypeCode::TensorWithEncoding]);
                out.shape(shape).size(self.ty(*element))
            }
            TypeData::UnrankedTensor(element) => {
                out.type_code(TypeCode::UnrankedTensor).size(self.ty(*element))
            }
            TypeData::MemRef(MemRefType { shape, element, layout, space }) => {
                let cx = self.cx;
                let identity = || cx.map_attr(AffineMap::identity(cx, shape.len() as u32));
                let layout = layout.unwrap_or_else(identity);
                self.code_with(out, *space, [TypeCode::MemRef, TypeCode::MemRefInSpace]);
                out.shape(shape).size(self.ty(*element)).size(self.attr(layout))
            }
            TypeData::UnrankedMemRef { element, space } => {
                let codes = [TypeCode::UnrankedMemRef, TypeCode::UnrankedMemRefInSpace];
                self.code_with(out, *space, codes);
                out.size(self.ty(*element))
            }
            _ => return None,
        };
        Some(encoded)
    }

    /// The first code if there is no attribute, else the second and the attribute.
    fn code_with(&mut self, out: &mut Buffer, attr: Option<Attr>, [without, with]: [TypeCode; 2]) {
        match attr {
            None => out.type_code(without),
            Some(attr) => out.type_code(with).size(self.attr(attr)),
        };
    }

    fn type_list<'b>(&mut self, out: &'b mut Buffer, types: &[Type]) -> &'b mut Buffer {
        types.iter().fold(out.size(types.len()), |out, &ty| out.size(self.ty(ty)))
    }
}

fn float_code(kind: FloatKind) -> Option<TypeCode> {
    match kind {
        FloatKind::BF16 => Some(TypeCode::BF16),
        FloatKind::F16 => Some(TypeCode::F16),
        FloatKind::F32 => Some(TypeCode::F32),
        FloatKind::F64 => Some(TypeCode::F64),
        FloatKind::F80 => Some(TypeCode::F80),
        FloatKind::F128 => Some(TypeCode::F128),
        _ => None,
    }
}
