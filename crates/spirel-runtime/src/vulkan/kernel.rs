//! A compiled kernel on Vulkan.

use std::collections::BTreeMap;
use std::sync::Arc;

use spirel_interp::{Launch, Machine};
use spirel_vulkan::{Bound, Dispatch, Pipeline};

use super::gpu::{Gpu, GpuMemory};
use crate::interface::{BoundPart, Interface};
use crate::{Kernel, KernelSource, Monitor, Result, Times};

pub(super) struct VulkanKernel {
    gpu: Gpu,
    pipeline: Arc<Pipeline>,
    interface: Interface,
    prints: bool,
}

impl VulkanKernel {
    pub fn new(gpu: &Gpu, source: &KernelSource) -> Result<Self> {
        let binary = &source.binary;
        Ok(Self {
            gpu: gpu.clone(),
            interface: Interface::new(source)?,
            pipeline: gpu.pipeline(&binary.shader, binary.entry_point(), &BTreeMap::new())?,
            prints: binary.shader.requirements.prints,
        })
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
            times,
        })?;
        passed.mark_written()?;
        monitor.add_weights(passed.new_weights);
        if self.prints { self.gpu.forward_printing(monitor) } else { Ok(()) }
    }
}
