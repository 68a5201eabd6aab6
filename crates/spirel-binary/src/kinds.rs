//! Facts about types that the writer and the reader share.

use spirel_ir::FloatKind;
use spirel_ir::grammar::{Decoration, FPEncoding, Opcode, StorageClass};
use spirel_ir::prelude::*;
use spirel_ir::types::StructType;
use spirel_spirv::extended::{AnyType, Piece, encode_arguments};

/// The floats that SPIR-V has, with the encoding that `OpTypeFloat` names.
pub const FLOAT_ENCODINGS: &[(FloatKind, Option<FPEncoding>)] = &[
    (FloatKind::F16, None),
    (FloatKind::F32, None),
    (FloatKind::F64, None),
    (FloatKind::BF16, Some(FPEncoding::BFloat16KHR)),
    (FloatKind::F8E4M3FN, Some(FPEncoding::Float8E4M3EXT)),
    (FloatKind::F8E5M2, Some(FPEncoding::Float8E5M2EXT)),
];

/// Whether MLIR takes a struct that is pointed to in this class for an interface block.
pub fn holds_blocks(class: StorageClass) -> bool {
    use StorageClass as Class;
    matches!(
        class,
        Class::StorageBuffer | Class::Uniform | Class::PushConstant | Class::PhysicalStorageBuffer
    )
}

pub fn is_block(body: &StructType) -> bool {
    let marks = [Decoration::Block, Decoration::BufferBlock];
    body.decorations.iter().any(|entry| marks.contains(&entry.decoration))
}

/// Visits the types that `ty` is made of, those of a named struct too.
pub fn for_each_inner_type(cx: &Context, ty: Type, visit: impl FnMut(Type)) {
    if let Some(body) = ty.as_struct(cx) {
        body.members.iter().copied().for_each(visit);
    } else if let Some(any) = AnyType::get(cx, ty) {
        any.arguments().iter().filter_map(|argument| argument.as_type(cx)).for_each(visit);
    } else {
        ty.data(cx).for_each_part(visit, |_| {});
    }
}

/// The decorations that are properties of a variable or a function.
pub const DECORATION_PROPS: [(&str, Decoration); 5] = [
    ("location", Decoration::Location),
    ("binding", Decoration::Binding),
    ("descriptor_set", Decoration::DescriptorSet),
    ("built_in", Decoration::BuiltIn),
    ("linkage_attributes", Decoration::LinkageAttributes),
];

/// The class of any pointer, and what it points to unless it is untyped.
pub fn any_pointer(cx: &Context, ty: Type) -> Option<(Option<Type>, StorageClass)> {
    if let Some((pointee, class)) = ty.as_pointer(cx) {
        return Some((Some(pointee), class));
    }
    let any = AnyType::get(cx, ty)?;
    let instruction = any.instruction();
    if !matches!(instruction.opcode(), Opcode::TypePointer | Opcode::TypeUntypedPointerKHR) {
        return None;
    }
    let Piece::Word(class) = encode_arguments(cx, instruction.inputs(cx), any.arguments()).ok()?[0]
    else {
        return None;
    };
    Some((any.arguments().get(1).and_then(|pointee| pointee.as_type(cx)), StorageClass(class)))
}

/// The element of an array with no stride, which in an interface is one of descriptors.
pub fn descriptor_element(cx: &Context, ty: Type) -> Option<Type> {
    match *ty.data(cx) {
        TypeData::Array { element, stride: 0, .. }
        | TypeData::RuntimeArray { element, stride: 0 } => Some(element),
        _ => None,
    }
}

/// The extended instruction sets that MLIR has ops for: GLSL's, then OpenCL's.
pub const STANDARD_SETS: [&str; 2] = ["GLSL.std.450", "OpenCL.std"];

/// The element and the shape of a `!spirv.arm.tensor`.
pub fn arm_tensor(cx: &Context, ty: Type) -> Option<(Type, &[i64])> {
    match ty.data(cx) {
        TypeData::ArmTensor { shape, element } => Some((*element, shape)),
        _ => None,
    }
}
