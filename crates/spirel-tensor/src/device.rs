//! What the steps on whole programs ask of the target.

use spirel_ir::Result;
use spirel_ir::grammar::Capability;
use spirel_ir::pass::PassRun;
use spirel_spirv::{TargetEnv, described_target};
use spirel_target::{DeviceKind, MatrixShape};

/// The target, with what Vulkan promises of every device in place of what is not known.
#[derive(Clone)]
pub struct Device {
    pub is_cpu: bool,
    pub has_byte_dots: bool,
    pub workgroup_threads: u32,
    pub workgroup_bytes: i64,
    pub binding_bytes: i64,
    /// Vulkan promises only 4, which no device keeps to, so there is no such default.
    pub buffers: Option<usize>,
    /// Whether its driver ends the loops of a thread after some thousands of iterations.
    pub caps_loops: bool,
    /// The most threads in a subgroup.
    pub subgroup_threads: Option<u32>,
    pub matrix_shapes: Vec<MatrixShape>,
}

impl Device {
    pub fn of(run: &PassRun) -> Result<Self> {
        let target = TargetEnv::of(run);
        let described = described_target(run)?;
        let limits = described.as_ref().map(|it| it.limits.clone()).unwrap_or_default();
        let subgroups = described.as_ref().map(|it| it.subgroups).unwrap_or_default();
        let has_matrices = target.allows(Capability::CooperativeMatrixKHR);
        let with_matrices = described.as_ref().filter(|_| has_matrices);
        let along_x = limits.workgroup_size.map_or(128, |[x, _, _]| x);
        Ok(Self {
            is_cpu: described.as_ref().is_some_and(|it| it.kind == DeviceKind::Cpu),
            has_byte_dots: target.has_byte_dots(),
            workgroup_threads: limits.workgroup_invocations.unwrap_or(128).min(along_x).max(1),
            workgroup_bytes: limits.workgroup_memory_bytes.map_or(16 << 10, i64::from),
            binding_bytes: limits.storage_buffer_bytes.map_or(128 << 20, i64::from),
            buffers: limits.storage_buffers.map(|count| count as usize),
            caps_loops: limits.loop_iterations.is_some(),
            subgroup_threads: subgroups.max_size.or(subgroups.size),
            matrix_shapes: with_matrices.map(|it| it.matrix_shapes.clone()).unwrap_or_default(),
        })
    }
}
