//! Refuses, at its line, a kernel that the target could not launch.

use spirel_codegen::storage_class;
use spirel_dialects::{gpu, memref};
use spirel_ir::grammar::{Capability, StorageClass};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::{Context, Result, Type, ensure};
use spirel_spirv::{ENTRY_POINT_ABI, EntryPointAbi, TargetEnv};
use spirel_target::Limits;

use crate::workgroup::settled_size;

pub(crate) static CHECK_LIMITS: Pass = Pass {
    anchor: Some("gpu.func"),
    ..Pass::new(
        "spirel-check-limits",
        "Checks the workgroup size, workgroup memory, buffers and push constants of a flattened kernel against the limits in `spirel.target`, and refuses `f64` where the target lacks it.",
        check_limits,
    )
};

fn check_limits(run: &mut PassRun) -> Result {
    if !TargetEnv::of(run).allows(Capability::Float64) {
        refuse_doubles(gpu::Func(run.op()))?;
    }
    let Some(target) = spirel_spirv::described_target(run)? else { return Ok(()) };
    let limits = &target.limits;
    let kernel = gpu::Func(run.op());
    if *limits == Limits::default() || !kernel.is_kernel() {
        return Ok(());
    }
    let check = |needed: u64, limit: Option<u32>, what: &str| -> Result {
        let Some(limit) = limit else { return Ok(()) };
        ensure!(
            needed <= u64::from(limit),
            kernel,
            "needs {needed} {what}, but {} has only {limit}",
            target.name
        );
        Ok(())
    };

    let abi = kernel.attr(ENTRY_POINT_ABI).and_then(|abi| EntryPointAbi::get(run.cx, abi));
    if let Some(size) = abi.and_then(settled_size) {
        let along = ["threads along x", "threads along y", "threads along z"];
        for (axis, what) in along.into_iter().enumerate() {
            check(size[axis].into(), limits.workgroup_size.map(|limit| limit[axis]), what)?;
        }
        let threads = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        check(threads, limits.workgroup_invocations, "threads in a workgroup")?;
    }

    let usage = MemoryUsage::of(kernel);
    check(usage.workgroup_bytes, limits.workgroup_memory_bytes, "bytes of workgroup memory")?;
    check(usage.push_constant_bytes, limits.push_constant_bytes, "bytes of push constants")?;
    check(usage.storage_buffers, limits.storage_buffers, "storage buffers")
}

/// `f64` is the one type that has no emulation.
fn refuse_doubles(kernel: gpu::Func) -> Result {
    let cx = kernel.cx();
    let body = kernel.contents().body;
    let is_double = |ty: Type| ty.as_memref(cx).map_or(ty, |it| it.element).scalar(cx) == Type::F64;
    if !body.has_type(is_double) {
        return Ok(());
    }
    let is_live = |value| body.is_used(value) || kernel.contents().arguments().contains(&value);
    let mut doubles = body.values().filter(|&value| is_double(body.ty(value)) && is_live(value));
    let Some(first) = doubles.next().filter(|_| kernel.is_kernel()) else { return Ok(()) };
    Err(body.value_loc(first).error(
        "f64 needs the capability Float64, which the target lacks; --f64-as-f32 computes in f32 instead",
    ))
}

/// The least that a kernel takes. A driver may pad, so the runtime checks the binary again.
#[derive(Default)]
struct MemoryUsage {
    workgroup_bytes: u64,
    push_constant_bytes: u64,
    storage_buffers: u64,
}

impl MemoryUsage {
    fn of(kernel: gpu::Func) -> Self {
        let cx = kernel.cx();
        let body = kernel.contents().body;
        let allocations = body
            .ops_of(|def| matches!(def.kind, memref::Alloc::KIND | memref::Alloca::KIND))
            .map(|op| op.result(0));
        let buffers = kernel.contents().arguments().iter().copied().chain(allocations);

        let mut usage = Self::default();
        // What no op uses is in no entry point's interface, and so costs nothing.
        for buffer in buffers.filter(|&buffer| body.is_used(buffer)) {
            let Some(memref) = body.ty(buffer).as_memref(cx) else { continue };
            let bytes = || {
                let elements = memref.shape.iter().map(|&size| size.max(0) as u64);
                elements.fold(element_bits(cx, memref.element), u64::saturating_mul) / 8
            };
            match storage_class(cx, memref.space) {
                Some(StorageClass::Workgroup) => {
                    usage.workgroup_bytes = usage.workgroup_bytes.saturating_add(bytes());
                }
                Some(StorageClass::PushConstant) => usage.push_constant_bytes += bytes(),
                Some(StorageClass::StorageBuffer) => usage.storage_buffers += 1,
                _ => {}
            }
        }
        usage
    }
}

fn element_bits(cx: &Context, element: Type) -> u64 {
    let lanes: i64 = element.shape(cx).map_or(1, |shape| shape.iter().product());
    // Only `index` has no width of its own, and in a kernel it has 32 bits.
    let bits = element.scalar(cx).bit_width(cx).unwrap_or(32);
    lanes as u64 * u64::from(bits)
}
