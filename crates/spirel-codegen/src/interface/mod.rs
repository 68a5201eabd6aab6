//! A kernel's arguments as a device sees them: flat buffers, images and push constants.
//!
//! `plan` says where each argument goes, from types alone. `arguments` rewrites the kernel by that
//! plan, and notes on it what the plan came from, so that [`describe_arguments`] can tell a host.

mod arguments;
mod globals;
mod grid;
mod plan;
mod printing;
mod shared;
mod strided;

use spirel_dialects::gpu;
use spirel_ir::{Attr, Body, Context, Module, OpRef, Type, Value};
use spirel_words::reflect::{ArgumentKind, BindingPoint, Kernel, Place};

pub(crate) use self::arguments::{Site, lower};
pub(crate) use self::globals::declare_globals;
pub use self::grid::ANY_GRID;
pub use self::plan::{Convention, Plan, describe_element};
pub use self::shared::LAUNCHED_BYTES;

/// The attribute of a kernel that holds its first `signature` and `arg_attrs`, and the `convention`.
pub const INTERFACE: &str = "spirel.interface";
/// The attribute of a kernel that lists the positions of the arguments that it may write to.
pub const WRITTEN: &str = "spirel.written";

fn interface_attr(kernel: gpu::Func, convention: Convention) -> Attr {
    let cx = kernel.cx();
    cx.dict([
        cx.named("signature", cx.type_attr(kernel.function_type())),
        cx.named("arg_attrs", cx.array(kernel.arg_attrs().into_iter().flatten().copied())),
        cx.named("convention", cx.string(convention.name())),
    ])
}

/// How a host passes the arguments of the kernel whose attributes are `attrs`. None, unless its
/// interface is lowered and its writes are recorded.
pub fn describe_arguments(cx: &Context, attrs: Attr) -> Option<Plan> {
    let interface = attrs.entry(cx, INTERFACE)?;
    let signature = interface.entry(cx, "signature")?.as_type(cx)?.as_function(cx)?;
    let arg_attrs = interface.entry(cx, "arg_attrs")?.as_array(cx)?;
    let convention = Convention::named(interface.entry(cx, "convention")?.as_str(cx)?)?;
    let mut plan = Plan::new(cx, &signature.inputs, arg_attrs, convention).ok()?;

    // What is in push constants is no argument of the lowered kernel.
    let mut lowered: Vec<_> = (plan.arguments.iter_mut())
        .filter(|argument| !matches!(argument.place, Place::PushConstant(_)))
        .collect();
    for &position in attrs.entry(cx, WRITTEN)?.as_dense_array(cx)? {
        // Globals follow the host's arguments.
        let Some(argument) = lowered.get_mut(position as usize) else { continue };
        argument.written = true;
        if argument.kind == ArgumentKind::SampledImage {
            argument.kind = ArgumentKind::StorageImage;
        }
    }
    Some(plan)
}

/// Adds to `kernel`, which has its arguments, what else a host must know of its interface.
pub fn describe_extras(cx: &Context, attrs: Attr, kernel: &mut Kernel) {
    let number = |attr: Option<Attr>| u32::try_from(attr?.as_int(cx)?).ok();
    let noted = |name| attrs.entry(cx, INTERFACE)?.entry(cx, name);
    kernel.max_dynamic_shared_bytes = number(attrs.entry(cx, shared::RESERVED_BYTES));
    kernel.printing = noted("printing").and_then(|attr| printing::describe(cx, attr));
    kernel.push_constant_binding =
        number(noted("push_constant_binding")).map(|binding| BindingPoint { set: 0, binding });
    kernel.grid_part = number(noted("grid_part"));
    if let Some(start) = kernel.grid_part {
        kernel.push_constant_bytes = start.saturating_add(grid::BYTES);
    }
}

/// Sets [`WRITTEN`] on a `gpu.func` whose views are folded.
pub(crate) fn record_writes(kernel: &mut Module) {
    let function = gpu::Func(kernel.op());
    let body = function.contents().body;
    let written: Vec<i64> = (0..)
        .zip(function.contents().arguments())
        .filter(|&(_, &argument)| is_written(body, argument))
        .map(|(position, _)| position)
        .collect();
    let written = kernel.cx().dense_array(Type::I32, &written);
    kernel.body.set_attr(function.id, WRITTEN, Some(written));
}

/// Whether an op may write to `buffer`, of which there is no view.
fn is_written(body: &Body, buffer: Value) -> bool {
    // Any user but an access may hand the buffer to an op that writes.
    let only_reads = |op: OpRef| op.as_access().is_some() && !op.may_write();
    body.ty(buffer).is_memref(body.cx()) && !body.users(buffer).all(only_reads)
}
