//! Work on constants alone is done once, on the device, before the first call.
//!
//! A loop that reads only constants moves into an initializer, and the buffers that it fills become
//! globals. Each has a function of its own, so that the runtime can free what the later ones do not need.

mod pack;

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::{Values, func, memref};
use spirel_ir::{
    Attr, Body, Builder, Context, Mapping, Op, OpRef, OpState, Position, SymbolTable, Trait, Type,
    Value,
};

use crate::device::Device;
use crate::marks;
use crate::nest::{captures, element_bytes, is_marked, marked_nests};

/// What is folded stays for good. This is how much larger it may be than all that it replaces.
const MOST_GROWTH_BYTES: i64 = 16 << 20;

struct Folder<'a> {
    cx: &'a Context,
    symbols: SymbolTable,
    /// The names of the globals that no call changes.
    constants: FxHashSet<Attr>,
    /// For a global and the dimension that is to be its last: the global that has it so.
    packed: FxHashMap<(Attr, usize), Attr>,
    spare_bytes: i64,
    new_globals: Vec<(Attr, Type)>,
    initializers: Vec<OpState>,
}

pub fn fold_constants(cx: &Context, module: &mut Body, functions: &[Op], device: &Device) {
    let Some(members) = module.entry() else { return };
    let globals = members.ops().filter_map(OpRef::cast::<memref::Global>);
    let end = members.id;
    let mut folder = Folder {
        cx,
        symbols: SymbolTable::of(module),
        constants: globals.filter(|it| it.constant()).map(|it| it.sym_name()).collect(),
        packed: FxHashMap::default(),
        spare_bytes: MOST_GROWTH_BYTES,
        new_globals: Vec::new(),
        initializers: Vec::new(),
    };
    for &function in functions {
        if module.op(function).attr(marks::INITIALIZER).is_some() {
            continue;
        }
        let body = module.nested_mut(function);
        for nest in marked_nests(body) {
            if let Some(filled) = folder.buffers_to_fold(body.op(nest)) {
                folder.fold(body, nest, &filled);
            } else if !device.is_cpu {
                folder.pack_factor(body, nest, device);
            }
        }
    }

    let b = &mut Builder::at_end(cx, module, end);
    for (name, ty) in folder.new_globals {
        let global = memref::Global::build(b, name, ty);
        b.set(global, memref::Global::PROPS.sym_visibility, Some(cx.string("private")));
        b.set(global, memref::Global::PROPS.initial_value, Some(Attr::UNIT));
        b.set_attr(global, marks::INITIALIZER, Some(Attr::UNIT));
    }
    for mut initializer in folder.initializers {
        b.insert(&mut initializer);
    }
}

fn bytes_of(body: &Body, buffer: Value) -> Option<i64> {
    let cx = body.cx();
    let ty = body.ty(buffer);
    ty.element_count(cx)?.checked_mul(element_bytes(cx, ty.element(cx)?)?)
}

fn is_view_of(op: OpRef, buffer: Value) -> bool {
    op.results().len() == 1 && op.body.alias(op.result(0)).is_some_and(|view| view.source == buffer)
}

/// The ops that use `buffer` or a view of it, but for those views.
fn final_users(body: &Body, buffer: Value) -> Vec<OpRef<'_>> {
    let mut users = Vec::new();
    let mut unvisited = vec![buffer];
    while let Some(memref) = unvisited.pop() {
        for user in body.users(memref) {
            if is_view_of(user, memref) {
                unvisited.push(user.result(0));
            } else {
                users.push(user);
            }
        }
    }
    users
}

fn is_in(op: OpRef, nest: Op) -> bool {
    op.ancestors().any(|outer| outer.id == nest)
}

impl Folder<'_> {
    /// Whether `value` is a number, a constant global, or a view of one at constant places.
    fn is_constant(&self, body: &Body, value: Value) -> bool {
        let Some(op) = body.defining_op(value) else { return false };
        match op.cast::<memref::GetGlobal>() {
            Some(global) => self.constants.contains(&global.name()),
            None if body.alias(value).is_some() => {
                op.operands().iter().all(|&it| self.is_constant(body, it))
            }
            None => op.has(Trait::ConstantLike),
        }
    }

    /// The buffers that `nest` fills, if it is worth folding and all else that it uses is constant.
    fn buffers_to_fold(&mut self, nest: OpRef) -> Option<Values> {
        let body = nest.body;
        // One in a branch or a loop might never have run.
        (nest.block()?.id == body.entry()?.id).then_some(())?;
        let mut filled = Values::new();
        let mut read = Values::new();
        for value in captures(nest) {
            if !self.is_constant(body, value) {
                body.defined_by::<memref::Alloc>(value)?;
                filled.push(value);
            } else if body.ty(value).is_memref(self.cx) {
                read.push(value);
            }
        }
        let mut growth = 0;
        for &buffer in &filled {
            growth += bytes_of(body, buffer)?;
            is_only_filled_by(nest, buffer).then_some(())?;
        }
        let is_replaced = |&&buffer: &&Value| {
            body.defined_by::<memref::GetGlobal>(buffer).is_some()
                && body.users(buffer).all(|user| is_in(user, nest.id))
        };
        growth -= read
            .iter()
            .filter(is_replaced)
            .filter_map(|&buffer| bytes_of(body, buffer))
            .sum::<i64>();
        let mut has_other_effects = false;
        nest.region(0).walk(&mut |op| {
            has_other_effects |=
                !op.has_regions() && !op.only_reads() && op.kind() != memref::Store::KIND;
        });
        if filled.is_empty() || has_other_effects || growth > self.spare_bytes {
            return None;
        }
        self.spare_bytes -= growth.max(0);
        Some(filled)
    }

    /// Moves `nest` into an initializer. `filled` are allocations, which become globals.
    fn fold(&mut self, body: &mut Body, nest: Op, filled: &[Value]) {
        let cx = self.cx;
        for &buffer in filled {
            let name = self.symbols.unused_name(cx, &format!("folded_{}", self.new_globals.len()));
            let ty = body.ty(buffer);
            self.new_globals.push((name, ty));
            self.constants.insert(name);
            let frees = body.users(buffer).filter(|user| user.kind() == memref::Dealloc::KIND);
            for free in frees.map(|op| op.id).collect::<Vec<_>>() {
                body.erase(free);
            }
            let allocation = body.defining_op(buffer).expect("it is allocated").id;
            let b = &mut Builder::before(cx, body, allocation);
            let global = memref::GetGlobal::build(b, ty, name);
            b.replace_op(allocation, &[global]);
        }
        let initializer = self.function_of(body.op(nest));
        self.initializers.push(initializer);

        let mut unused = captures(body.op(nest));
        body.erase(nest);
        // The runtime frees a global once no function that is yet to run names it.
        while let Some(value) = unused.pop() {
            let is_dead =
                |op: &OpRef| op.is_attached() && !op.is_used() && body.ty(value).is_memref(cx);
            let Some(op) = body.defining_op(value).filter(is_dead) else { continue };
            unused.extend(op.operands());
            body.erase(op.id);
        }
    }

    /// An initializer with copies of `nest`, and of the constants that it uses.
    fn function_of(&self, nest: OpRef) -> OpState {
        fn copy(op: OpRef, to: &mut Body, position: Position, mapping: &mut Mapping) {
            for value in captures(op) {
                if !mapping.values.contains_key(&value) {
                    copy(
                        op.body.defining_op(value).expect("it is a constant"),
                        to,
                        position,
                        mapping,
                    );
                }
            }
            to.copy_op(Some(op.body), op.id, position, mapping);
        }
        let cx = self.cx;
        let mut body = Body::new(cx);
        let root = body.add_root();
        let position = Position::end(body.add_block(root));
        copy(nest, &mut body, position, &mut Mapping::default());
        func::Return::build(&mut Builder { cx, body: &mut body, position, loc: nest.loc() }, &[]);

        let name = self.symbols.unused_name(cx, &format!("initialize_{}", self.initializers.len()));
        let mut state = OpState::new(func::Func::DEF, nest.loc());
        state.set(cx, func::Func::PROPS.sym_name, name);
        state.set(cx, func::Func::PROPS.function_type, cx.function_type(&[], &[]));
        state.attrs = cx.dict([cx.named(marks::INITIALIZER, Attr::UNIT)]);
        state.nested = Some(Box::new(body));
        state
    }
}

/// Whether `nest` only stores to `buffer`, and all else only frees it or loads it on the device.
fn is_only_filled_by(nest: OpRef, buffer: Value) -> bool {
    let is_plain = nest
        .ty(buffer)
        .as_memref(nest.cx())
        .is_some_and(|it| it.layout.is_none() && it.space.is_none());
    is_plain
        && final_users(nest.body, buffer).into_iter().all(|user| match user.kind() {
            memref::Store::KIND => is_in(user, nest.id),
            memref::Load::KIND => !is_in(user, nest.id) && user.ancestors().any(is_marked),
            memref::Dealloc::KIND => user.operand(0) == buffer,
            _ => false,
        })
}
