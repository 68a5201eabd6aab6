//! The sets of types that operands and results come from.

use spirel_ir::def::constraint::{Constraint, Derivation};
use spirel_ir::{Context, Signedness, Type, TypeData};

use crate::types::{self, component, is_any_float, is_float, is_int, is_number, is_scalar};

fn is_unsigned(cx: &Context, ty: Type) -> bool {
    is_int(cx, ty) && ty.signedness(cx) != Some(Signedness::Signed)
}

fn is_unsigned_word(cx: &Context, ty: Type) -> bool {
    is_unsigned(cx, ty) && ty.int_width(cx) == Some(32)
}

fn is_vector_of(cx: &Context, ty: Type, length: u32, accepts: impl Fn(Type) -> bool) -> bool {
    types::as_vector(cx, ty).is_some_and(|vector| vector.1 == length && accepts(vector.0))
}

macro_rules! constraints {
    (|$cx:ident, $ty:ident| $($name:ident = $what:literal, $accepts:expr;)*) => {$(
        #[doc = concat!("Accepts ", $what, ".")]
        pub const $name: Constraint = Constraint::new($what, |$cx, $ty| $accepts);
    )*};
}

constraints! { |cx, ty|
    VALUE = "a SPIR-V type", ty == Type::NONE || types::is_valid(cx, ty);
    SCALAR = "a boolean, an integer of 8 to 64 bits or a float", is_scalar(cx, ty);
    NUMBER = "an integer of 8 to 64 bits or a float", is_number(cx, ty);
    INTEGER = "an integer of 8, 16, 32 or 64 bits", is_int(cx, ty);
    UNSIGNED = "a signless or unsigned integer of 8 to 64 bits", is_unsigned(cx, ty);
    UNSIGNED_WORD = "i32 or ui32", is_unsigned_word(cx, ty);
    REAL = "f16, f32 or f64", types::is_valid(cx, ty) && is_float(ty);
    ANY_REAL = "f16, bf16, f32 or f64", types::is_valid(cx, ty) && is_any_float(ty);
    SINGLE = "f32", ty.float_kind(cx) == Some(spirel_ir::FloatKind::F32);

    SCALARS = "a scalar, or a vector of 2, 3, 4, 8 or 16 scalars", is_scalar(cx, component(cx, ty));
    BOOLS = "i1, or a vector of 2, 3, 4, 8 or 16 i1", component(cx, ty) == Type::I1;
    NUMBERS = "a number, or a vector of 2, 3, 4, 8 or 16 numbers", is_number(cx, component(cx, ty));
    INTS = "an integer of 8 to 64 bits, or a vector of 2, 3, 4, 8 or 16 of those",
        is_int(cx, component(cx, ty));
    I16S = "i16, or a vector of 2, 3, 4, 8 or 16 i16", component(cx, ty) == Type::I16;
    WORDS = "a 32-bit integer, or a vector of 2, 3, 4, 8 or 16 of those",
        component(cx, ty).int_width(cx) == Some(32);
    FLOATS = "f16, f32 or f64, or a vector of 2, 3, 4, 8 or 16 of those", is_float(component(cx, ty));
    NARROW_FLOATS = "f16 or f32, or a vector of 2, 3, 4, 8 or 16 of those",
        matches!(component(cx, ty), Type::F16 | Type::F32);
    F32S = "f32, or a vector of 2, 3, 4, 8 or 16 f32", component(cx, ty) == Type::F32;

    INTS_OR_MATRIX = "an integer of 8 to 64 bits, or a vector or cooperative matrix of those",
        is_int(cx, types::number_in(cx, ty));
    FLOATS_OR_MATRIX = "f16, f32 or f64, or a vector or cooperative matrix of those",
        is_float(types::number_in(cx, ty));
    ANY_FLOATS_OR_MATRIX = "f16, bf16, f32 or f64, or a vector or cooperative matrix of those",
        is_any_float(types::number_in(cx, ty));

    ANY_VECTOR = "a vector of 2, 3, 4, 8 or 16 scalars", types::as_vector(cx, ty).is_some();
    FLOAT_VECTOR = "a vector of 2, 3, 4, 8 or 16 of f16, f32 or f64",
        types::as_vector(cx, ty).is_some_and(|(element, _)| is_float(element));
    ANY_FLOAT_VECTOR = "a vector of 2, 3, 4, 8 or 16 floats",
        types::as_vector(cx, ty).is_some_and(|(element, _)| is_any_float(element));
    TWO_F32 = "`vector<2xf32>`", is_vector_of(cx, ty, 2, |element| element == Type::F32);
    FOUR_F32 = "`vector<4xf32>`", is_vector_of(cx, ty, 4, |element| element == Type::F32);
    FOUR_NUMBERS = "a vector of 4 numbers", is_vector_of(cx, ty, 4, |element| is_number(cx, element));
    FOUR_WORDS = "a vector of 4 32-bit integers",
        is_vector_of(cx, ty, 4, |element| element.int_width(cx) == Some(32));
    FOUR_UNSIGNED = "a vector of 4 signless or unsigned integers",
        is_vector_of(cx, ty, 4, |element| is_unsigned(cx, element));
    BALLOT = "a vector of 4 i32 or ui32",
        is_vector_of(cx, ty, 4, |element| is_unsigned_word(cx, element));

    POINTER = "a `!spirv.ptr`", ty.as_pointer(cx).is_some();
    SCALARS_OR_POINTER = "a scalar, a vector or a `!spirv.ptr`",
        is_scalar(cx, component(cx, ty)) || ty.as_pointer(cx).is_some();
    COMPOSITE = "a vector, an array, a struct, a matrix or a tensor of SPIR-V", types::is_composite(cx, ty);
    STRUCT = "a `!spirv.struct`", ty.as_struct(cx).is_some();
    MATRIX = "a `!spirv.matrix`", types::as_matrix(cx, ty).is_some();
    SCALABLE_MATRIX = "a `!spirv.matrix` or a cooperative matrix",
        types::as_matrix(cx, ty).is_some() || types::group_matrix(cx, ty).is_some();
    COOP_MATRIX = "a `!spirv.coopmatrix`", matches!(ty.data(cx), TypeData::CoopMatrix(_));
    NV_MATRIX = "a `!spirv.NV.coopmatrix`", types::NvCoopMatrix::get(cx, ty).is_some();
    JOINT_MATRIX = "a `!spirv.jointmatrix`", types::JointMatrix::get(cx, ty).is_some();
    IMAGE = "a `!spirv.image`", matches!(ty.data(cx), TypeData::Image(_));
    SAMPLED_IMAGE = "a `!spirv.sampled_image`", matches!(ty.data(cx), TypeData::SampledImage(_));
    ARM_TENSOR = "a `!spirv.arm.tensor`", matches!(ty.data(cx), TypeData::ArmTensor { .. });
}

/// The component of a vector; a scalar itself.
pub const COMPONENT: Derivation =
    Derivation { what: "the component type of", derive: |cx, ty| Some(ty.scalar(cx)) };
