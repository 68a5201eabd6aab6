//! The binary encoding of builtin types. Each is checked as its text would be.

use spirel_ir::types::{Container, FunctionType, MAX_INT_WIDTH, MAX_VECTOR_RANK, Shape};
use spirel_ir::{Attr, DYNAMIC, FloatKind, Result, Type, TypeData, ensure};

use super::{Cursor, Entries};
use crate::format::{SIGNEDNESSES, TypeCode};

impl Entries<'_> {
    pub(super) fn builtin_type(&mut self, at: &mut Cursor) -> Result<Type> {
        let code = at.number()?;
        let code = TypeCode::from_code(code)
            .ok_or_else(|| at.error(format!("{code} is no kind of type in MLIR 22")))?;
        let data = match code {
            TypeCode::Int => int_type(at)?,
            TypeCode::Index => TypeData::Index,
            TypeCode::None => TypeData::None,
            TypeCode::BF16 => TypeData::Float(FloatKind::BF16),
            TypeCode::F16 => TypeData::Float(FloatKind::F16),
            TypeCode::F32 => TypeData::Float(FloatKind::F32),
            TypeCode::F64 => TypeData::Float(FloatKind::F64),
            TypeCode::F80 => TypeData::Float(FloatKind::F80),
            TypeCode::F128 => TypeData::Float(FloatKind::F128),
            TypeCode::Complex => TypeData::Complex(self.element(at, Container::Complex)?),
            TypeCode::Tuple => TypeData::Tuple(self.list(at, Self::ty)?),
            TypeCode::Function => {
                let inputs = self.list(at, Self::ty)?;
                TypeData::Function(FunctionType { inputs, results: self.list(at, Self::ty)? })
            }
            TypeCode::Vector | TypeCode::ScalableVector => self.vector_type(at, code)?,
            TypeCode::Tensor | TypeCode::TensorWithEncoding => {
                let has_encoding = code == TypeCode::TensorWithEncoding;
                let encoding = has_encoding.then(|| self.attr(at)).transpose()?;
                let shape = shape(at)?;
                TypeData::Tensor { shape, element: self.element(at, Container::Tensor)?, encoding }
            }
            TypeCode::UnrankedTensor => {
                TypeData::UnrankedTensor(self.element(at, Container::Tensor)?)
            }
            TypeCode::MemRef | TypeCode::MemRefInSpace => return self.memref_type(at, code),
            TypeCode::UnrankedMemRef | TypeCode::UnrankedMemRefInSpace => {
                let space = self.memory_space(at, code == TypeCode::UnrankedMemRefInSpace)?;
                TypeData::UnrankedMemRef { element: self.element(at, Container::MemRef)?, space }
            }
        };
        Ok(self.cx.intern_type(data))
    }

    fn element(&mut self, at: &mut Cursor, container: Container) -> Result<Type> {
        let element = self.ty(at)?;
        container.check_element(self.cx, element).map_err(|problem| at.error(problem))?;
        Ok(element)
    }

    fn vector_type(&mut self, at: &mut Cursor, code: TypeCode) -> Result<TypeData> {
        // A byte for each dimension.
        let flags = (code == TypeCode::ScalableVector).then(|| at.sized()).transpose()?;
        let flags = flags.map(|flags| flags.rest());
        let shape = shape(at)?;
        let fits = shape.len() <= MAX_VECTOR_RANK
            && shape.iter().all(|&size| size > 0)
            && flags.is_none_or(|flags| flags.len() == shape.len());
        ensure!(fits, at, "this is no shape of a vector");
        let from_last = flags.into_iter().flatten().rev();
        let scalable = from_last.fold(0, |bits, &flag| bits << 1 | u64::from(flag != 0));
        Ok(TypeData::Vector { shape, scalable, element: self.element(at, Container::Vector)? })
    }

    fn memref_type(&mut self, at: &mut Cursor, code: TypeCode) -> Result<Type> {
        let cx = self.cx;
        let space = self.memory_space(at, code == TypeCode::MemRefInSpace)?;
        let shape = shape(at)?;
        let element = self.element(at, Container::MemRef)?;
        let layout = self.attr(at)?;
        let rank = shape.len();
        let fits = layout.layout_rank(cx) == Some(rank);
        ensure!(fits, at, "{} is no layout of {rank} dimensions", cx.show(layout));
        Ok(cx.memref_type(&shape, element, Some(layout), space))
    }

    fn memory_space(&mut self, at: &mut Cursor, is_there: bool) -> Result<Option<Attr>> {
        if !is_there {
            return Ok(None);
        }
        let cx = self.cx;
        let space = self.attr(at)?;
        ensure!(space.is_memory_space(cx), at, "{} is no memory space", cx.show(space));
        Ok(Some(space).filter(|space| space.as_int(cx) != Some(0)))
    }
}

/// The width, with the signedness in two bits below it.
fn int_type(at: &mut Cursor) -> Result<TypeData> {
    let both = at.number()?;
    let width = u32::try_from(both >> 2).ok().filter(|&width| width <= MAX_INT_WIDTH);
    match (width, SIGNEDNESSES.get(both as usize & 3)) {
        (Some(width), Some(&sign)) => Ok(TypeData::Int { width, sign }),
        _ => Err(at.error("this is no integer type")),
    }
}

fn shape(at: &mut Cursor) -> Result<Shape> {
    let shape: Shape = (0..at.count()?).map(|_| at.signed()).collect::<Result<_>>()?;
    ensure!(shape.iter().all(|&size| size >= 0 || size == DYNAMIC), at, "a size is negative");
    Ok(shape)
}
