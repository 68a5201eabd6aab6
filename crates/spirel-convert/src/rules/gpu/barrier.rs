//! Barriers across a workgroup.

use spirel_ir::grammar::{MemorySemantics, Scope};

use crate::prelude::*;
use crate::types::storage_class;

/// `gpu.barrier`, which orders every access of the workgroup's threads.
pub(super) fn for_all_memory(lw: &mut Lowering) {
    let is_image = |memref| {
        let class = lw.old.ty(memref).as_memref(lw.cx).map(|memref| storage_class(lw.cx, memref));
        matches!(class, Some(Ok(StorageClass::Image)))
    };
    // `UniformMemory` is SPIR-V's name for all buffers on Vulkan.
    let other_memory = if lw.is_opencl() {
        MemorySemantics::CrossWorkgroupMemory
    } else if lw.usage.written().any(is_image) {
        MemorySemantics::UniformMemory | MemorySemantics::ImageMemory
    } else {
        MemorySemantics::UniformMemory
    };
    barrier(lw, MemorySemantics::WorkgroupMemory | other_memory);
}

pub(super) fn for_workgroup_memory(lw: &mut Lowering) {
    barrier(lw, MemorySemantics::WorkgroupMemory);
}

fn barrier(lw: &mut Lowering, memory: MemorySemantics) {
    let semantics = MemorySemantics::AcquireRelease | memory;
    spirv::ControlBarrier::build(lw, Scope::Workgroup, Scope::Workgroup, semantics);
}
