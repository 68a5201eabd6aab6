//! The image that a memref in the `Image` storage class is.

use spirel_ir::grammar::{Dim, ImageFormat};
use spirel_ir::types::{ImageType, MemRefType};
use spirel_ir::{Context, Type};

use super::{lanes, width};
use crate::refusal::{Lowered, refuse};

// The `Depth` and `Sampled` operands of `OpTypeImage`.
const UNKNOWN_DEPTH: u32 = 2;
const SAMPLED: u32 = 1;

/// A sampled image with the memref's dimensions, and the format of its elements.
pub fn image_type(cx: &Context, memref: &MemRefType) -> Lowered<ImageType> {
    let dim = match memref.rank() {
        rank @ 1..=3 => Dim(rank as u32 - 1),
        rank => refuse!("an image has 1, 2 or 3 dimensions, not {rank}"),
    };
    let Some(format) = format(cx, memref.element) else {
        refuse!("no image format has texels of {}", cx.show(memref.element));
    };
    Ok(ImageType {
        element: memref.element.scalar(cx),
        dim,
        depth: UNKNOWN_DEPTH,
        arrayed: false,
        multisampled: false,
        sampled: SAMPLED,
        format,
    })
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
