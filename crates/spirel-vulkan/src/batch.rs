//! One command buffer, with all that its commands use.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::prelude::VkResult;
use ash::vk::{self, AccessFlags, PipelineStageFlags as Stage};

use crate::context::Context;
use crate::descriptors::DescriptorSets;
use crate::hazards::{Access, Position};
use crate::pipeline::STAGE;
use crate::resource::WHOLE_IMAGE;
use crate::{Bound, Pipeline, Resource, Result, lock};

/// Enough to spread the cost of a submission thin, and few enough that the device starts on a long
/// loop while the host records the rest.
const MAX_COMMANDS: usize = 1024;

/// Where the times of dispatches are appended once they have run.
pub type Times = Arc<Mutex<Vec<Duration>>>;

/// One launch.
pub struct Dispatch<'a> {
    pub pipeline: &'a Arc<Pipeline>,
    pub groups: [u32; 3],
    pub resources: &'a [Bound],
    /// Padded with zeros, or cut, to the size that the entry point declares.
    pub push_constants: &'a [u8],
    /// A dispatch that is timed runs alone. A device that keeps no time appends nothing.
    pub times: Option<&'a Times>,
}

/// A buffer from one of its bytes on.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub buffer: &'a Arc<Resource>,
    pub offset: usize,
}

pub(crate) struct Batch {
    context: Arc<Context>,
    pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    command_count: usize,
    pub position: Position,
    descriptor_sets: DescriptorSets,
    /// The first of the sets that are bound, which stands for them all.
    bound_set: vk::DescriptorSet,
    /// The last one is bound.
    pipelines: Vec<Arc<Pipeline>>,
    resources: Vec<Arc<Resource>>,
    /// Kept so that padding push constants allocates nothing.
    push_constants: Vec<u8>,
    /// Two timestamps for each of `timed`; null until the first.
    timestamps: vk::QueryPool,
    timed: Vec<Times>,
}

impl Batch {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let mut this = Self {
            context: Arc::clone(context),
            pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            command_count: 0,
            position: Position { batch: 0, epoch: 0 },
            descriptor_sets: DescriptorSets::new(context),
            bound_set: vk::DescriptorSet::null(),
            pipelines: Vec::new(),
            resources: Vec::new(),
            push_constants: Vec::new(),
            timestamps: vk::QueryPool::null(),
            timed: Vec::new(),
        };
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(context.adapter.queue_family);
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

    /// Starts to record, in a batch that is new or has been [retired](Self::retire).
    pub fn begin(&mut self, position: Position) -> Result<()> {
        self.position = position;
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is in its initial state.
        Ok(unsafe { self.context.raw.begin_command_buffer(self.commands, &info) }?)
    }

    pub fn is_full(&self) -> bool {
        self.command_count >= MAX_COMMANDS
    }

    /// Ends the recording. The host and later batches will see all that this one writes.
    pub fn end(&mut self) -> VkResult<()> {
        self.barrier_for(Stage::HOST, AccessFlags::HOST_READ);
        // SAFETY: the command buffer is recording.
        unsafe { self.context.raw.end_command_buffer(self.commands) }
    }

    /// Hands out the times, and lets go of all that the commands used. The batch must have run.
    pub fn retire(&mut self) -> Result<()> {
        self.report_times()?;
        // SAFETY: the command buffer has run.
        unsafe { self.context.raw.reset_command_pool(self.pool, Default::default()) }?;
        self.descriptor_sets.release();
        self.bound_set = vk::DescriptorSet::null();
        self.command_count = 0;
        self.pipelines.clear();
        self.resources.clear();
        Ok(())
    }

    /// `dispatch` must be within the device's limits.
    pub fn dispatch(&mut self, dispatch: &Dispatch) -> Result<()> {
        let times = dispatch.times.filter(|_| self.context.adapter.timestamp_bits > 0);
        if times.is_some() {
            // Work that overlapped the dispatch would count as its own.
            self.barrier();
        }
        self.order(dispatch.resources.iter().map(|bound| {
            (&bound.resource, if bound.is_written { Access::Write } else { Access::Read })
        }));
        self.bind(dispatch)?;

        let first_query = times.map(|times| self.reserve_timestamps(times)).transpose()?;
        let raw = &self.context.raw;
        let [x, y, z] = dispatch.groups;
        // SAFETY: the pipeline and all that it uses are bound, and both queries are this dispatch's.
        unsafe {
            if let Some(query) = first_query {
                raw.cmd_reset_query_pool(self.commands, self.timestamps, query, 2);
                raw.cmd_write_timestamp(
                    self.commands,
                    Stage::BOTTOM_OF_PIPE,
                    self.timestamps,
                    query,
                );
            }
            raw.cmd_dispatch(self.commands, x, y, z);
            if let Some(query) = first_query {
                raw.cmd_write_timestamp(
                    self.commands,
                    Stage::BOTTOM_OF_PIPE,
                    self.timestamps,
                    query + 1,
                );
            }
        }
        Ok(())
    }

    /// Both regions must have that many bytes, which are more than 0, and must not overlap.
    pub fn copy(&mut self, to: Region, from: Region, bytes: u64) {
        self.order([(to.buffer, Access::Write), (from.buffer, Access::Read)].into_iter());
        let region = vk::BufferCopy {
            src_offset: from.offset as u64,
            dst_offset: to.offset as u64,
            size: bytes,
        };
        let raw = &self.context.raw;
        // SAFETY: the caller has checked the regions.
        unsafe {
            raw.cmd_copy_buffer(self.commands, from.buffer.buffer, to.buffer.buffer, &[region])
        };
    }

    pub fn fill_with_zeros(&mut self, buffer: &Arc<Resource>) {
        self.order([(buffer, Access::Write)].into_iter());
        // SAFETY: the size of every buffer is a multiple of 4.
        unsafe {
            self.context.raw.cmd_fill_buffer(self.commands, buffer.buffer, 0, vk::WHOLE_SIZE, 0)
        };
    }

    /// Fills a new resource from a buffer of the same size.
    pub fn upload(&mut self, to: &Arc<Resource>, staging: &Arc<Resource>) {
        if !to.is_image() {
            return self.copy(Region::whole(to), Region::whole(staging), to.padded_size());
        }
        self.order([(to, Access::Write), (staging, Access::Read)].into_iter());
        // The image then stays in this layout, which suits every use.
        let layout = vk::ImageLayout::GENERAL;
        let transition = vk::ImageMemoryBarrier::default()
            .dst_access_mask(AccessFlags::TRANSFER_WRITE)
            .new_layout(layout)
            .image(to.image)
            .subresource_range(WHOLE_IMAGE);
        let raw = &self.context.raw;
        // SAFETY: the image has no contents to lose, and is as large as the buffer.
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
                to.image,
                layout,
                &[all_texels(to)],
            );
        }
    }

    /// Copies a resource to a buffer of the same size.
    pub fn download(&mut self, staging: &Arc<Resource>, from: &Arc<Resource>) {
        if !from.is_image() {
            return self.copy(Region::whole(staging), Region::whole(from), from.padded_size());
        }
        self.order([(staging, Access::Write), (from, Access::Read)].into_iter());
        let layout = vk::ImageLayout::GENERAL;
        let raw = &self.context.raw;
        // SAFETY: the image is in that layout, and as large as the buffer.
        unsafe {
            raw.cmd_copy_image_to_buffer(
                self.commands,
                from.image,
                layout,
                staging.buffer,
                &[all_texels(from)],
            );
        }
    }

    /// Prepares for one command with these accesses: puts a barrier before it if it depends on a
    /// command since the last one, and holds its resources.
    fn order<'r>(&mut self, accesses: impl Iterator<Item = (&'r Arc<Resource>, Access)> + Clone) {
        let mut candidates = accesses.clone();
        if candidates
            .any(|(resource, access)| resource.last_use.conflicts_with(access, self.position))
        {
            self.barrier();
        }
        for (resource, access) in accesses {
            assert!(resource.belongs_to(&self.context), "a resource is of another device");
            if resource.last_use.record(access, self.position) {
                self.resources.push(Arc::clone(resource));
            }
        }
        self.command_count += 1;
    }

    fn barrier(&mut self) {
        self.barrier_for(Stage::empty(), AccessFlags::empty());
    }

    /// Orders all commands so far before all later ones, and before `also_stage`. It covers all
    /// memory, since that costs drivers no more than a list of buffers.
    fn barrier_for(&mut self, also_stage: Stage, also_access: AccessFlags) {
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
        self.position.epoch += 1;
    }

    /// Binds only what differs from the last dispatch.
    fn bind(&mut self, dispatch: &Dispatch) -> Result<()> {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let raw = &self.context.raw;
        let pipeline = dispatch.pipeline;
        if !self.pipelines.last().is_some_and(|bound| Arc::ptr_eq(bound, pipeline)) {
            self.pipelines.push(Arc::clone(pipeline));
            self.bound_set = vk::DescriptorSet::null();
            // SAFETY: the batch holds the pipeline.
            unsafe { raw.cmd_bind_pipeline(self.commands, COMPUTE, pipeline.raw) };
        }
        if !pipeline.bindings.is_empty() {
            let sets = self.descriptor_sets.get(pipeline, dispatch.resources)?;
            if std::mem::replace(&mut self.bound_set, sets[0]) != sets[0] {
                // SAFETY: the sets have the pipeline's layouts, and each binding is written.
                unsafe {
                    raw.cmd_bind_descriptor_sets(
                        self.commands,
                        COMPUTE,
                        pipeline.layout,
                        0,
                        sets,
                        &[],
                    )
                };
            }
        }
        if pipeline.push_bytes > 0 {
            self.push_constants.clear();
            self.push_constants.extend_from_slice(dispatch.push_constants);
            self.push_constants.resize(pipeline.push_bytes, 0);
            // SAFETY: that is the size of the layout's range.
            unsafe {
                raw.cmd_push_constants(
                    self.commands,
                    pipeline.layout,
                    STAGE,
                    0,
                    &self.push_constants,
                )
            };
        }
        Ok(())
    }

    /// Returns the first of two queries.
    fn reserve_timestamps(&mut self, times: &Times) -> Result<u32> {
        if self.timestamps == vk::QueryPool::null() {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(2 * MAX_COMMANDS as u32);
            // SAFETY: the queue has timestamps.
            self.timestamps = unsafe { self.context.raw.create_query_pool(&info, None) }?;
        }
        let first = 2 * self.timed.len() as u32;
        self.timed.push(Arc::clone(times));
        Ok(first)
    }

    fn report_times(&mut self) -> Result<()> {
        if self.timed.is_empty() {
            return Ok(());
        }
        let mut stamps = vec![0u64; 2 * self.timed.len()];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the batch has written all of these queries.
        unsafe { self.context.raw.get_query_pool_results(self.timestamps, 0, &mut stamps, flags) }?;

        let adapter = &self.context.adapter;
        // A clock of fewer than 64 bits wraps around.
        let mask = u64::MAX >> (64 - adapter.timestamp_bits);
        for (times, &[start, end]) in self.timed.drain(..).zip(stamps.as_chunks().0) {
            let ticks = end.wrapping_sub(start) & mask;
            let nanoseconds = ticks as f64 * f64::from(adapter.limits.timestamp_period);
            lock(&times).push(Duration::from_nanos(nanoseconds as u64));
        }
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // SAFETY: the queue drops a batch only when it has run, or never will. Null is ignored.
        unsafe {
            self.context.raw.destroy_command_pool(self.pool, None);
            self.context.raw.destroy_query_pool(self.timestamps, None);
        }
    }
}

impl<'a> Region<'a> {
    fn whole(buffer: &'a Arc<Resource>) -> Self {
        Self { buffer, offset: 0 }
    }
}

fn all_texels(image: &Resource) -> vk::BufferImageCopy {
    let layers =
        vk::ImageSubresourceLayers::default().aspect_mask(WHOLE_IMAGE.aspect_mask).layer_count(1);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(image.extent)
}
