//! Type conversion.

mod image;
mod layout;
mod mlir;
mod usage;

use spirel_dialects::gpu;
use spirel_ir::grammar::{Capability, CooperativeMatrixUse, Scope, StorageClass};
use spirel_ir::types::CoopMatrixType;
use spirel_ir::{Context, Type, TypeData};

pub use self::image::image_type;
pub use self::layout::{Cells, Container, MemoryLayout, storage_class};
pub use self::mlir::MLIR_TYPES;
pub use self::usage::{MemoryUsage, Usage};
use crate::conversion::Conversion;
use crate::refusal::{Lowered, refuse};

/// The number of lanes of a converted vector, or 1 for a scalar.
pub fn lanes(cx: &Context, ty: Type) -> i64 {
    ty.element_count(cx).unwrap_or(1)
}

/// The width of a scalar, or of a vector's lanes; 0 for a type that is no number.
pub fn width(cx: &Context, ty: Type) -> u32 {
    ty.scalar(cx).bit_width(cx).unwrap_or(0)
}

/// The bits of a converted scalar or vector.
pub fn total_bits(cx: &Context, ty: Type) -> i64 {
    i64::from(width(cx, ty)) * lanes(cx, ty)
}

pub fn array_type(cx: &Context, element: Type, length: i64, stride: u32) -> Lowered<Type> {
    match u32::try_from(length) {
        Ok(length @ 1..) => Ok(cx.intern_type(TypeData::Array { element, length, stride })),
        _ => refuse!("an array has from 1 to {} elements, not {length}", u32::MAX),
    }
}

impl Conversion<'_> {
    pub fn convert_type(&self, cx: &Context, ty: Type) -> Lowered<Type> {
        use TypeData::*;
        match *ty.data(cx) {
            Index | Int { .. } | Float(_) | Vector { .. } | Complex(_) => {
                self.convert_element(cx, ty, Option::None)
            }
            Tensor { element, .. } => self.convert_tensor(cx, ty, element),
            MemRef(_) => Ok(self.lay_out(cx, ty, Usage::default())?.variable),
            Pointer { .. } | Array { .. } | RuntimeArray { .. } | Struct(_) | NamedStruct(_) => {
                Ok(ty)
            }
            Image(_) | SampledImage(_) | Matrix { .. } | CoopMatrix(_) => Ok(ty),
            _ => match gpu::MMAMatrix::get(cx, ty) {
                Some(matrix) => self.convert_matrix(cx, matrix),
                Option::None => refuse!("SPIR-V has no type like {}", cx.show(ty)),
            },
        }
    }

    pub fn lay_out(&self, cx: &Context, ty: Type, usage: Usage) -> Lowered<MemoryLayout> {
        let Some(memref) = ty.as_memref(cx) else {
            refuse!("{} has no static rank", cx.show(ty));
        };
        (self.type_rules.lay_out)(self, cx, memref, usage)
    }

    /// A scalar, vector or complex number: as a value, or else in memory of some class.
    fn convert_element(
        &self,
        cx: &Context,
        ty: Type,
        class: Option<StorageClass>,
    ) -> Lowered<Type> {
        match ty.data(cx) {
            &TypeData::Complex(part) => {
                self.check_native(cx, part, class)?;
                Ok(cx.vector_type(&[2], part))
            }
            TypeData::Vector { shape, scalable: 0, element } => {
                let element = self.convert_scalar(cx, *element, class)?;
                match shape[..] {
                    [] | [1] => Ok(element),
                    [2..=4] => Ok(cx.vector_type(shape, element)),
                    [8 | 16] => {
                        self.require(Capability::Vector16)?;
                        Ok(cx.vector_type(shape, element))
                    }
                    _ => refuse!("a vector has 2, 3 or 4 lanes, so {} is none", cx.show(ty)),
                }
            }
            _ => self.convert_scalar(cx, ty, class),
        }
    }

    fn convert_scalar(&self, cx: &Context, ty: Type, class: Option<StorageClass>) -> Lowered<Type> {
        if ty == Type::INDEX {
            self.check_native(cx, self.options.index, None)?;
            return Ok(self.options.index);
        }
        let Err(missing) = self.check_native(cx, ty, class) else { return Ok(ty) };
        match (self.type_rules.emulate)(self, cx, ty) {
            Some(holder) => self.convert_scalar(cx, holder, class),
            None => Err(missing),
        }
    }

    /// Whether the target has the scalar type `ty`: for values, or else in memory of some class.
    pub fn check_native(&self, cx: &Context, ty: Type, class: Option<StorageClass>) -> Lowered<()> {
        let for_values = match (ty, ty.int_width(cx)) {
            (Type::F32, _) | (_, Some(1 | 32)) => return Ok(()),
            (Type::F16, _) => Capability::Float16,
            (Type::BF16, _) => Capability::BFloat16TypeKHR,
            (Type::F64, _) => Capability::Float64,
            (_, Some(8)) => Capability::Int8,
            (_, Some(16)) => Capability::Int16,
            (_, Some(64)) => Capability::Int64,
            _ => refuse!("SPIR-V has no type like {}", cx.show(ty)),
        };
        let for_storage = class.and_then(|class| storage_capability(class, width(cx, ty)));
        let capability = for_storage.unwrap_or(for_values);
        if !self.allows(capability) {
            refuse!("{} needs the capability {capability:?}, which the target lacks", cx.show(ty));
        }
        let extension = match (ty, for_storage) {
            (Type::BF16, _) => "SPV_KHR_bfloat16",
            (_, None) => return Ok(()),
            _ if width(cx, ty) == 8 => "SPV_KHR_8bit_storage",
            _ => "SPV_KHR_16bit_storage",
        };
        if !self.target.allows_extension(extension) {
            refuse!("{} needs {extension}, which the target lacks", cx.show(ty));
        }
        Ok(())
    }

    /// Whether the target has an atomic addition for the float type `ty`.
    pub fn adds_atomically(&self, ty: Type, class: StorageClass) -> bool {
        let capability = match ty {
            Type::F32 => Capability::AtomicFloat32AddEXT,
            Type::F64 => Capability::AtomicFloat64AddEXT,
            _ => return false,
        };
        // For workgroup memory Vulkan has a separate feature, which no capability stands for.
        class != StorageClass::Workgroup
            && self.allows(capability)
            && self.target.allows_extension("SPV_EXT_shader_atomic_float_add")
    }

    fn convert_tensor(&self, cx: &Context, ty: Type, element: Type) -> Lowered<Type> {
        let Some(count) = ty.element_count(cx).filter(|_| element != Type::I1) else {
            refuse!("{} has no static size in bytes", cx.show(ty));
        };
        array_type(cx, self.convert_scalar(cx, element, None)?, count, 0)
    }

    fn convert_matrix(&self, cx: &Context, matrix: gpu::MMAMatrix) -> Lowered<Type> {
        self.require(Capability::CooperativeMatrixKHR)?;
        self.check_native(cx, matrix.element(), None)?;
        let usage = match matrix.operand().as_str(cx) {
            Some("AOp") => CooperativeMatrixUse::MatrixAKHR,
            Some("BOp") => CooperativeMatrixUse::MatrixBKHR,
            _ => CooperativeMatrixUse::MatrixAccumulatorKHR,
        };
        let sizes = matrix.shape().iter().map(|&size| u32::try_from(size).ok());
        let [Some(rows), Some(columns)] = sizes.collect::<Vec<_>>()[..] else {
            refuse!("a cooperative matrix has a 32-bit number of rows and of columns");
        };
        let element = matrix.element();
        let scope = Scope::Subgroup;
        let matrix = CoopMatrixType { element, rows, columns, scope, usage };
        Ok(cx.intern_type(TypeData::CoopMatrix(matrix)))
    }
}

/// What it takes to keep 8- or 16-bit numbers in memory that the host or another stage sees.
fn storage_capability(class: StorageClass, width: u32) -> Option<Capability> {
    Some(match (class, width) {
        (StorageClass::StorageBuffer, 8) => Capability::StorageBuffer8BitAccess,
        (StorageClass::StorageBuffer, 16) => Capability::StorageBuffer16BitAccess,
        (StorageClass::Uniform, 8) => Capability::UniformAndStorageBuffer8BitAccess,
        (StorageClass::Uniform, 16) => Capability::UniformAndStorageBuffer16BitAccess,
        (StorageClass::PushConstant, 8) => Capability::StoragePushConstant8,
        (StorageClass::PushConstant, 16) => Capability::StoragePushConstant16,
        (StorageClass::Input | StorageClass::Output, 16) => Capability::StorageInputOutput16,
        _ => return None,
    })
}
