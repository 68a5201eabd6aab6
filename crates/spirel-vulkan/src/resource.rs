//! Buffers and images in the device's own memory, filled and read through a staging buffer.

use ash::vk;

use crate::format::{Texel, format};
use crate::{Descriptor, Device, Error, Result};

/// A buffer or an image. The handles of the other kind are null.
pub struct Resource {
    device: Device,
    bytes: usize,
    memory: vk::DeviceMemory,
    pub(crate) buffer: vk::Buffer,
    image: vk::Image,
    pub(crate) view: vk::ImageView,
    extent: vk::Extent3D,
}

const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

#[derive(Clone, Copy)]
enum Direction {
    ToDevice,
    ToHost,
}

impl Resource {
    /// A storage or uniform buffer that holds `contents`.
    pub fn buffer(device: &Device, contents: &[u8]) -> Result<Self> {
        let adapter = device.adapter();
        let limit = adapter.limits.max_storage_buffer_range;
        adapter.within("the buffer's size in bytes", contents.len() as u64, limit)?;
        let buffer =
            Self::blank_buffer(device, contents.len(), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        buffer.write(contents)?;
        Ok(buffer)
    }

    /// An image for `descriptor` that holds `contents`, row by row. `extent` has x first.
    pub fn image(
        device: &Device,
        descriptor: &Descriptor,
        texel: Texel,
        extent: [u32; 3],
        contents: &[u8],
    ) -> Result<Self> {
        let info = image_info(device, descriptor, texel, extent)?;
        let texels = extent.iter().map(|&size| size as usize).product::<usize>();
        let bytes = texels * (texel.channels * texel.bits / 8) as usize;
        let mut image = Self::empty(device, bytes);
        image.extent = info.extent;
        let raw = device.raw();
        // SAFETY: `image_info` has checked the format and the extent against the device. Each handle
        // goes into `image` at once, which destroys it.
        unsafe {
            image.image = raw.create_image(&info, None)?;
            let needs = raw.get_image_memory_requirements(image.image);
            image.memory = device.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            raw.bind_image_memory(image.image, image.memory, 0)?;
            let view = vk::ImageViewCreateInfo::default()
                .image(image.image)
                .view_type(vk::ImageViewType::from_raw(info.image_type.as_raw()))
                .format(info.format)
                .subresource_range(WHOLE_IMAGE);
            image.view = raw.create_image_view(&view, None)?;
        }
        image.enter_general_layout()?;
        image.write(contents)?;
        Ok(image)
    }

    /// The size of its contents in bytes.
    pub fn size(&self) -> usize {
        self.bytes
    }

    /// Replaces all its contents.
    pub fn write(&self, contents: &[u8]) -> Result<()> {
        let (staging, mapped) = self.staging(contents.len())?;
        // SAFETY: `mapped` is a fresh mapping of at least that many bytes.
        unsafe { mapped.copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        self.copy(&staging, Direction::ToDevice)
    }

    /// Reads all its contents.
    pub fn read(&self, contents: &mut [u8]) -> Result<()> {
        let (staging, mapped) = self.staging(contents.len())?;
        self.copy(&staging, Direction::ToHost)?;
        // SAFETY: the device has finished writing that many bytes to the mapping.
        unsafe { mapped.copy_to_nonoverlapping(contents.as_mut_ptr(), contents.len()) };
        Ok(())
    }

    fn empty(device: &Device, bytes: usize) -> Self {
        let (memory, buffer, image, view, extent) = Default::default();
        Self { device: device.clone(), bytes, memory, buffer, image, view, extent }
    }

    fn blank_buffer(device: &Device, bytes: usize, flags: vk::MemoryPropertyFlags) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER;
        let mut buffer = Self::empty(device, bytes);
        let info = vk::BufferCreateInfo::default().size(buffer.padded_size()).usage(usage);
        let raw = device.raw();
        // SAFETY: the size is not zero. Each handle goes into `buffer` at once, which destroys it.
        unsafe {
            buffer.buffer = raw.create_buffer(&info, None)?;
            buffer.memory =
                device.allocate(raw.get_buffer_memory_requirements(buffer.buffer), flags)?;
            raw.bind_buffer_memory(buffer.buffer, buffer.memory, 0)?;
        }
        Ok(buffer)
    }

    /// A shader without 8-bit storage reaches the last bytes through a whole word.
    pub(crate) fn padded_size(&self) -> u64 {
        self.bytes.max(1).next_multiple_of(4) as u64
    }

    /// A buffer of the same size, and where it is mapped until it is dropped.
    fn staging(&self, bytes: usize) -> Result<(Self, *mut u8)> {
        if bytes != self.bytes {
            return Err(Error::Mismatch(format!("expected {} bytes, found {bytes}", self.bytes)));
        }
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let staging = Self::blank_buffer(&self.device, bytes, flags)?;
        // SAFETY: the memory is host-visible and not yet mapped.
        let mapped = unsafe {
            self.device.raw().map_memory(staging.memory, 0, vk::WHOLE_SIZE, Default::default())
        }?;
        Ok((staging, mapped.cast()))
    }

    fn copy(&self, staging: &Self, direction: Direction) -> Result<()> {
        let bytes = [vk::BufferCopy::default().size(self.padded_size())];
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(WHOLE_IMAGE.aspect_mask)
            .layer_count(1);
        let texels =
            [vk::BufferImageCopy::default().image_subresource(layers).image_extent(self.extent)];
        let host = staging.buffer;
        let layout = vk::ImageLayout::GENERAL;
        // SAFETY: both sides have the same size, and an image stays in the general layout.
        self.device.submit(|raw, commands| unsafe {
            match (direction, self.image == vk::Image::null()) {
                (Direction::ToDevice, true) => {
                    raw.cmd_copy_buffer(commands, host, self.buffer, &bytes)
                }
                (Direction::ToHost, true) => {
                    raw.cmd_copy_buffer(commands, self.buffer, host, &bytes)
                }
                (Direction::ToDevice, false) => {
                    raw.cmd_copy_buffer_to_image(commands, host, self.image, layout, &texels)
                }
                (Direction::ToHost, false) => {
                    raw.cmd_copy_image_to_buffer(commands, self.image, layout, host, &texels)
                }
            }
        })
    }

    fn enter_general_layout(&self) -> Result<()> {
        let barrier = vk::ImageMemoryBarrier::default()
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .new_layout(vk::ImageLayout::GENERAL)
            .image(self.image)
            .subresource_range(WHOLE_IMAGE);
        let before = vk::PipelineStageFlags::TOP_OF_PIPE;
        let after = vk::PipelineStageFlags::TRANSFER;
        // SAFETY: the image is bound to memory, and has no contents to lose.
        self.device.submit(|raw, commands| unsafe {
            raw.cmd_pipeline_barrier(
                commands,
                before,
                after,
                Default::default(),
                &[],
                &[],
                &[barrier],
            );
        })
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let raw = self.device.raw();
        // SAFETY: the device is idle between calls, and null handles are ignored.
        unsafe {
            raw.destroy_image_view(self.view, None);
            raw.destroy_image(self.image, None);
            raw.destroy_buffer(self.buffer, None);
            raw.free_memory(self.memory, None);
        }
    }
}

/// Describes an image that the device is known to support.
fn image_info(
    device: &Device,
    descriptor: &Descriptor,
    texel: Texel,
    extent: [u32; 3],
) -> Result<vk::ImageCreateInfo<'static>> {
    use vk::{FormatFeatureFlags as Feature, ImageType, ImageUsageFlags as Usage};
    let declared = descriptor
        .image()
        .ok_or_else(|| Error::Mismatch("expected a buffer, found an image".into()))?;
    let adapter = device.adapter();
    let format = format(declared, texel)?;
    let (feature, usage, purpose) = match descriptor {
        Descriptor::StorageImage(_) => (Feature::STORAGE_IMAGE, Usage::STORAGE, "storage"),
        _ => (Feature::SAMPLED_IMAGE, Usage::SAMPLED, "sampled"),
    };
    if !device.format_features(format).contains(feature) {
        return Err(adapter.lacks(vec![format!("{purpose} images of format {format:?}")]));
    }
    if extent.contains(&0) {
        return Err(Error::Mismatch("an image must have at least one texel".into()));
    }
    let limits = &adapter.limits;
    let (image_type, limit) = match declared.rank {
        1 => (ImageType::TYPE_1D, [limits.max_image_dimension1_d, 1, 1]),
        2 => {
            (ImageType::TYPE_2D, [limits.max_image_dimension2_d, limits.max_image_dimension2_d, 1])
        }
        _ => (ImageType::TYPE_3D, [limits.max_image_dimension3_d; 3]),
    };
    adapter.each_within("the image's size", extent, limit)?;
    let [width, height, depth] = extent;
    Ok(vk::ImageCreateInfo::default()
        .image_type(image_type)
        .format(format)
        .extent(vk::Extent3D { width, height, depth })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST))
}
