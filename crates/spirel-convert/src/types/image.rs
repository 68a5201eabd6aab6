//! The image that a memref in the `Image` storage class is.

use spirel_ir::grammar::{Dim, ImageFormat, StorageClass};
use spirel_ir::types::{ImageType, MemRefType};
use spirel_ir::{Context, Signedness, Type, TypeData};

use super::{Container, Layout, Usage, lanes, width};
use crate::refusal::{Lowered, refuse};
use crate::settings::Settings;

// The `Depth` and `Sampled` operands of `OpTypeImage`.
const NO_DEPTH: u32 = 0;
const UNKNOWN_DEPTH: u32 = 2;
const SAMPLED: u32 = 1;
const STORAGE: u32 = 2;

impl Settings<'_> {
    pub(super) fn image_layout(
        &self,
        cx: &Context,
        memref: &MemRefType,
        usage: Usage,
    ) -> Lowered<Layout> {
        let dim = match memref.rank() {
            rank @ 1..=3 => Dim(rank as u32 - 1),
            rank => refuse!("an image has 1, 2 or 3 dimensions, not {rank}"),
        };
        let Some(format) = format(cx, memref.element) else {
            refuse!("no image format has texels of {}", cx.show(memref.element));
        };
        let element = memref.element.scalar(cx);
        let depth = UNKNOWN_DEPTH;
        let sampled = SAMPLED;
        let arrayed = false;
        let multisampled = false;
        let image = ImageType { element, dim, depth, arrayed, multisampled, sampled, format };
        let cell = if self.is_exact() {
            if self.opencl {
                refuse!("images are supported on Vulkan only");
            }
            cx.intern_type(TypeData::Image(for_vulkan(cx, image, usage)))
        } else {
            cx.intern_type(TypeData::SampledImage(cx.intern_type(TypeData::Image(image))))
        };
        let variable = cx.pointer_type(cell, StorageClass::UniformConstant);
        Ok(Layout {
            variable,
            class: StorageClass::Image,
            container: Container::Image,
            cell,
            cell_pointer: variable,
            packed_bits: None,
            splits_lanes: false,
            is_identity: false,
        })
    }
}

/// Vulkan reads every format as 32-bit numbers of the format's signedness.
fn for_vulkan(cx: &Context, image: ImageType, usage: Usage) -> ImageType {
    let element = match image.element.signedness(cx) {
        None => Type::F32,
        Some(Signedness::Unsigned) => Type::I32,
        Some(_) => cx.intern_type(TypeData::Int { width: 32, sign: Signedness::Signed }),
    };
    // Naming the format of a sampled image would only ask for more capabilities.
    let (sampled, format) =
        if usage.written { (STORAGE, image.format) } else { (SAMPLED, ImageFormat::Unknown) };
    ImageType { element, depth: NO_DEPTH, sampled, format, ..image }
}

fn format(cx: &Context, texel: Type) -> Option<ImageFormat> {
    use ImageFormat as F;
    let number = texel.scalar(cx);
    let is_unsigned = number.is_unsigned_int(cx);
    let by_lanes = match (number, number.is_int(cx).then(|| width(cx, number)), is_unsigned) {
        (Type::F32, ..) => [F::R32f, F::Rg32f, F::Rgba32f],
        (Type::F16, ..) => [F::R16f, F::Rg16f, F::Rgba16f],
        (_, Some(32), false) => [F::R32i, F::Rg32i, F::Rgba32i],
        (_, Some(16), false) => [F::R16i, F::Rg16i, F::Rgba16i],
        (_, Some(8), false) => [F::R8i, F::Rg8i, F::Rgba8i],
        (_, Some(32), true) => [F::R32ui, F::Rg32ui, F::Rgba32ui],
        (_, Some(16), true) => [F::R16ui, F::Rg16ui, F::Rgba16ui],
        (_, Some(8), true) => [F::R8ui, F::Rg8ui, F::Rgba8ui],
        _ => return None,
    };
    [1, 2, 4].iter().position(|&count| count == lanes(cx, texel)).map(|at| by_lanes[at])
}
