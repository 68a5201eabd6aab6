//! The kernels of a program, and how a compiled program is stored.
//!
//! Internal to spirel: its API may change in any release, but the stored form may not. It is what
//! the compiler and the runtime have in common, and it knows neither.
//!
//! A compiled program is an MLIR module with a [`Header`], host functions on buffers, weights as
//! resources, and a `gpu.binary` in the place of each `gpu.module`. `docs/programs.md` describes it.

mod catalog;
mod header;
mod isolate;
mod object;

use spirel_dialects::func;
use spirel_ir::{Attr, Module, OpRef};

pub use self::catalog::{Catalog, Code, Kernel};
pub use self::header::Header;
pub use self::object::{Compiled, stored_variants};

/// The threads along x, y and z.
pub type WorkgroupSize = [u32; 3];

/// On an argument of a host function that was a tensor, and so is no output.
const TENSOR_ATTR: &str = "spirel.tensor";

/// On a function that runs once before any other, and on each global that such a function fills.
const INITIALIZER_ATTR: &str = "spirel.initializer";

/// Whether `op` is an initializer, or a global that only one of those writes to.
pub fn is_initializing(op: OpRef) -> bool {
    op.attr(INITIALIZER_ATTR).is_some()
}

/// Marks the arguments of host functions that are tensors, before they become buffers.
pub fn mark_tensor_arguments(module: &mut Module) {
    let cx = &module.cx().clone();
    let functions = members(module.op()).filter(|op| op.kind() == func::Func::KIND);
    let functions: Vec<_> = functions.map(|op| op.id).collect();
    let body = module.contents_mut();
    for id in functions {
        let function = body.op(id);
        let types = &function.signature().expect("a function has a signature").inputs;
        if !types.iter().any(|ty| ty.is_tensor(cx)) {
            continue;
        }
        let mark = |position: usize| {
            let mark = types[position].is_tensor(cx).then_some(Attr::UNIT);
            function.argument_attrs(position).with_entry(cx, TENSOR_ATTR, mark)
        };
        let attrs: Vec<Attr> = (0..types.len()).map(mark).collect();
        body.set_prop(id, func::Func::PROPS.arg_attrs, Some(&attrs));
    }
}

/// Whether an argument of `function` is a tensor, or was one.
pub fn takes_tensor(function: OpRef, position: usize) -> bool {
    let cx = function.cx();
    let types = &function.signature().expect("a function has a signature").inputs;
    types[position].is_tensor(cx)
        || function.argument_attrs(position).entry(cx, TENSOR_ATTR).is_some()
}

/// The ops that are directly in `op`.
fn members(op: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops())
}
