//! The ops of `memref` that make, free and reach buffers.

use spirel_dialects::{Mixed, gpu, memref};
use spirel_ir::grammar::StorageClass;
use spirel_ir::types::Strides;
use spirel_ir::{OpRef, Result, Value, ensure};

use super::access::{self, Address};
use crate::code::Slot;
use crate::env::Env;
use crate::memory::Reach;
use crate::translate::{Translator, unsupported};
use crate::{BufferId, Descriptor, Element, InitialValue, Side, View};

/// How long a buffer lasts.
#[derive(Clone, Copy)]
pub(super) enum Lifetime {
    UntilFreed,
    Scope,
    /// As long as the workgroup, whose threads all get the one buffer of this declaration.
    Workgroup(usize),
}

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.kind() {
        memref::Load::KIND => {
            let address = Address::new(t, op.operand(0), t.all(&op.operands()[1..]))?;
            access::load(t, address, t.slots(op.result(0)));
        }
        memref::Store::KIND => {
            let address = Address::new(t, op.operand(1), t.all(&op.operands()[2..]))?;
            access::store(t, address, t.slots(op.operand(0)));
        }
        memref::AtomicRMW::KIND => access::atomic(t, memref::AtomicRMW(op))?,
        memref::GenericAtomicRMW::KIND => access::generic_atomic(t, memref::GenericAtomicRMW(op))?,
        memref::CopyOp::KIND => access::copy(t, op.operand(1), op.operand(0))?,
        memref::Alloc::KIND | memref::Alloca::KIND => {
            let lifetime = match (t.side, op.kind()) {
                (Side::Kernel, _) if is_shared(t, op.result(0)) => {
                    Lifetime::Workgroup(t.program.site(op, 0))
                }
                (Side::Host, memref::Alloc::KIND) => Lifetime::UntilFreed,
                _ => Lifetime::Scope,
            };
            allocate(t, op, op.result(0), op.operand_group(0), lifetime)?;
        }
        memref::AllocaScope::KIND => t.inline_into(op.region(0), t.results(op))?,
        memref::Dealloc::KIND if t.side == Side::Host => free(t, op.operand(0)),
        memref::Dealloc::KIND | memref::Prefetch::KIND => {}
        memref::Realloc::KIND => reallocate(t, op)?,
        memref::GetGlobal::KIND => get_global(t, op)?,
        _ => super::views::translate(t, op)?,
    }
    Ok(())
}

fn is_shared(t: &Translator, memref: Value) -> bool {
    // 3 is the number that MLIR gives workgroup memory.
    memref::space_of(t.cx, t.ty(memref)).is_some_and(|space| {
        space.as_enum(t.cx) == Some(gpu::AddressSpace::Workgroup)
            || space.as_enum(t.cx) == Some(StorageClass::Workgroup)
            || space.as_int(t.cx) == Some(3)
    })
}

pub(super) fn layout(t: &Translator, op: OpRef, memref: Value) -> Result<Strides> {
    let strides = t.ty(memref).as_memref(t.cx).and_then(|ty| ty.strides(t.cx));
    strides.ok_or_else(|| op.error("needs a layout with strides to be run by the interpreter"))
}

pub(super) fn allocate(
    t: &mut Translator,
    op: OpRef,
    result: Value,
    dynamic_sizes: &[Value],
    lifetime: Lifetime,
) -> Result {
    let sizes = t.mixed(&Mixed::list(t.shape(result), dynamic_sizes));
    allocate_sized(t, op, result, sizes, lifetime)
}

pub(super) fn allocate_sized(
    t: &mut Translator,
    op: OpRef,
    result: Value,
    sizes: Vec<Slot>,
    lifetime: Lifetime,
) -> Result {
    let layout = layout(t, op, result)?;
    let element = t.element(result)?;
    let result = t.slots(result);
    let is_scratch = op.attr(memref::SCRATCH_ATTR).is_some();
    t.act(move |env| {
        let sizes: Vec<_> = sizes.iter().map(|&slot| env.slots[slot]).collect();
        if sizes.iter().any(|&size| size < 0) {
            return Err(env.fault(format!("cannot allocate the shape {sizes:?}")));
        }
        let mut descriptor = Descriptor::with_layout(&sizes, &layout);
        descriptor.buffer = buffer(env, element, View(&descriptor.slots()).end(), lifetime)?;
        env.memory.get(descriptor.buffer).expect("it was just allocated").is_scratch = is_scratch;
        env.slots[result.clone()].copy_from_slice(&descriptor.slots());
        Ok(())
    });
    Ok(())
}

fn buffer(env: &mut Env, element: Element, count: i64, lifetime: Lifetime) -> Result<BufferId> {
    if let Lifetime::Workgroup(site) = lifetime
        && let Some(&id) = env.workgroup.buffers.get(&site)
    {
        return Ok(id);
    }
    let reach = match lifetime {
        Lifetime::Workgroup(_) => Reach::Workgroup,
        Lifetime::Scope if env.thread.is_some() => Reach::Private,
        Lifetime::Scope | Lifetime::UntilFreed => Reach::Global,
    };
    let id = env.allocate(element, count, reach)?;
    match lifetime {
        Lifetime::UntilFreed => {}
        Lifetime::Scope => env.stack.push(id),
        Lifetime::Workgroup(site) => _ = env.workgroup.buffers.insert(site, id),
    }
    Ok(id)
}

pub(super) fn free(t: &mut Translator, memref: Value) {
    let memref = t.slot(memref);
    t.act(move |env| {
        env.memory.free(env.view(memref).buffer()).map_err(|message| env.fault(message))
    });
}

fn reallocate(t: &mut Translator, op: OpRef) -> Result {
    allocate(t, op, op.result(0), &op.operands()[1..], Lifetime::UntilFreed)?;
    let element = t.element(op.operand(0))?;
    let old = t.slot(op.operand(0));
    let new = t.slot(op.result(0));
    t.act(move |env| {
        let old = View(&env.slots[old..]);
        let new = View(&env.slots[new..]);
        let kept =
            env.memory.gather(old, element).and_then(|kept| env.memory.scatter(new, element, kept));
        kept.map_err(|message| env.fault(message))
    });
    free(t, op.operand(0));
    Ok(())
}

fn get_global<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let found = t.program.lookup(t.function, &[memref::GetGlobal(op).name()]);
    let global = found.and_then(OpRef::cast::<memref::Global>).ok_or_else(|| unsupported(op))?;
    let result = op.result(0);
    if t.side == Side::Kernel && is_shared(t, result) {
        let site = t.program.site(global.0, 0);
        return allocate(t, op, result, &[], Lifetime::Workgroup(site));
    }
    let mut descriptor = Descriptor::with_layout(t.shape(result), &layout(t, op, result)?);
    ensure!(global.initial_value().is_some(), op, "names a global that is defined elsewhere");
    descriptor.buffer = global_buffer(t, global.0, || InitialValue::of(global))?;
    t.set(t.slot(result), descriptor.slots().to_vec());
    Ok(())
}

/// The buffer of a global. The machine makes it on first use, unless its owner has defined one.
pub(super) fn global_buffer(
    t: &mut Translator,
    global: OpRef,
    initial_value: impl FnOnce() -> Result<InitialValue>,
) -> Result<BufferId> {
    if let Some(buffer) = t.program.global(global) {
        return Ok(buffer);
    }
    let value = initial_value()?;
    let buffer = t.memory.insert(value.element, value.into_contents(global), true);
    t.program.define_global(global, buffer);
    Ok(buffer)
}
