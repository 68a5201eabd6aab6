//! What the steps on whole programs ask of the target.

use spirel_ir::Result;
use spirel_ir::grammar::Capability;
use spirel_ir::pass::PassRun;
use spirel_spirv::{TargetEnv, described_target};
use spirel_target::DeviceKind;

/// The target, with what Vulkan promises of every device in place of what is not known.
#[derive(Clone, Copy)]
pub struct Device {
    pub is_cpu: bool,
    pub has_int64: bool,
    pub workgroup_threads: u32,
    pub binding_bytes: i64,
    /// Vulkan promises only 4, which no device keeps to, so there is no such default.
    pub buffers: Option<usize>,
}

impl Device {
    pub fn of(run: &PassRun) -> Result<Self> {
        let described = described_target(run)?;
        let limits = described.as_ref().map(|target| target.limits.clone()).unwrap_or_default();
        let along_x = limits.workgroup_size.map_or(128, |[x, _, _]| x);
        Ok(Self {
            is_cpu: described.is_some_and(|target| target.kind == DeviceKind::Cpu),
            has_int64: TargetEnv::of(run).allows(Capability::Int64),
            workgroup_threads: limits.workgroup_invocations.unwrap_or(128).min(along_x).max(1),
            binding_bytes: limits.storage_buffer_bytes.map_or(128 << 20, i64::from),
            buffers: limits.storage_buffers.map(|count| count as usize),
        })
    }
}
