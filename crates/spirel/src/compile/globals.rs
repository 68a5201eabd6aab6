//! The `memref.global`s that kernels use, as flat buffers beside them.

use rustc_hash::FxHashMap;
use spirel_codegen::global_class;
use spirel_dialects::memref;
use spirel_ir::grammar::StorageClass;
use spirel_ir::{Attr, Body, Builder, Op, OpRef, Result, SymbolTable, Type, ensure};

use super::interface::is_written;
use super::kernels::Names;

/// The globals of one source module, and the names that those in use have in the output.
pub(super) struct Globals<'a> {
    source: &'a Body,
    table: SymbolTable,
    renamed: FxHashMap<Attr, Attr>,
}

impl<'a> Globals<'a> {
    pub fn of(source: &'a Body) -> Self {
        Self { source, table: SymbolTable::of(source), renamed: FxHashMap::default() }
    }

    /// Adds the globals that a prepared kernel uses where `b` stands, and points the kernel at them.
    pub fn import(&mut self, b: &mut Builder, names: &mut Names, kernel: &mut Body) -> Result {
        let ops = kernel.entry().into_iter().flat_map(|entry| entry.ops());
        let uses: Vec<Op> =
            ops.filter(|op| op.kind() == memref::GetGlobal::KIND).map(|op| op.id).collect();
        for id in uses {
            let op = memref::GetGlobal(kernel.op(id));
            let cx = b.cx;
            let is_shared = global_class(cx, op.result_type()) == StorageClass::Workgroup;
            let is_safe = is_shared || !is_written(kernel, op.result());
            ensure!(
                is_safe,
                op,
                "is written to, but a global has no binding for others to see it by; pass it as an argument"
            );
            let name = match self.renamed.get(&op.name()) {
                Some(&name) => name,
                None => {
                    let global = self
                        .table
                        .lookup(self.source, op.name())
                        .ok_or_else(|| op.error("names no global of its module"))?;
                    let name = names.claim(cx, op.name());
                    define(b, global, name, op.result_type(), is_shared)?;
                    *self.renamed.entry(op.name()).or_insert(name)
                }
            };
            kernel.set_prop(id, memref::GetGlobal::PROPS.name, name);
        }
        Ok(())
    }
}

fn define(b: &mut Builder, global: OpRef, name: Attr, flat: Type, is_shared: bool) -> Result {
    let cx = b.cx;
    let global = memref::Global(global);
    let shape = flat.shape(cx).unwrap_or_default();
    let element = flat.element(cx).unwrap_or(flat);
    let initial = match global.initial_value().map(|value| (value, value.as_dense(cx))) {
        Some((Attr::UNIT, _)) => Attr::UNIT,
        None if is_shared => Attr::UNIT,
        _ if is_shared => {
            return Err(global.error("is in workgroup memory, which can have no initial value"));
        }
        Some((_, Some(dense))) if element.is_scalar(cx) && !dense.bytes().is_empty() => {
            let is_packed =
                global.memref_type().as_memref(cx).is_some_and(|memref| memref.layout.is_none());
            ensure!(
                is_packed,
                global,
                "has both a layout and an initial value, which a kernel cannot use"
            );
            cx.dense_from_bytes(cx.tensor_type(shape, element), dense.bytes())
        }
        _ => {
            return Err(
                global.error("needs `dense` numbers as its initial value to be used by a kernel")
            );
        }
    };
    b.loc = global.loc();
    let new = memref::Global::build(b, name, flat);
    b.set(new, memref::Global::PROPS.initial_value, Some(initial));
    b.set(new, memref::Global::PROPS.constant, !is_shared);
    Ok(())
}
