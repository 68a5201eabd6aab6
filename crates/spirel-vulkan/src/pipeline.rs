//! A compute pipeline, built once and dispatched any number of times.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::time::Duration;

use ash::vk;

use crate::{Adapter, Binding, Descriptor, Device, EntryPoint, Error, Resource, Result, Shader};

/// One entry point of a shader, specialized and compiled for a device.
pub struct Pipeline {
    device: Device,
    bindings: Vec<Binding>,
    push_bytes: usize,
    handles: Handles,
}

#[derive(Default)]
struct Handles {
    module: vk::ShaderModule,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    pool: vk::DescriptorPool,
    sets: Vec<vk::DescriptorSet>,
    sampler: vk::Sampler,
    clock: vk::QueryPool,
}

/// The arguments of one launch.
pub struct Dispatch<'a> {
    pub groups: [u32; 3],
    /// Each with its set and binding. Those that the entry point does not use are ignored.
    pub resources: &'a [((u32, u32), &'a Resource)],
    /// Padded with zeros, or cut, to the size that the entry point declares.
    pub push_constants: &'a [u8],
}

impl Pipeline {
    /// `specialization` holds the bits of specialization constants by id.
    pub fn new(
        device: &Device,
        shader: &Shader,
        entry: &EntryPoint,
        specialization: &BTreeMap<u32, u64>,
    ) -> Result<Self> {
        let push_bytes = entry.push_constants.as_ref().map_or(0, |block| block.bytes);
        let adapter = device.adapter();
        adapter.within(
            "the size of the push constants in bytes",
            push_bytes,
            adapter.limits.max_push_constants_size,
        )?;
        check_workgroup(adapter, entry, specialization)?;
        check_bindings(adapter, &entry.bindings)?;
        let mut pipeline = Self {
            device: device.clone(),
            bindings: entry.bindings.clone(),
            push_bytes: push_bytes.next_multiple_of(4) as usize,
            handles: Handles::default(),
        };
        pipeline.create_layout()?;
        pipeline.create_descriptor_sets()?;
        pipeline.compile(shader, entry, specialization)?;
        Ok(pipeline)
    }

    /// Runs the shader to its end. Returns the time that it took, if the device keeps time.
    pub fn dispatch(&self, dispatch: &Dispatch) -> Result<Option<Duration>> {
        let adapter = self.device.adapter();
        let handles = &self.handles;
        adapter.each_within(
            "the number of workgroups",
            dispatch.groups,
            adapter.limits.max_compute_work_group_count,
        )?;
        self.bindings.iter().try_for_each(|binding| self.bind(binding, dispatch))?;
        let mut push_constants = dispatch.push_constants.to_vec();
        push_constants.resize(self.push_bytes, 0);
        let compute = vk::PipelineBindPoint::COMPUTE;
        let [x, y, z] = dispatch.groups;
        // SAFETY: every binding has just been written, and the sizes are within the device's limits.
        self.device.submit(|raw, commands| unsafe {
            let stamp = |stage, query| {
                if adapter.timestamp_bits > 0 {
                    raw.cmd_reset_query_pool(commands, handles.clock, query, 1);
                    raw.cmd_write_timestamp(commands, stage, handles.clock, query);
                }
            };
            raw.cmd_bind_pipeline(commands, compute, handles.pipeline);
            if !handles.sets.is_empty() {
                raw.cmd_bind_descriptor_sets(
                    commands,
                    compute,
                    handles.layout,
                    0,
                    &handles.sets,
                    &[],
                );
            }
            if !push_constants.is_empty() {
                raw.cmd_push_constants(commands, handles.layout, STAGE, 0, &push_constants);
            }
            stamp(vk::PipelineStageFlags::TOP_OF_PIPE, 0);
            raw.cmd_dispatch(commands, x, y, z);
            stamp(vk::PipelineStageFlags::BOTTOM_OF_PIPE, 1);
        })?;
        (adapter.timestamp_bits > 0).then(|| self.elapsed()).transpose()
    }

    fn elapsed(&self) -> Result<Duration> {
        let adapter = self.device.adapter();
        let mut stamps = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the last submission wrote both queries.
        unsafe {
            self.device.raw().get_query_pool_results(self.handles.clock, 0, &mut stamps, flags)
        }?;
        let ticks = stamps[1].wrapping_sub(stamps[0]) & (u64::MAX >> (64 - adapter.timestamp_bits));
        Ok(Duration::from_nanos((ticks as f64 * f64::from(adapter.limits.timestamp_period)) as u64))
    }

    fn bind(&self, binding: &Binding, dispatch: &Dispatch) -> Result<()> {
        let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
        let mut image = [vk::DescriptorImageInfo::default()
            .sampler(self.handles.sampler)
            .image_layout(vk::ImageLayout::GENERAL)];
        if !matches!(binding.descriptor, Descriptor::Sampler) {
            let resource = self.resource_for(binding, dispatch)?;
            (buffer[0].buffer, image[0].image_view) = (resource.buffer, resource.view);
        }
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.handles.sets[binding.set as usize])
            .dst_binding(binding.binding)
            .descriptor_type(descriptor_type(binding));
        let write = match binding.descriptor.block() {
            Some(_) => write.buffer_info(&buffer),
            None => write.image_info(&image),
        };
        // SAFETY: the set is not in use, and the resource is of the descriptor's kind.
        unsafe { self.device.raw().update_descriptor_sets(&[write], &[]) };
        Ok(())
    }

    fn resource_for<'a>(&self, binding: &Binding, dispatch: &Dispatch<'a>) -> Result<&'a Resource> {
        let Binding { set, binding: number, descriptor } = binding;
        let mismatch =
            |problem: &str| Error::Mismatch(format!("binding {number} of set {set} {problem}"));
        let found = dispatch.resources.iter().find(|(slot, _)| *slot == (*set, *number));
        let &(_, resource) = found.ok_or_else(|| mismatch("has no argument"))?;
        match (descriptor.block(), resource.buffer != vk::Buffer::null()) {
            (None, true) => return Err(mismatch("is an image, but was given a buffer")),
            (Some(_), false) => return Err(mismatch("is a buffer, but was given an image")),
            _ => {}
        }
        if let Descriptor::UniformBuffer(_) = descriptor {
            let adapter = self.device.adapter();
            adapter.within(
                "a uniform buffer's size in bytes",
                resource.padded_size(),
                adapter.limits.max_uniform_buffer_range,
            )?;
        }
        Ok(resource)
    }

    fn create_layout(&mut self) -> Result<()> {
        let raw = self.device.raw();
        let handles = &mut self.handles;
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
            handles.set_layouts.push(unsafe { raw.create_descriptor_set_layout(&info, None) }?);
        }
        let range =
            vk::PushConstantRange::default().stage_flags(STAGE).size(self.push_bytes as u32);
        let range = (self.push_bytes > 0).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&handles.set_layouts)
            .push_constant_ranges(range.as_slice());
        // SAFETY: the numbers of sets, descriptors and bytes are within the device's limits.
        handles.layout = unsafe { raw.create_pipeline_layout(&info, None) }?;
        Ok(())
    }

    fn create_descriptor_sets(&mut self) -> Result<()> {
        if self.bindings.is_empty() {
            return Ok(());
        }
        let raw = self.device.raw();
        let handles = &mut self.handles;
        let size =
            |binding| vk::DescriptorPoolSize { ty: descriptor_type(binding), descriptor_count: 1 };
        let sizes: Vec<_> = self.bindings.iter().map(size).collect();
        let pool = vk::DescriptorPoolCreateInfo::default()
            .max_sets(handles.set_layouts.len() as u32)
            .pool_sizes(&sizes);
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let nearest = vk::SamplerCreateInfo::default()
            .address_mode_u(edge)
            .address_mode_v(edge)
            .address_mode_w(edge);
        // SAFETY: the pool has room for exactly these sets.
        unsafe {
            handles.sampler = raw.create_sampler(&nearest, None)?;
            handles.pool = raw.create_descriptor_pool(&pool, None)?;
            let sets = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(handles.pool)
                .set_layouts(&handles.set_layouts);
            handles.sets = raw.allocate_descriptor_sets(&sets)?;
        }
        Ok(())
    }

    fn compile(
        &mut self,
        shader: &Shader,
        entry: &EntryPoint,
        specialization: &BTreeMap<u32, u64>,
    ) -> Result<()> {
        let raw = self.device.raw();
        let handles = &mut self.handles;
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
            .map_err(|error| Error::Malformed(error.to_string()))?;
        let module = vk::ShaderModuleCreateInfo::default().code(&shader.words);
        let clock =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the layout covers all that the entry point uses. As in any Vulkan program, the
        // driver is trusted with the binary's functions.
        unsafe {
            handles.clock = raw.create_query_pool(&clock, None)?;
            handles.module = raw.create_shader_module(&module, None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(STAGE)
                .module(handles.module)
                .name(&name)
                .specialization_info(&constants);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(handles.layout);
            let created = raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            handles.pipeline = created.map_err(|(_, error)| error)?[0];
        }
        Ok(())
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let raw = self.device.raw();
        let handles = &self.handles;
        // SAFETY: the device is idle between calls, and null handles are ignored.
        unsafe {
            raw.destroy_pipeline(handles.pipeline, None);
            raw.destroy_shader_module(handles.module, None);
            raw.destroy_query_pool(handles.clock, None);
            raw.destroy_descriptor_pool(handles.pool, None);
            raw.destroy_sampler(handles.sampler, None);
            raw.destroy_pipeline_layout(handles.layout, None);
            for &layout in &handles.set_layouts {
                raw.destroy_descriptor_set_layout(layout, None);
            }
        }
    }
}

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    match binding.descriptor {
        Descriptor::StorageBuffer(_) => vk::DescriptorType::STORAGE_BUFFER,
        Descriptor::UniformBuffer(_) => vk::DescriptorType::UNIFORM_BUFFER,
        Descriptor::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
        Descriptor::SampledImage(_) => vk::DescriptorType::SAMPLED_IMAGE,
        Descriptor::CombinedImageSampler(_) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        Descriptor::Sampler => vk::DescriptorType::SAMPLER,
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
    let size = entry.workgroup_size.map(|extent| {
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
