//! The rewrites that a kernel gets once it is SPIR-V.

use spirel_ir::{Attr, Body, Context, NamedAttr, Op};

use crate::conversion::Conversion;
use crate::driver::Converted;

pub fn finish(cx: &Context, conversion: &Conversion, kernel: &mut Converted) {
    let body = kernel.state.nested.as_deref_mut().expect("a function has a body");
    // OpenCL has an execution mode in place of the decoration.
    if !conversion.is_opencl {
        forbid_contraction(cx, body, &kernel.strict_ops);
    }
    remove_dead_ops(body);
    kernel.requests.retain(|request| body.op(request.user).is_attached());
    kernel.state.attrs = without_foreign_attrs(cx, kernel.state.attrs);
}

/// Vulkan lets a driver fuse and reorder any float op that is not `NoContraction`.
fn forbid_contraction(cx: &Context, body: &mut Body, ops: &[Op]) {
    if ops.is_empty() {
        return;
    }
    let decoration = cx.dict([cx.named("no_contraction", Attr::UNIT)]);
    for &op in ops {
        body.set_attrs(op, decoration);
    }
}

/// An op is made after those that it uses, so one sweep backwards finds whole chains.
fn remove_dead_ops(body: &mut Body) {
    for op in (0..body.op_bound() as u32).rev().map(Op::from_u32) {
        if body.op(op).is_dead() && body.op(op).is_attached() {
            body.erase(op);
        }
    }
}

/// A binary has no place for the attributes of other dialects.
fn without_foreign_attrs(cx: &Context, attrs: Attr) -> Attr {
    let is_spirv =
        |attr: &NamedAttr| attr.name.as_str(cx).is_some_and(|name| name.starts_with("spirv."));
    let entries = attrs.as_dict(cx).expect("attributes are a dictionary");
    if entries.iter().all(is_spirv) {
        return attrs;
    }
    cx.dict(entries.iter().copied().filter(is_spirv))
}
