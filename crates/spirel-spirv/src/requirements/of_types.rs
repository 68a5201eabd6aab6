//! What a type needs.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirel_ir::grammar::{Capability as Cap, Decoration, Dim, Kind, StorageClass, Version};
use spirel_ir::prelude::*;
use spirel_ir::types::ImageType;

use super::{
    Require, Requirement, capability, enumerant_requirements, extension, instruction_requirements,
};
use crate::extended::AnyType;
use crate::types::{self, JointMatrix, NvCoopMatrix};

/// Asks for all that a type needs: in memory of a storage class, or else as a value.
pub fn type_requirements(
    cx: &Context,
    ty: Type,
    class: Option<StorageClass>,
    require: &mut Require,
) {
    // Structs can be recursive and can share members, so each is entered once.
    let mut steps = Steps::new();
    let mut entered = FxHashSet::default();
    steps.push(Step::Enter(ty, class));
    while let Some(step) = steps.pop() {
        match step {
            Step::Leave(ty, class) => own_requirements(cx, ty, class, require),
            Step::Enter(ty, class) if ty.as_struct(cx).is_none() || entered.insert((ty, class)) => {
                steps.push(Step::Leave(ty, class));
                enter_parts(cx, ty, class, &mut steps);
            }
            Step::Enter(..) => {}
        }
    }
}

/// A type's own needs follow those of its parts, which is the order in which MLIR lists them.
enum Step {
    Enter(Type, Option<StorageClass>),
    Leave(Type, Option<StorageClass>),
}

type Steps = SmallVec<[Step; 8]>;

fn enter_parts(cx: &Context, ty: Type, class: Option<StorageClass>, steps: &mut Steps) {
    let class = match ty.as_pointer(cx) {
        // A pointer into a block does not show which kind of block that is. Its variable does.
        Some((pointee, StorageClass::Uniform)) if pointee.as_struct(cx).is_none() => {
            Some(StorageClass::StorageBuffer)
        }
        Some((_, inner)) => Some(inner),
        None => class,
    };
    if let Some(body) = ty.as_struct(cx) {
        // Before the `StorageBuffer` class, this decoration made a uniform block a storage buffer.
        let is_buffer =
            body.decorations.iter().any(|entry| entry.decoration == Decoration::BufferBlock);
        let class = if is_buffer { Some(StorageClass::StorageBuffer) } else { class };
        steps.extend(body.members.iter().rev().map(|&member| Step::Enter(member, class)));
    } else if let Some((matrix, _)) = types::group_matrix(cx, ty) {
        steps.push(Step::Enter(matrix.element, None));
    } else if let Some(any) = AnyType::get(cx, ty) {
        steps.extend(
            any.arguments().iter().filter_map(|part| Some(Step::Enter(part.as_type(cx)?, class))),
        );
    } else {
        ty.data(cx).for_each_part(|part| steps.push(Step::Enter(part, class)), |_| {});
    }
}

fn own_requirements(cx: &Context, ty: Type, class: Option<StorageClass>, require: &mut Require) {
    const BFLOAT: Requirement = extension(&["SPV_KHR_bfloat16"], &[Cap::BFloat16TypeKHR]);
    match ty.data(cx) {
        TypeData::Int { .. } | TypeData::Float(_) => {
            if ty == Type::BF16 {
                require(&BFLOAT);
            }
            let stored =
                class.zip(ty.bit_width(cx)).and_then(|(class, bits)| narrow_storage(class, bits));
            stored.or_else(|| arithmetic(cx, ty)).iter().for_each(require);
        }
        TypeData::Vector { .. } if types::component_count(cx, ty) > 4 => {
            require(&capability(&[Cap::Vector16]));
        }
        TypeData::Pointer { class, .. } => {
            enumerant_requirements(Kind::StorageClass, class.0, require)
        }
        TypeData::Struct(_) | TypeData::NamedStruct(_) => {
            for entry in ty.as_struct(cx).iter().flat_map(|body| &body.decorations) {
                enumerant_requirements(Kind::Decoration, entry.decoration.0, require);
            }
        }
        TypeData::RuntimeArray { .. } => require(&capability(&[Cap::Shader])),
        TypeData::Matrix { .. } => require(&capability(&[Cap::Matrix])),
        TypeData::Image(image) => image_requirements(cx, image, require),
        TypeData::CoopMatrix(matrix) => {
            require(&extension(&["SPV_KHR_cooperative_matrix"], &[Cap::CooperativeMatrixKHR]));
            if matrix.element == Type::BF16 {
                require(&Requirement {
                    capabilities: &[Cap::BFloat16CooperativeMatrixKHR],
                    ..BFLOAT
                });
            }
        }
        TypeData::ArmTensor { .. } => require(&extension(&["SPV_ARM_tensors"], &[Cap::TensorsARM])),
        _ if NvCoopMatrix::get(cx, ty).is_some() => {
            require(&extension(&["SPV_NV_cooperative_matrix"], &[Cap::CooperativeMatrixNV]));
        }
        _ if JointMatrix::get(cx, ty).is_some() => require(&crate::JOINT_MATRICES),
        _ => {
            if let Some(any) = AnyType::get(cx, ty) {
                instruction_requirements(cx, any.instruction(), any.arguments(), require);
                for entry in any.decorations().as_dict(cx).unwrap_or_default() {
                    let decoration = entry.name.as_str(cx).and_then(crate::decoration_named);
                    decoration
                        .iter()
                        .for_each(|it| enumerant_requirements(Kind::Decoration, it.0, require));
                }
            }
        }
    }
}

/// What it takes to compute with a scalar.
fn arithmetic(cx: &Context, ty: Type) -> Option<Requirement> {
    Some(capability(match (ty, ty.int_width(cx)) {
        (Type::F16, _) => &[Cap::Float16],
        (Type::F64, _) => &[Cap::Float64],
        (_, Some(8)) => &[Cap::Int8],
        (_, Some(16)) => &[Cap::Int16],
        (_, Some(64)) => &[Cap::Int64],
        _ => return None,
    }))
}

/// What it takes to keep a narrow number in memory that the client sees.
fn narrow_storage(class: StorageClass, bits: u32) -> Option<Requirement> {
    use StorageClass as Class;
    let capabilities: &[Cap] = match (class, bits) {
        (Class::PushConstant, 8) => &[Cap::StoragePushConstant8],
        (Class::PushConstant, 16) => &[Cap::StoragePushConstant16],
        (Class::StorageBuffer, 8) => &[Cap::StorageBuffer8BitAccess],
        (Class::StorageBuffer, 16) => &[Cap::StorageBuffer16BitAccess],
        (Class::Uniform, 8) => &[Cap::UniformAndStorageBuffer8BitAccess],
        (Class::Uniform, 16) => &[Cap::UniformAndStorageBuffer16BitAccess],
        (Class::Input | Class::Output, 16) => &[Cap::StorageInputOutput16],
        _ => return None,
    };
    let (since, extensions): (_, &[&str]) = match bits {
        8 => (Version::V1_5, &["SPV_KHR_8bit_storage"]),
        _ => (Version::V1_3, &["SPV_KHR_16bit_storage"]),
    };
    Some(Requirement { since: Some(since), ..extension(extensions, capabilities) })
}

fn image_requirements(cx: &Context, image: &ImageType, require: &mut Require) {
    let is_storage = image.sampled == 2;
    // The capability for storage images implies the one for sampled images.
    let for_shape: &[Cap] = match (image.dim, is_storage) {
        (Dim::SubpassData, _) => &[Cap::InputAttachment],
        (Dim::Dim1D, true) => &[Cap::Image1D],
        (Dim::Dim1D, false) => &[Cap::Image1D, Cap::Sampled1D],
        (Dim::Rect, true) => &[Cap::ImageRect],
        (Dim::Rect, false) => &[Cap::ImageRect, Cap::SampledRect],
        (Dim::Buffer, true) => &[Cap::ImageBuffer],
        (Dim::Buffer, false) => &[Cap::ImageBuffer, Cap::SampledBuffer],
        (Dim::Cube, true) if image.arrayed => &[Cap::ImageCubeArray],
        (Dim::Cube, false) if image.arrayed => &[Cap::SampledCubeArray],
        (_, true) if image.multisampled && image.arrayed => &[Cap::ImageMSArray],
        _ => &[],
    };
    require(&capability(for_shape));
    if is_storage && image.multisampled && image.dim != Dim::SubpassData {
        require(&capability(&[Cap::StorageImageMultisample]));
    }
    if image.element.int_width(cx) == Some(64) {
        require(&extension(&["SPV_EXT_shader_image_int64"], &[Cap::Int64ImageEXT]));
    }
    enumerant_requirements(Kind::ImageFormat, image.format.0, require);
}
