//! The globals of `ml_program`, as constants or as `memref.global`s.

use rustc_hash::FxHashMap;
use spirel_dialects::ml_program::{Global, GlobalLoad, GlobalLoadConst, GlobalStore};
use spirel_dialects::{arith, memref, tensor};
use spirel_ir::{
    Attr, Body, Builder, Context, DYNAMIC, Op, OpRef, Result, Trait, Type, Value, ensure,
};

use super::buffers::{read_tensor, write_tensor};

/// What a global that is used becomes.
#[derive(Clone, Copy)]
enum Storage {
    Constant(Attr),
    /// A `memref.global` of the same name and of this type.
    Buffer(Type),
}

/// A load or a store, in the function `function` of the module.
struct Access {
    function: Op,
    op: Op,
    name: Attr,
}

/// Removes the globals directly in `module`, with their loads and stores.
pub fn lower(cx: &Context, module: &mut Body) -> Result {
    let members = module.entry().into_iter().flat_map(|block| block.ops());
    let globals: Vec<_> = members.filter(|op| op.kind() == Global::KIND).map(|op| op.id).collect();
    if globals.is_empty() {
        return Ok(());
    }
    let mut is_stored = FxHashMap::default();
    let accesses = find_accesses(module, &mut is_stored)?;

    let mut storages = FxHashMap::default();
    for global in globals {
        let name = Global(module.op(global)).sym_name();
        if let Some(&is_stored) = is_stored.get(&name) {
            storages.insert(
                name,
                declare(&mut Builder::before(cx, module, global), global, is_stored)?,
            );
        }
        module.erase(global);
    }
    for Access { function, op, name } in accesses {
        let b = &mut Builder::before(cx, module.nested_mut(function), op);
        let results = rewrite_access(b, op, name, storages[&name]);
        b.replace_op(op, results.as_slice());
    }
    Ok(())
}

/// Also notes for each global that is used whether it is stored to.
fn find_accesses(module: &Body, is_stored: &mut FxHashMap<Attr, bool>) -> Result<Vec<Access>> {
    let mut accesses = Vec::new();
    // A module in this one has globals of its own.
    for function in module.attached_ops().filter(|op| !op.has(Trait::HoldsSymbols)) {
        let bodies = function.nested().into_iter();
        for op in bodies.flat_map(|body| body.ops_of(|def| def.dialect() == "ml_program")) {
            let path = match op.kind() {
                GlobalLoad::KIND => GlobalLoad(op).global(),
                GlobalLoadConst::KIND => GlobalLoadConst(op).global(),
                GlobalStore::KIND => GlobalStore(op).global(),
                _ => continue,
            };
            let &[name] = path else {
                return Err(op.error("can be run only on a global of its own module"));
            };
            *is_stored.entry(name).or_insert(false) |= op.kind() == GlobalStore::KIND;
            accesses.push(Access { function: function.id, op: op.id, name });
        }
    }
    Ok(accesses)
}

fn declare(b: &mut Builder, op: Op, is_stored: bool) -> Result<Storage> {
    let cx = b.cx;
    let global = Global(b.op(op));
    let name = global.sym_name();
    let ty = global.global_type();
    let value = global.value();
    if let Some(value) = value {
        check_value(global.0, value, ty)?;
        if !is_stored {
            return Ok(Storage::Constant(value));
        }
    }

    let (shape, element) =
        if ty.is_tensor(cx) { (ty.shape(cx), ty.scalar(cx)) } else { (Some(&[][..]), ty) };
    let shape = shape.filter(|shape| !shape.contains(&DYNAMIC));
    let shape = shape
        .ok_or_else(|| global.error("is no constant, so it needs a static shape to be run"))?;
    ensure!(element.is_scalar(cx), global, "is no constant, so it must hold numbers to be run");
    let contents = match value {
        None => Attr::UNIT,
        Some(value) if ty.is_tensor(cx) => value,
        Some(scalar) => cx.splat(cx.tensor_type(&[], ty), scalar),
    };
    let buffer_type = cx.memref_type(shape, element, None, None);
    let buffer = memref::Global::build(b, name, buffer_type);
    b.set(buffer, memref::Global::PROPS.sym_visibility, Some(cx.string("private")));
    b.set(buffer, memref::Global::PROPS.initial_value, Some(contents));
    Ok(Storage::Buffer(buffer_type))
}

/// The value must have the global's type, though that may leave sizes open.
fn check_value(global: OpRef, value: Attr, ty: Type) -> Result {
    let cx = global.cx();
    let fits_tensor = |found: Type| {
        let allows = |(&wanted, &size): (&i64, &i64)| wanted == DYNAMIC || wanted == size;
        let shapes_fit = ty.shape(cx).zip(found.shape(cx)).is_none_or(|(wanted, found)| {
            wanted.len() == found.len() && wanted.iter().zip(found).all(allows)
        });
        ty.is_tensor(cx) && found.is_tensor(cx) && ty.scalar(cx) == found.scalar(cx) && shapes_fit
    };
    let fits = value.ty(cx).is_some_and(|found| found == ty || fits_tensor(found));
    ensure!(fits, global, "needs a constant of {} as its value to be run", cx.show(ty));
    Ok(())
}

/// Returns what a load gives.
fn rewrite_access(b: &mut Builder, op: Op, name: Attr, storage: Storage) -> Option<Value> {
    let cx = b.cx;
    let stored = b.op(op).cast::<GlobalStore>().map(GlobalStore::value);
    let ty = stored.map_or_else(|| b.op(op).result_type(), |value| b.ty(value));
    let loaded = match storage {
        Storage::Constant(value) => arith::constant(b, value),
        Storage::Buffer(buffer_type) => {
            let buffer = memref::GetGlobal::build(b, buffer_type, name);
            match stored {
                None if ty.is_tensor(cx) => read_tensor(b, buffer),
                None => memref::Load::build(b, ty, buffer, &[]),
                Some(value) if ty.is_tensor(cx) => {
                    write_tensor(b, value, buffer);
                    return None;
                }
                Some(value) => {
                    memref::Store::build(b, value, buffer, &[]);
                    return None;
                }
            }
        }
    };
    Some(if b.ty(loaded) == ty { loaded } else { tensor::Cast::build(b, ty, loaded) })
}
