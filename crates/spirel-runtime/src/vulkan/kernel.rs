//! A compiled kernel on Vulkan.

use std::sync::Arc;

use spirel_interp::{Launch, Machine};
use spirel_vulkan::{Bound, Dispatch, Pipeline, Region};

use super::gpu::{Gpu, GpuMemory};
use crate::interface::{BoundPart, Interface};
use crate::printer::Printer;
use crate::{Kernel, KernelSource, Monitor, Result, Times};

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
        let bytes = printer.buffer_bytes();
        let resource = self.gpu.scratch_buffer(bytes)?;
        let header = Printer::header();
        let source = self.gpu.transient_buffer(&header)?;
        let start = |buffer| Region { buffer: Arc::clone(buffer), offset: 0 };
        self.gpu.0.copy(start(&resource), start(&source), size_of_val(&header))?;
        self.gpu.recycle(source);
        Ok(Bound { set: 0, binding: printer.binding, resource, bytes: 0..bytes, is_written: true })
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
            printer.print(|bytes| Ok(self.gpu.read(&records.resource, bytes)?), monitor)?;
            self.gpu.recycle(records.resource);
        }
        if self.prints { self.gpu.forward_printing(monitor) } else { Ok(()) }
    }
}
