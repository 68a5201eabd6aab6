//! The Vulkan format for an image, from its declaration and its texels.

use ash::vk::Format as Vk;
use spirel_grammar::ImageFormat as Spv;
use spirel_words::shader::Image;
use spirel_words::shader::ScalarKind::{self, Float, Signed, Unsigned};

use crate::{Error, Result};

/// How one texel lies in the host's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texel {
    pub channels: u32,
    pub bits: u32,
}

/// For each way of reading and width of a channel, the formats of 1, 2 and 4 channels. An image
/// with no declared format takes the first row that fits.
#[rustfmt::skip]
const FORMATS: &[(ScalarKind, u32, [Spv; 3], [Vk; 3])] = &[
    (Float, 32, [Spv::R32f, Spv::Rg32f, Spv::Rgba32f], [Vk::R32_SFLOAT, Vk::R32G32_SFLOAT, Vk::R32G32B32A32_SFLOAT]),
    (Float, 16, [Spv::R16f, Spv::Rg16f, Spv::Rgba16f], [Vk::R16_SFLOAT, Vk::R16G16_SFLOAT, Vk::R16G16B16A16_SFLOAT]),
    (Float, 16, [Spv::R16, Spv::Rg16, Spv::Rgba16], [Vk::R16_UNORM, Vk::R16G16_UNORM, Vk::R16G16B16A16_UNORM]),
    (Float, 16, [Spv::R16Snorm, Spv::Rg16Snorm, Spv::Rgba16Snorm], [Vk::R16_SNORM, Vk::R16G16_SNORM, Vk::R16G16B16A16_SNORM]),
    (Float, 8, [Spv::R8, Spv::Rg8, Spv::Rgba8], [Vk::R8_UNORM, Vk::R8G8_UNORM, Vk::R8G8B8A8_UNORM]),
    (Float, 8, [Spv::R8Snorm, Spv::Rg8Snorm, Spv::Rgba8Snorm], [Vk::R8_SNORM, Vk::R8G8_SNORM, Vk::R8G8B8A8_SNORM]),
    (Signed, 32, [Spv::R32i, Spv::Rg32i, Spv::Rgba32i], [Vk::R32_SINT, Vk::R32G32_SINT, Vk::R32G32B32A32_SINT]),
    (Signed, 16, [Spv::R16i, Spv::Rg16i, Spv::Rgba16i], [Vk::R16_SINT, Vk::R16G16_SINT, Vk::R16G16B16A16_SINT]),
    (Signed, 8, [Spv::R8i, Spv::Rg8i, Spv::Rgba8i], [Vk::R8_SINT, Vk::R8G8_SINT, Vk::R8G8B8A8_SINT]),
    (Unsigned, 32, [Spv::R32ui, Spv::Rg32ui, Spv::Rgba32ui], [Vk::R32_UINT, Vk::R32G32_UINT, Vk::R32G32B32A32_UINT]),
    (Unsigned, 16, [Spv::R16ui, Spv::Rg16ui, Spv::Rgba16ui], [Vk::R16_UINT, Vk::R16G16_UINT, Vk::R16G16B16A16_UINT]),
    (Unsigned, 8, [Spv::R8ui, Spv::Rg8ui, Spv::Rgba8ui], [Vk::R8_UINT, Vk::R8G8_UINT, Vk::R8G8B8A8_UINT]),
];

const CHANNELS: [u32; 3] = [1, 2, 4];

impl Texel {
    /// The texel of the format that `image` declares, if it declares one.
    pub fn of(image: &Image) -> Option<Self> {
        FORMATS.iter().find_map(|&(_, bits, declared, _)| {
            let column = declared.iter().position(|&format| format == image.format)?;
            Some(Self { channels: CHANNELS[column], bits })
        })
    }
}

pub(crate) fn format(image: &Image, texel: Texel) -> Result<Vk> {
    let column = CHANNELS.iter().position(|&channels| channels == texel.channels);
    let found = column.and_then(|column| {
        FORMATS.iter().find_map(|(kind, bits, declared, formats)| {
            let fits = match image.format {
                Spv::Unknown => *kind == image.sampled,
                format => declared[column] == format,
            };
            (fits && *bits == texel.bits).then_some(formats[column])
        })
    });
    found.ok_or_else(|| {
        Error::Mismatch(format!(
            "an image of format {:?} cannot hold texels of {} channels with {} bits each",
            image.format, texel.channels, texel.bits
        ))
    })
}
