//! A compiled kernel on Vulkan.

use std::collections::BTreeMap;
use std::sync::Arc;

use spirel_interp::{Launch, Machine};
use spirel_vulkan::{Bound, Dispatch, Pipeline};

use super::gpu::{Gpu, GpuMemory};
use crate::interface::{BoundPart, Interface};
use crate::{Error, ErrorKind, Kernel, KernelSource, Monitor, Result, input_types};

pub(super) struct VulkanKernel {
    gpu: Gpu,
    pipeline: Arc<Pipeline>,
    entry_point: String,
    interface: Interface,
    prints: bool,
}

impl VulkanKernel {
    pub fn new(gpu: &Gpu, source: &KernelSource) -> Result<Self> {
        let (binary, position) = source.compiled()?;
        if binary.is_for_opencl() {
            return Err(Error::new(ErrorKind::Unsupported, "its target is not Vulkan"));
        }
        let described = &binary.kernels[position];
        let entry = &binary.shader.entry_points[position];
        Ok(Self {
            gpu: gpu.clone(),
            interface: Interface::new(source.op.cx(), input_types(source.op), described, entry)?,
            pipeline: gpu.pipeline(&binary.shader, entry, &BTreeMap::new())?,
            entry_point: entry.name.clone(),
            prints: binary.shader.requirements.prints,
        })
    }
}

impl Kernel for VulkanKernel {
    fn launch<'a>(
        &self,
        launch: &Launch<'a>,
        machine: &mut Machine<'a>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        // It holds the mirrors until the dispatch is given, so that none is recycled before that.
        let passed = self.interface.pass(&self.gpu, &launch.arguments, &mut machine.memory)?;
        let bind = |bound: &BoundPart<GpuMemory>| Bound {
            set: bound.set,
            binding: bound.binding,
            resource: Arc::clone(&bound.part.memory.resource),
            bytes: bound.part.bytes.clone(),
            is_written: bound.is_written,
        };
        self.gpu.dispatch(Dispatch {
            pipeline: Arc::clone(&self.pipeline),
            groups: launch.groups,
            resources: passed.bindings.iter().map(bind).collect(),
            push_constants: passed.push_constants.clone(),
            times: monitor.times_of(&self.entry_point).cloned(),
        })?;
        passed.mark_written()?;
        if self.prints { self.gpu.forward_printing(monitor) } else { Ok(()) }
    }
}
