//! The `memref.global`s that kernels use.
//!
//! A pass on one kernel may change the type of a buffer, but not a global beside that kernel. So
//! each global is an argument while those passes run, and is declared again after them.

use rustc_hash::FxHashMap;
use spirel_dialects::{Values, gpu, memref};
use spirel_ir::attrs::element_bytes;
use spirel_ir::grammar::StorageClass;
use spirel_ir::types::TypeList;
use spirel_ir::{
    Attr, Body, Builder, Context, Op, OpRef, Position, Result, SymbolTable, Type, Value, ensure,
};

use super::is_written;
use super::strided::Strided;
use crate::views::{flat_type, global_class};

/// The attribute of an argument that names the global which it stands for.
const GLOBAL: &str = "spirel.global";

/// Adds an argument, and its attributes, for each global that the kernel gets. `b` stands in the
/// entry block, before all of the kernel's own ops.
pub(super) fn pass_as_arguments(b: &mut Builder, arg_attrs: &mut Vec<Attr>) -> Result {
    let cx = b.cx;
    let entry = b.position.block;
    let uses = b.all_of::<memref::GetGlobal>();
    let uses: Vec<Op> = uses.map(|op| op.id).collect();
    let mut views = FxHashMap::<Attr, Value>::default();
    for &id in &uses {
        let op = memref::GetGlobal(b.op(id));
        let name = op.name();
        let result = op.result();
        if let Some(&view) = views.get(&name) {
            b.replace_uses(result, view);
            continue;
        }
        let ty = op.result_type();
        let flat = flat_type(cx, ty, global_class(cx, ty))
            .map_err(|reason| op.error(format!("cannot be compiled: {reason}")))?;
        let strided = ty.as_memref(cx).and_then(|memref| Strided::of_type(cx, memref));
        let strided =
            strided.ok_or_else(|| op.error("has a layout that is known only at run time"))?;
        ensure!(strided.offset.as_static() >= Some(0), op, "has a negative offset");

        let loc = op.loc();
        b.loc = loc;
        let buffer = b.add_argument(entry, flat, loc);
        arg_attrs.push(cx.dict([cx.named(GLOBAL, cx.symbol_ref(name))]));
        let view = strided.view(b, buffer, ty);
        views.insert(name, view);
        b.replace_uses(result, view);
    }
    // Only now, since the builder may stand before one of them.
    for id in uses {
        b.erase(id);
    }
    Ok(())
}

/// Replaces the globals of a `gpu.module` by flat ones, for those that a kernel still uses.
pub(crate) fn declare_globals(cx: &Context, module: &mut Body) -> Result {
    let members = || module.entry().into_iter().flat_map(|block| block.ops());
    if !members().any(|op| op.kind() == memref::Global::KIND) {
        return Ok(());
    }
    let kernels: Vec<Op> =
        members().filter(|op| op.kind() == gpu::Func::KIND).map(|op| op.id).collect();
    let mut declarer =
        Declarer { cx, originals: SymbolTable::of(module), is_used: FxHashMap::default() };
    for kernel in kernels {
        declarer.take_from(module, kernel)?;
    }
    for original in declarer.is_used.into_keys() {
        module.erase(original);
    }
    Ok(())
}

struct Declarer<'a> {
    cx: &'a Context,
    originals: SymbolTable,
    /// For each original that was an argument, whether its flat form is declared.
    is_used: FxHashMap<Op, bool>,
}

impl Declarer<'_> {
    /// Turns the last arguments of `kernel`, which stand for globals, into `memref.get_global`s.
    fn take_from(&mut self, module: &mut Body, kernel: Op) -> Result {
        let cx = self.cx;
        let function = gpu::Func(module.op(kernel));
        let Some(entry) = function.contents().entry().map(|entry| entry.id) else { return Ok(()) };
        let arg_attrs = function.arg_attrs().unwrap_or_default().to_vec();
        let arguments = Values::from_slice(function.arguments());
        let global_in = |attrs: &Attr| attrs.entry(cx, GLOBAL)?.as_flat_symbol(cx);
        let Some(first) = arg_attrs.iter().position(|attrs| global_in(attrs).is_some()) else {
            return Ok(());
        };

        let start = Position::start(module.nested_mut(kernel), entry);
        for (&buffer, attrs) in arguments.iter().zip(&arg_attrs).skip(first) {
            let body = module.nested_mut(kernel);
            let loc = body.value_loc(buffer);
            let name = global_in(attrs);
            let original = name.and_then(|name| self.originals.get(name));
            let (Some(name), Some(original)) = (name, original) else {
                return Err(loc.error("this argument names no global of its module"));
            };
            let is_declared = self.is_used.entry(original).or_default();
            if !body.is_used(buffer) {
                continue;
            }
            let flat = body.ty(buffer);
            let is_shared = global_class(cx, flat) == StorageClass::Workgroup;
            ensure!(
                is_shared || !is_written(body, buffer),
                loc,
                "`memref.get_global` is written to, but a global has no binding for others to see \
                 it by; pass it as an argument"
            );
            let b = &mut Builder { cx, body, position: start, loc };
            let address = memref::GetGlobal::build(b, flat, name);
            b.replace_uses(buffer, address);
            if !std::mem::replace(is_declared, true) {
                let initial_value = flat_initial_value(module.op(original), flat, is_shared)?;
                let b = &mut Builder::before(cx, module, kernel);
                b.loc = b.op(original).loc();
                let global = memref::Global::build(b, name, flat);
                b.set(global, memref::Global::PROPS.initial_value, Some(initial_value));
                b.set(global, memref::Global::PROPS.constant, !is_shared);
            }
        }

        let body = module.nested_mut(kernel);
        let inputs: TypeList = arguments[..first].iter().map(|&value| body.ty(value)).collect();
        for position in (first..arguments.len()).rev() {
            body.remove_argument(entry, position);
        }
        module.set_prop(kernel, gpu::Func::PROPS.function_type, cx.function_type(&inputs, &[]));
        module.set_prop(kernel, gpu::Func::PROPS.arg_attrs, Some(&arg_attrs[..first]));
        Ok(())
    }
}

/// The initial value of `global` for the type `flat`; the unit attribute if it has none.
fn flat_initial_value(global: OpRef, flat: Type, is_shared: bool) -> Result<Attr> {
    let cx = global.cx();
    let (Some(global), Some(flat)) = (global.cast::<memref::Global>(), flat.as_memref(cx)) else {
        return Err(global.error("is not the `memref.global` that a kernel takes it for"));
    };
    let initial_value = global.initial_value();
    if initial_value == Some(Attr::UNIT) || is_shared && initial_value.is_none() {
        return Ok(Attr::UNIT);
    }
    ensure!(!is_shared, global, "is in workgroup memory, which can have no initial value");
    let dense = (initial_value.and_then(|value| value.as_dense(cx)))
        .filter(|dense| flat.element.is_scalar(cx) && !dense.bytes().is_empty());
    let dense = dense.ok_or_else(|| {
        global.error("needs `dense` numbers as its initial value to be used by a kernel")
    })?;
    ensure!(
        global.memref_type().as_memref(cx).is_some_and(|memref| memref.layout.is_none()),
        global,
        "has both a layout and an initial value, which a kernel cannot use"
    );
    let ty = cx.tensor_type(&flat.shape, flat.element);
    let cell_bytes = element_bytes(cx, flat.element).expect("it is a number");
    let old_bytes = dense.element_bytes(0).len();
    if old_bytes == cell_bytes {
        return Ok(cx.dense_from_bytes(ty, dense.bytes()));
    }
    // The buffer holds cells of another size, in which a splat may be none.
    let count = dense.ty().element_count(cx).expect("a global has a static shape") as usize;
    let stored_bytes = old_bytes.next_power_of_two();
    let mut bytes = vec![0; (count * stored_bytes).max(flat.shape[0] as usize * cell_bytes)];
    for (at, stored) in bytes.chunks_mut(stored_bytes).take(count).enumerate() {
        stored[..old_bytes].copy_from_slice(dense.element_bytes(at));
    }
    Ok(cx.dense_from_bytes(ty, bytes))
}
