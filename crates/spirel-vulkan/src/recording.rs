//! A batch as a command buffer. It holds none of the resources, and can run again for an equal batch.

use std::sync::Arc;
use std::time::Duration;

use ash::vk::{self, AccessFlags, PipelineStageFlags as Stage};

use crate::batch::{Batch, Command, MAX_COMMANDS};
use crate::context::Context;
use crate::descriptors::DescriptorSets;
use crate::hazards::{Access, Hazards};
use crate::pipeline::STAGE;
use crate::resource::WHOLE_IMAGE;
use crate::{Dispatch, Region, Resource, Result, lock};

pub(crate) struct Recording {
    context: Arc<Context>,
    pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    /// That of the batch. Serial numbers are never used again, so another batch has this key only
    /// if all that the command buffer refers to is still alive.
    pub key: Vec<u64>,
    pub command_count: usize,
    descriptor_sets: DescriptorSets,
    /// Two timestamps for each timed dispatch; null until the first.
    timestamps: vk::QueryPool,
}

/// What holds at the end of the commands so far.
#[derive(Default)]
struct State {
    hazards: Hazards,
    pipeline: vk::Pipeline,
    /// The first of the sets that are bound, which stands for them all.
    set: vk::DescriptorSet,
    queries: u32,
}

impl Recording {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let mut this = Self {
            context: Arc::clone(context),
            pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            key: Vec::new(),
            command_count: 0,
            descriptor_sets: DescriptorSets::new(context),
            timestamps: vk::QueryPool::null(),
        };
        let pool =
            vk::CommandPoolCreateInfo::default().queue_family_index(context.adapter.queue_family);
        // SAFETY: the device is alive, and `this` destroys the pool with its command buffer.
        unsafe {
            this.pool = context.raw.create_command_pool(&pool, None)?;
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(this.pool)
                .command_buffer_count(1);
            this.commands = context.raw.allocate_command_buffers(&one)?[0];
        }
        Ok(this)
    }

    /// Replaces its commands, which must not be running. The host and later batches will see all
    /// that the new ones write.
    pub fn record(&mut self, batch: &Batch) -> Result<()> {
        self.key.clear();
        // SAFETY: the command buffer is not running, and the reset puts it in its initial state.
        unsafe {
            self.context.raw.reset_command_pool(self.pool, Default::default())?;
            self.context.raw.begin_command_buffer(self.commands, &Default::default())?;
        }
        self.descriptor_sets.release();

        let mut state = State::default();
        for command in &batch.commands {
            self.order(command, &mut state.hazards);
            match command {
                Command::Dispatch(dispatch) => self.dispatch(dispatch, &mut state)?,
                Command::Copy { to, from, .. } if to.buffer.is_image() => {
                    self.fill_image(&to.buffer, &from.buffer);
                }
                Command::Copy { to, from, .. } if from.buffer.is_image() => {
                    self.read_image(&to.buffer, &from.buffer);
                }
                Command::Copy { to, from, bytes } => self.copy(to, from, *bytes),
                Command::Clear { buffer, bytes } => self.clear(buffer, *bytes),
            }
        }
        self.barrier(Stage::HOST, AccessFlags::HOST_READ);
        // SAFETY: the command buffer is recording.
        unsafe { self.context.raw.end_command_buffer(self.commands) }?;
        self.key.clone_from(&batch.key);
        self.command_count = batch.commands.len();
        Ok(())
    }

    /// Hands out the times of `batch`, for which it has just run.
    pub fn report_times(&self, batch: &Batch) -> Result<()> {
        let mut stamps = vec![0u64; 2 * batch.times().count()];
        if stamps.is_empty() {
            return Ok(());
        }
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the batch has written all of these queries.
        unsafe { self.context.raw.get_query_pool_results(self.timestamps, 0, &mut stamps, flags) }?;

        let adapter = &self.context.adapter;
        // A clock of fewer than 64 bits wraps around.
        let mask = u64::MAX >> (64 - adapter.timestamp_bits);
        for (times, &[start, end]) in batch.times().zip(stamps.as_chunks().0) {
            let ticks = end.wrapping_sub(start) & mask;
            let nanoseconds = ticks as f64 * f64::from(adapter.limits.timestamp_period);
            lock(times).push(Duration::from_nanos(nanoseconds as u64));
        }
        Ok(())
    }

    /// Puts a barrier before `command` if it depends on a command since the last one.
    fn order(&self, command: &Command, hazards: &mut Hazards) {
        // Work that overlapped a timed dispatch would count as its own.
        let mut must_wait = matches!(command, Command::Dispatch(Dispatch { times: Some(_), .. }));
        command.for_each_use(|resource, bytes, is_write| {
            must_wait |=
                hazards.conflicts_with(&Access { resource: resource.serial, bytes, is_write });
        });
        if must_wait {
            self.barrier(Stage::empty(), AccessFlags::empty());
            hazards.clear();
        }
        command.for_each_use(|resource, bytes, is_write| {
            hazards.add(Access { resource: resource.serial, bytes, is_write });
        });
    }

    /// Orders all commands so far before all later ones, and before `also_stage`. It covers all
    /// memory, since that costs drivers no more than a list of buffers.
    fn barrier(&self, also_stage: Stage, also_access: AccessFlags) {
        let stages = Stage::COMPUTE_SHADER | Stage::TRANSFER;
        let writes = AccessFlags::SHADER_WRITE | AccessFlags::TRANSFER_WRITE;
        let reads =
            AccessFlags::SHADER_READ | AccessFlags::UNIFORM_READ | AccessFlags::TRANSFER_READ;
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(writes)
            .dst_access_mask(reads | writes | also_access);
        // SAFETY: the command buffer is recording, and a compute queue has these stages.
        unsafe {
            self.context.raw.cmd_pipeline_barrier(
                self.commands,
                stages,
                stages | also_stage,
                Default::default(),
                &[barrier],
                &[],
                &[],
            );
        }
    }

    fn dispatch(&mut self, dispatch: &Dispatch, state: &mut State) -> Result<()> {
        self.bind(dispatch, state)?;
        let [x, y, z] = dispatch.groups;
        if dispatch.times.is_none() {
            // SAFETY: the pipeline and all that it uses are bound.
            unsafe { self.context.raw.cmd_dispatch(self.commands, x, y, z) };
            return Ok(());
        }

        let timestamps = self.timestamps()?;
        let first = state.queries;
        state.queries += 2;
        let raw = &self.context.raw;
        // SAFETY: as above, and both queries are this dispatch's.
        unsafe {
            raw.cmd_reset_query_pool(self.commands, timestamps, first, 2);
            raw.cmd_write_timestamp(self.commands, Stage::BOTTOM_OF_PIPE, timestamps, first);
            raw.cmd_dispatch(self.commands, x, y, z);
            raw.cmd_write_timestamp(self.commands, Stage::BOTTOM_OF_PIPE, timestamps, first + 1);
        }
        Ok(())
    }

    /// Binds only what differs from the last dispatch.
    fn bind(&mut self, dispatch: &Dispatch, state: &mut State) -> Result<()> {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let raw = &self.context.raw;
        let pipeline = &dispatch.pipeline;
        let layout = pipeline.layout;
        if std::mem::replace(&mut state.pipeline, pipeline.raw) != pipeline.raw {
            state.set = vk::DescriptorSet::null();
            // SAFETY: the batch holds the pipeline.
            unsafe { raw.cmd_bind_pipeline(self.commands, COMPUTE, pipeline.raw) };
        }
        if !pipeline.bindings.is_empty() {
            let sets = self.descriptor_sets.get(dispatch)?;
            if std::mem::replace(&mut state.set, sets[0]) != sets[0] {
                // SAFETY: the sets have the pipeline's layouts, and each binding is written.
                unsafe {
                    raw.cmd_bind_descriptor_sets(self.commands, COMPUTE, layout, 0, sets, &[])
                };
            }
        }
        if !dispatch.push_constants.is_empty() {
            let bytes = &dispatch.push_constants;
            // SAFETY: they have been given the size of the layout's range.
            unsafe { raw.cmd_push_constants(self.commands, layout, STAGE, 0, bytes) };
        }
        Ok(())
    }

    fn timestamps(&mut self) -> Result<vk::QueryPool> {
        if self.timestamps == vk::QueryPool::null() {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(2 * MAX_COMMANDS as u32);
            // SAFETY: a dispatch is timed only if the queue has timestamps.
            self.timestamps = unsafe { self.context.raw.create_query_pool(&info, None) }?;
        }
        Ok(self.timestamps)
    }

    fn copy(&self, to: &Region, from: &Region, bytes: usize) {
        let region = vk::BufferCopy {
            src_offset: from.offset as u64,
            dst_offset: to.offset as u64,
            size: bytes as u64,
        };
        let raw = &self.context.raw;
        // SAFETY: the regions have been checked.
        unsafe {
            raw.cmd_copy_buffer(self.commands, from.buffer.buffer, to.buffer.buffer, &[region])
        };
    }

    fn clear(&self, buffer: &Resource, bytes: usize) {
        let raw = &self.context.raw;
        // SAFETY: the size is a multiple of 4, and within the buffer.
        unsafe { raw.cmd_fill_buffer(self.commands, buffer.buffer, 0, bytes as u64, 0) };
    }

    fn fill_image(&self, image: &Resource, staging: &Resource) {
        // The image then stays in this layout, which suits every use.
        let layout = vk::ImageLayout::GENERAL;
        let transition = vk::ImageMemoryBarrier::default()
            .dst_access_mask(AccessFlags::TRANSFER_WRITE)
            .new_layout(layout)
            .image(image.image)
            .subresource_range(WHOLE_IMAGE);
        let texels = [all_texels(image)];
        let raw = &self.context.raw;
        // SAFETY: the image is new, so it has no contents to lose, and the buffer is as large.
        unsafe {
            raw.cmd_pipeline_barrier(
                self.commands,
                Stage::TOP_OF_PIPE,
                Stage::TRANSFER,
                Default::default(),
                &[],
                &[],
                &[transition],
            );
            raw.cmd_copy_buffer_to_image(
                self.commands,
                staging.buffer,
                image.image,
                layout,
                &texels,
            );
        }
    }

    fn read_image(&self, staging: &Resource, image: &Resource) {
        let layout = vk::ImageLayout::GENERAL;
        let texels = [all_texels(image)];
        let raw = &self.context.raw;
        // SAFETY: the image is in that layout, and the buffer is as large.
        unsafe {
            raw.cmd_copy_image_to_buffer(
                self.commands,
                image.image,
                layout,
                staging.buffer,
                &texels,
            );
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // SAFETY: the queue drops a recording only when it has run, or never will. Null is ignored.
        unsafe {
            self.context.raw.destroy_command_pool(self.pool, None);
            self.context.raw.destroy_query_pool(self.timestamps, None);
        }
        self.descriptor_sets.release();
    }
}

fn all_texels(image: &Resource) -> vk::BufferImageCopy {
    let layers =
        vk::ImageSubresourceLayers::default().aspect_mask(WHOLE_IMAGE.aspect_mask).layer_count(1);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(image.extent)
}
