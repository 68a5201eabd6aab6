//! A compiled kernel on Vulkan.

use std::sync::Arc;

use spirel_interp::{Launch, Machine};
use spirel_vulkan::{Bound, Dispatch, Pipeline, Region, Resource};
use spirel_words::shader::words_of;

use super::gpu::{Gpu, GpuMemory};
use crate::interface::{BoundPart, Interface};
use crate::printer::{HEADER_WORDS, Printer};
use crate::{Kernel, KernelSource, Monitor, Result, Times};

/// The room for what one launch prints.
const PRINTED_WORDS: usize = 4 << 20;

pub(super) struct VulkanKernel {
    gpu: Gpu,
    pipeline: Arc<Pipeline>,
    interface: Interface,
    /// Whether it prints by way of the validation layer.
    prints: bool,
}

impl VulkanKernel {
    pub fn new(gpu: &Gpu, source: &KernelSource) -> Result<Self> {
        let binary = &source.binary;
        Ok(Self {
            gpu: gpu.clone(),
            interface: Interface::new(source)?,
            pipeline: gpu.kernel_pipeline(
                &binary.shader,
                binary.entry_point(),
                &binary.reflection,
            )?,
            prints: binary.shader.requirements.prints,
        })
    }

    /// A buffer that has no records yet.
    fn bind_records(&self, printer: &Printer) -> Result<Bound> {
        let bytes = 4 * printer.words_for(PRINTED_WORDS);
        let resource = self.gpu.scratch_buffer(bytes)?;
        let header: [_; HEADER_WORDS] = [0, PRINTED_WORDS as u32].map(u32::to_le_bytes);
        let source = self.gpu.transient_buffer(header.as_flattened())?;
        let start = |buffer| Region { buffer: Arc::clone(buffer), offset: 0 };
        self.gpu.0.copy(start(&resource), start(&source), size_of_val(&header))?;
        self.gpu.recycle(source);
        Ok(Bound { set: 0, binding: printer.binding, resource, bytes: 0..bytes, is_written: true })
    }

    /// Waits for the launch, so that its text comes before what the host prints next.
    fn print(
        &self,
        printer: &Printer,
        records: Arc<Resource>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let read = |words: usize| -> Result<Vec<u32>> {
            let mut bytes = vec![0; 4 * words];
            self.gpu.read(&records, &mut bytes)?;
            Ok(words_of(&bytes))
        };
        let used = read(1)?[0] as usize;
        if used > PRINTED_WORDS {
            monitor.note(
                "a launch printed more than its 16 MiB of records hold, and the rest is lost",
            );
        }
        let length = used.min(PRINTED_WORDS);
        let words = read(printer.words_for(length))?;
        self.gpu.recycle(records);
        monitor.print(&printer.text(&words[HEADER_WORDS..], length))
    }
}

impl Kernel for VulkanKernel {
    fn launch<'a>(
        &self,
        launch: &Launch<'a>,
        machine: &mut Machine<'a>,
        times: Option<Times>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        // It holds the mirrors until the dispatch is given, so that none is recycled before that.
        let mut passed = self.interface.pass(&self.gpu, launch, &mut machine.memory)?;
        let bind = |bound: &BoundPart<GpuMemory>| Bound {
            set: bound.set,
            binding: bound.binding,
            resource: Arc::clone(&bound.part.memory.resource),
            bytes: bound.part.bytes.clone(),
            is_written: bound.is_written,
        };
        let printer = self.interface.printer.as_ref();
        let records = printer.map(|printer| self.bind_records(printer)).transpose()?;
        let limit = self.gpu.adapter().description.limits.workgroup_count.unwrap_or(launch.groups);
        self.interface.for_each_dispatch(&mut passed, launch.groups, limit, |passed, groups| {
            Ok(self.gpu.dispatch(Dispatch {
                pipeline: Arc::clone(&self.pipeline),
                groups,
                resources: passed.bindings.iter().map(bind).chain(records.clone()).collect(),
                push_constants: passed.push_constants.clone(),
                times: times.clone(),
            })?)
        })?;
        passed.mark_written()?;
        monitor.add_weights(passed.new_weights);
        if let Some((printer, records)) = printer.zip(records) {
            self.print(printer, records.resource, monitor)?;
        }
        if self.prints { self.gpu.forward_printing(monitor) } else { Ok(()) }
    }
}
