//! The types of the dialect, and questions about all types that SPIR-V can express.

mod parse;
mod print;

use spirel_ir::def::RecordDef;
use spirel_ir::grammar::{Dim, Scope};
use spirel_ir::prelude::*;
use spirel_ir::types::ImageType;

pub(crate) use self::parse::parse;
pub(crate) use self::print::print;
use crate::MatrixLayout;

pub(crate) static RECORDS: &[&RecordDef] =
    &[NvCoopMatrix::DEF, JointMatrix::DEF, crate::extended::AnyType::DEF];

records! {
    /// `!spirv.NV.coopmatrix<8x8xf32, Subgroup>`
    ty NvCoopMatrix = "spirv.NV.coopmatrix" {
        rows: prop::I64, columns: prop::I64, element: prop::AnyType, scope: Scope,
    } with { parse: parse::nv_matrix, print: print::vendor_matrix };

    /// `!spirv.jointmatrix<8x8xf32, RowMajor, Subgroup>`
    ty JointMatrix = "spirv.jointmatrix" {
        rows: prop::I64, columns: prop::I64, element: prop::AnyType, layout: MatrixLayout, scope: Scope,
    } with { parse: parse::joint_matrix, print: print::vendor_matrix };
}

/// Whether it is an integer of 8, 16, 32 or 64 bits.
#[inline]
pub fn is_int(cx: &Context, ty: Type) -> bool {
    ty == Type::I32 || matches!(ty.int_width(cx), Some(8 | 16 | 32 | 64))
}

/// Whether it is a float that SPIR-V can compute with.
#[inline]
pub fn is_float(ty: Type) -> bool {
    matches!(ty, Type::F16 | Type::F32 | Type::F64)
}

/// Whether it is a float that SPIR-V can store and convert.
pub fn is_any_float(ty: Type) -> bool {
    is_float(ty) || ty == Type::BF16
}

pub fn is_number(cx: &Context, ty: Type) -> bool {
    is_any_float(ty) || is_int(cx, ty)
}

pub fn is_scalar(cx: &Context, ty: Type) -> bool {
    ty == Type::I1 || is_number(cx, ty)
}

/// The component and the length of a vector that SPIR-V has.
#[inline]
pub fn as_vector(cx: &Context, ty: Type) -> Option<(Type, u32)> {
    let TypeData::Vector { shape, scalable: 0, element } = ty.data(cx) else { return None };
    match shape[..] {
        [length @ (2 | 3 | 4 | 8 | 16)] if is_scalar(cx, *element) => {
            Some((*element, length as u32))
        }
        _ => None,
    }
}

/// The component of a vector that SPIR-V has; any other type itself.
#[inline]
pub fn component(cx: &Context, ty: Type) -> Type {
    match ty {
        Type::I1 | Type::I32 | Type::F32 => ty,
        _ => as_vector(cx, ty).map_or(ty, |(element, _)| element),
    }
}

/// The length of a vector; 1 for any other type.
pub fn component_count(cx: &Context, ty: Type) -> u32 {
    as_vector(cx, ty).map_or(1, |(_, length)| length)
}

/// The component of a vector or of a cooperative matrix; any other type itself.
#[inline]
pub fn number_in(cx: &Context, ty: Type) -> Type {
    match ty {
        Type::I32 | Type::F32 => ty,
        _ => group_matrix(cx, ty).map_or_else(|| component(cx, ty), |(matrix, _)| matrix.element),
    }
}

/// What the kinds of matrix have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixShape {
    pub element: Type,
    pub rows: u32,
    pub columns: u32,
}

/// The shape of a `!spirv.matrix`.
pub fn as_matrix(cx: &Context, ty: Type) -> Option<MatrixShape> {
    let TypeData::Matrix { column, columns } = *ty.data(cx) else { return None };
    as_vector(cx, column).map(|(element, rows)| MatrixShape { element, rows, columns })
}

/// The shape of a cooperative matrix of any vendor, and the invocations that share it.
pub fn group_matrix(cx: &Context, ty: Type) -> Option<(MatrixShape, Scope)> {
    let shape = |element, rows: i64, columns: i64| MatrixShape {
        element,
        rows: rows as u32,
        columns: columns as u32,
    };
    match ty.data(cx) {
        TypeData::CoopMatrix(m) => {
            Some((shape(m.element, m.rows.into(), m.columns.into()), m.scope))
        }
        TypeData::Record(..) => match NvCoopMatrix::get(cx, ty) {
            Some(m) => Some((shape(m.element(), m.rows(), m.columns()), m.scope())),
            None => JointMatrix::get(cx, ty)
                .map(|m| (shape(m.element(), m.rows(), m.columns()), m.scope())),
        },
        _ => None,
    }
}

/// An image, or the image in a sampled one.
pub fn as_image(cx: &Context, ty: Type) -> Option<&ImageType> {
    match ty.data(cx) {
        TypeData::Image(image) => Some(image),
        TypeData::SampledImage(image) => as_image(cx, *image),
        _ => None,
    }
}

/// Whether it is an image that a `!spirv.sampled_image` can hold.
pub fn can_be_sampled(cx: &Context, ty: Type) -> bool {
    matches!(ty.data(cx), TypeData::Image(image) if !matches!(image.dim, Dim::SubpassData | Dim::Buffer))
}

/// Whether SPIR-V has this type. The parts of a type of the dialect were checked when it was made.
#[inline]
pub fn is_valid(cx: &Context, ty: Type) -> bool {
    use TypeData::*;
    match ty.data(cx) {
        Int { .. } | Float(_) | Vector { .. } => is_scalar(cx, component(cx, ty)),
        Pointer { .. } | Array { .. } | RuntimeArray { .. } | Struct(_) | NamedStruct(_) => true,
        Image(_) | SampledImage(_) | Matrix { .. } | CoopMatrix(_) | ArmTensor { .. } => true,
        Record(def, _) => def.name.starts_with("spirv."),
        _ => false,
    }
}

pub fn is_composite(cx: &Context, ty: Type) -> bool {
    ty.as_struct(cx).is_some() || member_type(cx, ty, 0).is_some()
}

/// How many members a composite has, if that is known before it runs.
pub fn member_count(cx: &Context, ty: Type) -> Option<u32> {
    match *ty.data(cx) {
        TypeData::Vector { .. } => as_vector(cx, ty).map(|(_, length)| length),
        TypeData::Array { length, .. } | TypeData::Matrix { columns: length, .. } => Some(length),
        TypeData::ArmTensor { .. } => ty.element_count(cx)?.try_into().ok(),
        _ => ty.as_struct(cx).map(|body| body.members.len() as u32),
    }
}

/// The type of a member of a composite. Only for a struct must `index` be in range.
pub fn member_type(cx: &Context, ty: Type, index: u32) -> Option<Type> {
    use TypeData::*;
    match *ty.data(cx) {
        Vector { .. } => as_vector(cx, ty).map(|(element, _)| element),
        Array { element, .. } | RuntimeArray { element, .. } | ArmTensor { element, .. } => {
            Some(element)
        }
        Matrix { column, .. } => Some(column),
        Struct(_) | NamedStruct(_) => ty.as_struct(cx)?.members.get(index as usize).copied(),
        _ => group_matrix(cx, ty).map(|(matrix, _)| matrix.element),
    }
}

/// `!spirv.struct<(members)>`, with no layout.
pub fn plain_struct(cx: &Context, members: &[Type]) -> Type {
    let body = spirel_ir::types::StructType { members: members.into(), ..Default::default() };
    cx.intern_type(TypeData::Struct(body))
}
