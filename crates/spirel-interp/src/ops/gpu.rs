//! The `gpu` dialect: a thread's ids and memory, and the host's side of a launch.

use rustc_hash::FxHashSet;
use spirel_dialects::{gpu, scf};
use spirel_ir::{OpKind, OpRef, Result, Value};

use super::access;
use super::storage::{self, Lifetime};
use crate::code::{Step, Workgroup};
use crate::text::printf;
use crate::translate::{Translator, unsupported};
use crate::{Number, OpKey, Side};

/// Gives a kernel the memory that it declares, and a `gpu.launch` its ids and sizes.
pub(crate) fn prologue<'a>(t: &mut Translator<'a, '_>, function: OpRef<'a>) -> Result {
    let (shared, private) = if let Some(kernel) = function.cast::<gpu::Func>() {
        (kernel.workgroup_attributions(), kernel.private_attributions())
    } else if let Some(launch) = function.cast::<gpu::Launch>() {
        let kinds =
            [gpu::BlockId::KIND, gpu::ThreadId::KIND, gpu::GridDim::KIND, gpu::BlockDim::KIND];
        for (triple, kind) in launch.ids_and_sizes().chunks(3).zip(kinds) {
            for (dim, &argument) in triple.iter().enumerate() {
                read_id(t, id(kind).expect("it is an id"), dim, argument);
            }
        }
        (launch.workgroup_attributions(), launch.private_attributions())
    } else {
        return Ok(());
    };
    for (which, &memref) in shared.iter().enumerate() {
        let site = t.program.site(function, which);
        storage::allocate(t, function, memref, &[], Lifetime::Workgroup(site))?;
    }
    private
        .iter()
        .try_for_each(|&memref| storage::allocate(t, function, memref, &[], Lifetime::Scope))
}

/// The values from outside that the region of `launch` uses. They are the kernel's arguments.
pub(crate) fn captured_values(launch: gpu::Launch) -> Vec<Value> {
    let region = launch.contents();
    let mut seen: FxHashSet<_> =
        region.blocks().flat_map(|block| block.arguments()).copied().collect();
    let mut used = Vec::new();
    region.walk(&mut |op| {
        used.extend_from_slice(op.operands());
        seen.extend(op.results());
        let regions = op.regions().filter(|_| op.nested().is_none());
        seen.extend(regions.flat_map(|region| region.blocks()).flat_map(|block| block.arguments()));
    });
    used.retain(|&value| seen.insert(value));
    used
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
        (gpu::Launch::KIND, _) => launch_region(t, gpu::Launch(op))?,
        // Loops that are mapped to threads run one after the other, as a barrier between them asks.
        (gpu::Barrier::KIND, Side::Host)
            if op
                .ancestors()
                .any(|outer| matches!(outer.kind(), scf::Forall::KIND | scf::Parallel::KIND)) => {}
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
            read_id(t, id, dim, op.result(0));
        }
    }
    Ok(())
}

/// An id or a size, as a function of the workgroup, the thread's number in it and the dimension.
type Id = fn(&Workgroup, u32, usize) -> u32;

fn read_id(t: &mut Translator, id: Id, dim: usize, result: Value) {
    let result = t.slot(result);
    t.act(move |env| {
        env.slots[result] = id(env.workgroup, env.thread.unwrap_or(0), dim).cast_signed().into();
        Ok(())
    });
}

fn id(kind: OpKind) -> Option<Id> {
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
    let holder = t.program.lookup(t.function, &this.kernel()[..1]);
    let kernel = match holder.map(OpRef::kind) {
        Some(gpu::Binary::KIND) => Some(op),
        _ => t.program.lookup(t.function, this.kernel()).filter(takes_operands),
    };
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

fn launch_region<'a>(t: &mut Translator<'a, '_>, this: gpu::Launch<'a>) -> Result {
    if this.cluster_size().is_some() {
        return Err(this.error("has clusters, which the interpreter cannot run"));
    }
    t.program.hosts.insert(OpKey::of(this.0), t.function);
    t.push(Step::Launch {
        kernel: this.0,
        groups: this.grid_size().map(|size| t.slot(size)),
        workgroup_size: this.block_size().map(|size| t.slot(size)),
        shared_bytes: this.dynamic_shared_memory_size().map(|size| t.slot(size)),
        arguments: captured_values(this).into_iter().map(|value| t.slots(value)).collect(),
    });
    Ok(())
}

fn print<'a>(t: &mut Translator<'a, '_>, this: gpu::Printf<'a>) -> Result {
    let format =
        String::from_utf8_lossy(this.format().as_bytes(t.cx).ok_or_else(|| unsupported(this.0))?);
    let arguments = this.args().iter().map(|&value| Ok((t.number(value)?, t.slot(value))));
    let arguments: Vec<(Number, _)> = arguments.collect::<Result<_>>()?;
    t.act(move |env| {
        for &(number, slot) in &arguments {
            env.keep_printed(number, |slots| vec![slots[slot]]);
        }
        env.print(printf(
            &format,
            arguments.iter().map(|&(number, slot)| (number, env.slots[slot])),
        ))
    });
    Ok(())
}
