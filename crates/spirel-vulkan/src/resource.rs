//! Buffers and images, each in a part of one of a few large allocations.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;
use spirel_words::shader::Descriptor;

use crate::context::Context;
use crate::format::{Texel, format};
use crate::{Error, Result};

/// A buffer or an image. The handles of the other kind are null.
///
/// A batch holds each resource that it uses, so dropping one frees it only once that has run.
pub struct Resource {
    context: Arc<Context>,
    pub(crate) serial: u64,
    pub(crate) location: Location,
    capacity: usize,
    memory: Allocation,
    pub(crate) buffer: vk::Buffer,
    pub(crate) image: vk::Image,
    pub(crate) view: vk::ImageView,
    pub(crate) extent: vk::Extent3D,
    /// The number of the last batch that writes to it; 0 if none has. The queue's lock guards it,
    /// so it is atomic just to be shared.
    pub(crate) write_batch: AtomicU64,
}

/// Whom a resource's memory is near to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Location {
    Device,
    /// The host writes to it.
    Upload,
    /// The host reads it.
    Download,
}

/// A shader without 8-bit storage reaches the last bytes through a whole word, and nothing in
/// Vulkan can be empty.
pub(crate) fn padded(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of(4)
}

pub(crate) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

impl Resource {
    /// A buffer for any use, whose contents are undefined.
    pub(crate) fn buffer(context: &Arc<Context>, bytes: usize, location: Location) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER;
        let mut this = Self::empty(context, padded(bytes), location);
        let info = vk::BufferCreateInfo::default().size(this.capacity as u64).usage(usage);
        let location = match location {
            Location::Device => MemoryLocation::GpuOnly,
            Location::Upload => MemoryLocation::CpuToGpu,
            Location::Download => MemoryLocation::GpuToCpu,
        };
        let raw = &context.raw;
        // SAFETY: the size is not zero. Each handle goes into `this` at once, which destroys it.
        unsafe {
            this.buffer = raw.create_buffer(&info, None)?;
            let requirements = raw.get_buffer_memory_requirements(this.buffer);
            this.memory = context.allocate(requirements, location, vk::ImageTiling::LINEAR)?;
            raw.bind_buffer_memory(this.buffer, this.memory.memory(), this.memory.offset())?;
        }
        Ok(this)
    }

    /// An image for `descriptor`, whose layout and contents are undefined. `extent` has x first.
    pub(crate) fn image(
        context: &Arc<Context>,
        descriptor: &Descriptor,
        texel: Texel,
        extent: [u32; 3],
    ) -> Result<Self> {
        let info = image_info(context, descriptor, texel, extent)?;
        let texels = extent.iter().map(|&size| size as usize).product::<usize>();
        let bytes = texels * (texel.channels * texel.bits / 8) as usize;
        let mut this = Self::empty(context, bytes, Location::Device);
        this.extent = info.extent;
        let raw = &context.raw;
        // SAFETY: `image_info` has checked the format and the extent against the device. Each handle
        // goes into `this` at once, which destroys it.
        unsafe {
            this.image = raw.create_image(&info, None)?;
            let requirements = raw.get_image_memory_requirements(this.image);
            this.memory = context.allocate(requirements, MemoryLocation::GpuOnly, info.tiling)?;
            raw.bind_image_memory(this.image, this.memory.memory(), this.memory.offset())?;
            let view = vk::ImageViewCreateInfo::default()
                .image(this.image)
                .view_type(vk::ImageViewType::from_raw(info.image_type.as_raw()))
                .format(info.format)
                .subresource_range(WHOLE_IMAGE);
            this.view = raw.create_image_view(&view, None)?;
        }
        Ok(this)
    }

    fn empty(context: &Arc<Context>, capacity: usize, location: Location) -> Self {
        Self {
            context: Arc::clone(context),
            serial: context.serial(),
            location,
            capacity,
            memory: Allocation::default(),
            buffer: vk::Buffer::null(),
            image: vk::Image::null(),
            view: vk::ImageView::null(),
            extent: vk::Extent3D::default(),
            write_batch: AtomicU64::new(0),
        }
    }

    /// The bytes of an image. A buffer may have more than were asked for.
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn is_image(&self) -> bool {
        self.image != vk::Image::null()
    }

    pub(crate) fn belongs_to(&self, context: &Arc<Context>) -> bool {
        Arc::ptr_eq(&self.context, context)
    }

    /// Whether the host can write to it where it lies.
    pub(crate) fn is_mapped(&self) -> bool {
        use vk::MemoryPropertyFlags as Memory;
        !self.is_image()
            && self
                .memory
                .memory_properties()
                .contains(Memory::HOST_VISIBLE | Memory::HOST_COHERENT)
    }

    /// Whether the host should read it where it lies. Reading uncached memory is very slow.
    pub(crate) fn is_cached(&self) -> bool {
        let properties = self.memory.memory_properties();
        self.is_mapped() && properties.contains(vk::MemoryPropertyFlags::HOST_CACHED)
    }

    /// Has `fill` write the first `bytes` of a mapped buffer, and pads their last word with zeros.
    /// No batch can be using it, since a batch would hold a reference.
    pub(crate) fn fill_mapped(&mut self, bytes: usize, fill: impl FnOnce(&mut [u8])) {
        let mapped = self.memory.mapped_slice_mut().expect("the buffer is mapped");
        let (start, rest) = mapped[..padded(bytes)].split_at_mut(bytes);
        fill(start);
        rest.fill(0);
    }

    /// Reads the start of a mapped buffer. The bytes mean something only once its writers have run.
    pub(crate) fn read_mapped(&self, contents: &mut [u8]) {
        assert!(contents.len() <= self.capacity);
        let mapped = self.memory.mapped_ptr().expect("the buffer is mapped").cast::<u8>();
        // SAFETY: the mapping has that many bytes. No reference to them is made, because another
        // thread may have the device write to them at any time.
        unsafe { mapped.as_ptr().copy_to_nonoverlapping(contents.as_mut_ptr(), contents.len()) };
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let raw = &self.context.raw;
        // SAFETY: no batch holds it, so the device has finished with it. Null handles are ignored.
        unsafe {
            raw.destroy_image_view(self.view, None);
            raw.destroy_image(self.image, None);
            raw.destroy_buffer(self.buffer, None);
        }
        self.context.free(std::mem::take(&mut self.memory));
    }
}

/// Describes an image that the device is known to support.
fn image_info(
    context: &Context,
    descriptor: &Descriptor,
    texel: Texel,
    extent: [u32; 3],
) -> Result<vk::ImageCreateInfo<'static>> {
    use vk::{FormatFeatureFlags as Feature, ImageType, ImageUsageFlags as Usage};
    let declared = descriptor
        .image()
        .ok_or_else(|| Error::Mismatch("expected a buffer, found an image".into()))?;
    let adapter = &context.adapter;
    let format = format(declared, texel)?;
    let (feature, usage, purpose) = match descriptor {
        Descriptor::StorageImage(_) => (Feature::STORAGE_IMAGE, Usage::STORAGE, "storage"),
        _ => (Feature::SAMPLED_IMAGE, Usage::SAMPLED, "sampled"),
    };
    if !context.format_features(format).contains(feature) {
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
