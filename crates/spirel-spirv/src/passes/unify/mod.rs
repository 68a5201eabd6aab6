//! Makes one variable of several that view the same buffer through different element types.

mod access;

use std::collections::BTreeMap;

use crate::{AddressOf, EntryPoint, GlobalVariable, types};
use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::grammar::StorageClass;
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::prelude::*;

use self::access::{bits, can_redirect, redirect};
use super::link::{Renames, rename_in};

pub static UNIFY_ALIASED_RESOURCE: Pass = Pass {
    anchor: super::ON_MODULE,
    ..Pass::new(
        "spirv-unify-aliased-resource",
        "Replaces the `aliased` buffers of one binding by one of them, and casts what is loaded and stored. Buffers that are used in other ways stay.",
        unify,
    )
};

/// A variable that points to a struct of one runtime array of numbers or vectors.
#[derive(Clone, Copy)]
struct Buffer {
    op: Op,
    name: Attr,
    pointer: Type,
    class: StorageClass,
    element: Type,
}

impl Buffer {
    fn of(variable: GlobalVariable) -> Option<Self> {
        let cx = variable.cx();
        let pointer = variable.ty();
        let (block, class) = pointer.as_pointer(cx)?;
        let &[array] = &block.as_struct(cx)?.members[..] else { return None };
        let TypeData::RuntimeArray { element, .. } = *array.data(cx) else { return None };
        let is_dense = types::is_number(cx, types::component(cx, element))
            && types::component_count(cx, element) != 3;
        is_dense.then_some(Self {
            op: variable.id,
            name: variable.sym_name(),
            pointer,
            class,
            element,
        })
    }
}

/// The buffer that the others can be read through: the shortest vector, or else the narrowest scalar.
fn keeper(cx: &Context, group: &[Buffer]) -> Option<Buffer> {
    let kept = *group
        .iter()
        .min_by_key(|buffer| (!buffer.element.is_vector(cx), bits(cx, buffer.element)))?;
    let is_reachable = |other: &Buffer| {
        other.class == kept.class
            && bits(cx, other.element.scalar(cx)) >= bits(cx, kept.element.scalar(cx))
    };
    group.iter().all(is_reachable).then_some(kept)
}

/// For each buffer of a group that can be unified, that buffer and the one that stays.
fn plan(cx: &Context, module: &Body) -> FxHashMap<Attr, (Buffer, Buffer)> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for variable in module
        .entry()
        .into_iter()
        .flat_map(|block| block.ops())
        .filter_map(OpRef::cast::<GlobalVariable>)
    {
        if let Some(slot) =
            variable.attr("aliased").and(variable.descriptor_set().zip(variable.binding()))
        {
            groups.entry(slot).or_default().push(Buffer::of(variable));
        }
    }
    let mut plan = FxHashMap::default();
    for group in
        groups.into_values().filter_map(|group| group.into_iter().collect::<Option<Vec<_>>>())
    {
        if let Some(kept) = keeper(cx, &group) {
            plan.extend(group.into_iter().map(|buffer| (buffer.name, (buffer, kept))));
        }
    }
    let mut stuck = FxHashSet::default();
    module.walk(&mut |function| {
        function.walk_deep(&mut |op| {
            if let Some(&(buffer, kept)) =
                op.cast::<AddressOf>().and_then(|address| plan.get(&address.variable()))
                && buffer.pointer != kept.pointer
                && !can_redirect(op, kept)
            {
                stuck.insert(kept.name);
            }
        });
    });
    plan.retain(|_, (_, kept)| !stuck.contains(&kept.name));
    plan
}

fn unify(run: &mut PassRun) -> Result {
    let cx = run.cx;
    let module = run.body();
    let plan = plan(cx, module);
    let mut renames = Renames::default();
    for (_, function) in module.nested_bodies_mut() {
        for op in function.all_ops() {
            let address = Some(function.op(op))
                .filter(|op| op.is_attached())
                .and_then(OpRef::cast::<AddressOf>);
            match address.and_then(|address| plan.get(&address.variable())) {
                Some(&(buffer, kept)) if buffer.pointer != kept.pointer => {
                    redirect(cx, function, op, buffer, kept)
                }
                _ => {}
            }
        }
    }
    for (buffer, kept) in plan.into_values() {
        if buffer.op == kept.op {
            module.set_attr(kept.op, "aliased", None);
        } else {
            module.erase(buffer.op);
            renames.insert(buffer.name, kept.name);
        }
    }
    for op in module.all_ops() {
        rename_in(cx, module, op, &renames);
        if let Some(mut interface) = module.op(op).cast().map(EntryPoint::interface) {
            let mut seen = FxHashSet::default();
            interface.retain(|name| seen.insert(*name));
            module.set_prop(op, EntryPoint::PROPS.interface, interface);
        }
    }
    Ok(())
}
