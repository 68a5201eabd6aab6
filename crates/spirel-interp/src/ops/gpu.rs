//! The `gpu` dialect: a thread's ids and memory, and the host's side of a launch.

use spirel_dialects::gpu;
use spirel_ir::{OpKind, OpRef, Result};

use super::access;
use super::storage::{self, Lifetime};
use crate::code::{Step, Workgroup};
use crate::text::printf;
use crate::translate::{Translator, unsupported};
use crate::{Number, Side};

/// Allocates the memory that a kernel's signature declares.
pub(crate) fn prologue<'a>(t: &mut Translator<'a, '_>, function: OpRef<'a>) -> Result {
    let Some(kernel) = function.cast::<gpu::Func>() else { return Ok(()) };
    for (which, &memref) in kernel.workgroup_attributions().iter().enumerate() {
        let site = t.program.site(function, which);
        storage::allocate(t, function, memref, &[], Lifetime::Workgroup(site))?;
    }
    kernel
        .private_attributions()
        .iter()
        .try_for_each(|&memref| storage::allocate(t, function, memref, &[], Lifetime::Scope))
}

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match (op.kind(), t.side) {
        (gpu::Printf::KIND, _) => print(t, gpu::Printf(op))?,
        (
            gpu::Wait::KIND
            | gpu::HostRegister::KIND
            | gpu::HostUnregister::KIND
            | gpu::SetDefaultDevice::KIND,
            _,
        ) => {}
        (gpu::Alloc::KIND, _) => storage::allocate(
            t,
            op,
            op.result(0),
            gpu::Alloc(op).dynamic_sizes(),
            Lifetime::UntilFreed,
        )?,
        (gpu::Dealloc::KIND, _) => storage::free(t, gpu::Dealloc(op).memref()),
        (gpu::Memcpy::KIND, _) => access::copy(t, gpu::Memcpy(op).dst(), gpu::Memcpy(op).src())?,
        (gpu::Memset::KIND, _) => access::fill(t, gpu::Memset(op).dst(), gpu::Memset(op).value())?,
        (gpu::LaunchFunc::KIND, _) => launch(t, gpu::LaunchFunc(op))?,
        (_, Side::Host) => return Err(op.error("can only run in a kernel")),
        (gpu::DynamicSharedMemory::KIND, _) => {
            // All uses in a kernel are the same memory.
            let size = t.fresh(1).start;
            let site = t.program.site(t.function, usize::MAX);
            t.act(move |env| {
                env.slots[size] = env.workgroup.dynamic_bytes;
                Ok(())
            });
            storage::allocate_sized(t, op, op.result(0), vec![size], Lifetime::Workgroup(site))?;
        }
        (kind, _) => {
            let Some(id) = id(kind) else { return super::collective::translate(t, op) };
            let dimension =
                op.props().iter().flatten().find_map(|prop| prop.as_enum::<gpu::Dimension>(t.cx));
            let dim = dimension.map_or(0, |dimension| dimension as usize);
            let result = t.slot(op.result(0));
            t.act(move |env| {
                env.slots[result] =
                    id(env.workgroup, env.thread.unwrap_or(0), dim).cast_signed().into();
                Ok(())
            });
        }
    }
    Ok(())
}

/// An id or a size, as a function of the workgroup, the thread's number in it and the dimension.
fn id(kind: OpKind) -> Option<fn(&Workgroup, u32, usize) -> u32> {
    Some(match kind {
        gpu::ThreadId::KIND => |group, thread, dim| group.thread_id(thread)[dim],
        gpu::BlockId::KIND => |group, _, dim| group.id[dim],
        gpu::GlobalId::KIND => |group, thread, dim| {
            group.id[dim].wrapping_mul(group.size[dim]).wrapping_add(group.thread_id(thread)[dim])
        },
        gpu::BlockDim::KIND => |group, _, dim| group.size[dim],
        gpu::GridDim::KIND => |group, _, dim| group.grid[dim],
        gpu::LaneId::KIND => |group, thread, _| thread % group.subgroup_size,
        gpu::SubgroupId::KIND => |group, thread, _| thread / group.subgroup_size,
        gpu::SubgroupSize::KIND => |group, _, _| group.subgroup_size,
        gpu::NumSubgroups::KIND => {
            |group, _, _| group.size.iter().product::<u32>().div_ceil(group.subgroup_size)
        }
        _ => return None,
    })
}

fn launch<'a>(t: &mut Translator<'a, '_>, this: gpu::LaunchFunc<'a>) -> Result {
    let op = this.0;
    let takes_operands = |kernel: &OpRef| {
        kernel
            .signature()
            .is_some_and(|ty| ty.inputs.iter().copied().eq(op.types_of(this.kernel_operands())))
    };
    let kernel = t.program.lookup(t.function, this.kernel()).filter(takes_operands);
    t.push(Step::Launch {
        kernel: kernel
            .ok_or_else(|| op.error("names no kernel in the source that takes these arguments"))?,
        groups: this.grid_size().map(|size| t.slot(size)),
        workgroup_size: this.block_size().map(|size| t.slot(size)),
        shared_bytes: this.dynamic_shared_memory_size().map(|size| t.slot(size)),
        arguments: this.kernel_operands().iter().map(|&argument| t.slots(argument)).collect(),
    });
    Ok(())
}

fn print<'a>(t: &mut Translator<'a, '_>, this: gpu::Printf<'a>) -> Result {
    let format =
        String::from_utf8_lossy(this.format().as_bytes(t.cx).ok_or_else(|| unsupported(this.0))?);
    let arguments = this.args().iter().map(|&value| Ok((t.number(value)?, t.slot(value))));
    let arguments: Vec<(Number, _)> = arguments.collect::<Result<_>>()?;
    t.act(move |env| {
        env.print(printf(
            &format,
            arguments.iter().map(|&(number, slot)| (number, env.slots[slot])),
        ))
    });
    Ok(())
}
