//! A compute pipeline, built once and dispatched any number of times, from any thread.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex};

use ash::vk;
use spirel_words::Checksum;
use spirel_words::shader::{Binding, Descriptor, EntryPoint, Shader};

use crate::cache::DiskCache;
use crate::context::Context;
use crate::set_pool::{SetPool, Sets};
use crate::{Adapter, Error, Result, lock};

/// One entry point of a shader, specialized and compiled for a device.
pub struct Pipeline {
    context: Arc<Context>,
    pub(crate) serial: u64,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) push_bytes: usize,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    set_pool: Mutex<SetPool>,
    pub(crate) layout: vk::PipelineLayout,
    pub(crate) raw: vk::Pipeline,
}

impl Pipeline {
    /// `lanes` is a size of subgroups that the device can be asked for.
    pub(crate) fn new(
        context: &Arc<Context>,
        shader: &Shader,
        entry: &EntryPoint,
        specialization: &BTreeMap<u32, u64>,
        lanes: Option<u32>,
    ) -> Result<Self> {
        let adapter = &context.adapter;
        let push_bytes = entry.push_constants.as_ref().map_or(0, |block| block.bytes);
        adapter.check_requirements(&shader.requirements)?;
        adapter.within(
            "the size of the push constants in bytes",
            push_bytes,
            adapter.limits.max_push_constants_size,
        )?;
        check_workgroup(adapter, entry, specialization)?;
        check_bindings(adapter, &entry.bindings)?;

        // Each handle goes in here as soon as it exists, so that an error leaks none.
        let mut pipeline = Self {
            context: Arc::clone(context),
            serial: context.serial(),
            bindings: entry.bindings.clone(),
            push_bytes: push_bytes.next_multiple_of(4) as usize,
            set_layouts: Vec::new(),
            set_pool: Mutex::new(SetPool::new(context)),
            layout: vk::PipelineLayout::null(),
            raw: vk::Pipeline::null(),
        };
        pipeline.create_layout()?;
        pipeline.compile(shader, entry, specialization, lanes)?;
        Ok(pipeline)
    }

    /// Descriptor sets whose contents are undefined. It must have a binding.
    pub(crate) fn take_sets(&self) -> Result<Sets> {
        lock(&self.set_pool).take(&self.set_layouts, self.bindings.iter().map(descriptor_type))
    }

    pub(crate) fn give_back(&self, sets: Sets) {
        lock(&self.set_pool).give_back(sets);
    }

    fn create_layout(&mut self) -> Result<()> {
        let raw = &self.context.raw;
        for set in 0..set_count(&self.bindings) as u32 {
            let in_set = self.bindings.iter().filter(|binding| binding.set == set);
            let slot = |binding: &Binding| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding.binding)
                    .descriptor_type(descriptor_type(binding))
                    .descriptor_count(1)
                    .stage_flags(STAGE)
            };
            let slots: Vec<_> = in_set.map(slot).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
            // SAFETY: the bindings of a set have distinct numbers.
            self.set_layouts.push(unsafe { raw.create_descriptor_set_layout(&info, None) }?);
        }
        let range =
            vk::PushConstantRange::default().stage_flags(STAGE).size(self.push_bytes as u32);
        let range = (self.push_bytes > 0).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&self.set_layouts)
            .push_constant_ranges(range.as_slice());
        // SAFETY: the numbers of sets, descriptors and bytes are within the device's limits.
        self.layout = unsafe { raw.create_pipeline_layout(&info, None) }?;
        Ok(())
    }

    fn compile(
        &mut self,
        shader: &Shader,
        entry: &EntryPoint,
        specialization: &BTreeMap<u32, u64>,
        lanes: Option<u32>,
    ) -> Result<()> {
        let raw = &self.context.raw;
        let mut entries = Vec::new();
        let mut data = Vec::new();
        for (&constant_id, scalar) in &shader.spec_constants {
            if let Some(bits) = specialization.get(&constant_id) {
                let offset = data.len() as u32;
                let size = scalar.bits as usize / 8;
                entries.push(vk::SpecializationMapEntry { constant_id, offset, size });
                data.extend(bits.to_le_bytes());
            }
        }
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let name = CString::new(entry.name.as_str())
            .map_err(|error| Error::Mismatch(error.to_string()))?;
        let mut subgroup_size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
            .required_subgroup_size(lanes.unwrap_or(0));
        let module = vk::ShaderModuleCreateInfo::default().code(&shader.words);
        let cache = DriverCache::open(&self.context, &shader.words, &[name.as_bytes(), &data]);
        let cache_handle = cache.as_ref().map_or(vk::PipelineCache::null(), |cache| cache.raw);
        // SAFETY: the layout covers all that the entry point uses, and a pipeline does not need its
        // module once it is built. As in any Vulkan program, the driver is trusted with the
        // binary's functions.
        let created = unsafe {
            let module = raw.create_shader_module(&module, None)?;
            let mut stage = vk::PipelineShaderStageCreateInfo::default()
                .flags(subgroup_flags(&self.context.adapter, shader, entry, lanes))
                .stage(STAGE)
                .module(module)
                .name(&name)
                .specialization_info(&constants);
            if lanes.is_some() {
                stage = stage.push_next(&mut subgroup_size);
            }
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
            let created = raw.create_compute_pipelines(cache_handle, &[info], None);
            raw.destroy_shader_module(module, None);
            created
        };
        self.raw = created.map_err(|(_, error)| error)?[0];
        if let Some(cache) = cache {
            cache.save();
        }
        Ok(())
    }
}

/// Asks for full subgroups where a kernel counts on them, and its workgroup allows it.
fn subgroup_flags(
    adapter: &Adapter,
    shader: &Shader,
    entry: &EntryPoint,
    lanes: Option<u32>,
) -> vk::PipelineShaderStageCreateFlags {
    let has_matrices = !shader.requirements.matrices.is_empty();
    let width = stated_size(entry)[0];
    let is_full = (lanes.is_some() || has_matrices)
        && width.spec_id.is_none()
        && width.default.is_multiple_of(lanes.unwrap_or(adapter.subgroup_size))
        && adapter.features.has("computeFullSubgroups");
    let flag = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
    if is_full { flag } else { vk::PipelineShaderStageCreateFlags::empty() }
}

/// The driver's cache for one pipeline, which starts with what an earlier process has saved.
struct DriverCache<'a> {
    context: &'a Context,
    disk: &'a DiskCache,
    key: Checksum,
    saved_bytes: usize,
    raw: vk::PipelineCache,
}

impl<'a> DriverCache<'a> {
    /// The driver has its own key within the data, so two pipelines with one of ours only miss.
    fn open(context: &'a Context, words: &[u32], settings: &[&[u8]]) -> Option<Self> {
        let disk = context.disk_cache.as_ref()?;
        let key = Checksum::of(&context.adapter.pipeline_cache_uuid);
        let key = words.iter().fold(key, |key, word| key.and(&word.to_le_bytes()));
        let key = settings.iter().fold(key, |key, bytes| key.and(bytes));
        let saved = disk.read(key).unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&saved);
        // SAFETY: the data is empty, or is as a driver with this UUID has written it.
        let raw = unsafe { context.raw.create_pipeline_cache(&info, None) }.ok()?;
        Some(Self { context, disk, key, saved_bytes: saved.len(), raw })
    }

    fn save(self) {
        // SAFETY: the cache is alive.
        let data = unsafe { self.context.raw.get_pipeline_cache_data(self.raw) };
        // It has grown only if the driver has had to compile.
        if let Some(data) = data.ok().filter(|data| data.len() > self.saved_bytes) {
            self.disk.write(self.key, &data);
        }
    }
}

impl Drop for DriverCache<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its cache once it is built.
        unsafe { self.context.raw.destroy_pipeline_cache(self.raw, None) };
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let raw = &self.context.raw;
        // SAFETY: a batch that uses the pipeline holds it until it has run. Null handles are ignored.
        unsafe {
            raw.destroy_pipeline(self.raw, None);
            raw.destroy_pipeline_layout(self.layout, None);
            for &layout in &self.set_layouts {
                raw.destroy_descriptor_set_layout(layout, None);
            }
        }
    }
}

pub(crate) const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

pub(crate) fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    match binding.descriptor {
        Descriptor::StorageBuffer(_) => vk::DescriptorType::STORAGE_BUFFER,
        Descriptor::UniformBuffer(_) => vk::DescriptorType::UNIFORM_BUFFER,
        Descriptor::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
        Descriptor::SampledImage(_) => vk::DescriptorType::SAMPLED_IMAGE,
        Descriptor::CombinedImageSampler(_) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        Descriptor::Sampler => vk::DescriptorType::SAMPLER,
        Descriptor::Value(_) => unreachable!("only a kernel for OpenCL has parameters"),
    }
}

fn set_count(bindings: &[Binding]) -> u64 {
    bindings.last().map_or(0, |last| u64::from(last.set) + 1)
}

fn check_workgroup(
    adapter: &Adapter,
    entry: &EntryPoint,
    specialization: &BTreeMap<u32, u64>,
) -> Result<()> {
    let limits = &adapter.limits;
    let size = stated_size(entry).map(|extent| {
        let given = extent.spec_id.and_then(|id| specialization.get(&id));
        given.map_or(extent.default, |&bits| bits as u32)
    });
    if size.contains(&0) {
        return Err(Error::Mismatch(format!("the workgroup size {size:?} has no threads")));
    }
    adapter.each_within("the workgroup size", size, limits.max_compute_work_group_size)?;
    let threads = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    adapter.within(
        "the number of threads in a workgroup",
        threads,
        limits.max_compute_work_group_invocations,
    )?;
    adapter.within(
        "the size of workgroup memory in bytes",
        entry.workgroup_bytes,
        limits.max_compute_shared_memory_size,
    )
}

fn check_bindings(adapter: &Adapter, bindings: &[Binding]) -> Result<()> {
    use vk::DescriptorType as Type;
    let limits = &adapter.limits;
    adapter.within(
        "the number of descriptor sets",
        set_count(bindings),
        limits.max_bound_descriptor_sets,
    )?;
    let rows: [(&str, &[Type], u32); 4] = [
        (
            "storage buffers",
            &[Type::STORAGE_BUFFER],
            limits.max_per_stage_descriptor_storage_buffers,
        ),
        (
            "uniform buffers",
            &[Type::UNIFORM_BUFFER],
            limits.max_per_stage_descriptor_uniform_buffers,
        ),
        ("storage images", &[Type::STORAGE_IMAGE], limits.max_per_stage_descriptor_storage_images),
        (
            "sampled images",
            &[Type::SAMPLED_IMAGE, Type::COMBINED_IMAGE_SAMPLER],
            limits.max_per_stage_descriptor_sampled_images,
        ),
    ];
    rows.into_iter().try_for_each(|(what, types, limit)| {
        let count = bindings.iter().filter(|b| types.contains(&descriptor_type(b))).count();
        adapter.within(format_args!("the number of {what}"), count as u64, limit)
    })
}

fn stated_size(entry: &EntryPoint) -> [spirel_words::shader::Specializable; 3] {
    entry.workgroup_size.expect("only a kernel for OpenCL has none")
}
