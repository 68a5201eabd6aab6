//! Vulkan wants an order and the memory that it holds for together, or neither. MLIR's own
//! lowerings give only the order, so this adds what is missing, and refuses nothing.

use spirel_ir::grammar::{MemorySemantics as Semantics, StorageClass};
use spirel_ir::{Body, Context, OpRef, Result};
use spirel_spirv as spirv;

const PROPERTIES: [&str; 4] =
    ["semantics", "memory_semantics", "equal_semantics", "unequal_semantics"];

pub(super) fn complete(cx: &Context, body: &mut Body) -> Result {
    let mut edits = Vec::new();
    for op in body.attached_ops() {
        for name in PROPERTIES {
            let old = op.attr(name).and_then(|attr| attr.as_enum::<Semantics>(cx));
            let new = old.map(|old| completed(op, name, old)).filter(|&new| Some(new) != old);
            edits.extend(new.map(|new| (op.id, name, new)));
        }
    }
    for (op, name, new) in edits {
        body.set_attr(op, name, Some(cx.enum_attr(new)));
    }
    Ok(())
}

fn completed(op: OpRef, property: &str, old: Semantics) -> Semantics {
    let all_memory = Semantics::UniformMemory | Semantics::WorkgroupMemory | Semantics::ImageMemory;
    let orders = Semantics::Acquire | Semantics::Release | Semantics::AcquireRelease;
    let has_any = |semantics: Semantics, of: Semantics| semantics.0 & of.0 != 0;
    let without = |semantics: Semantics, these: Semantics| Semantics(semantics.0 & !these.0);

    let mut new = old;
    if has_any(old, Semantics::SequentiallyConsistent) {
        // A comparison that fails writes nothing.
        let order = if property == "unequal_semantics" {
            Semantics::Acquire
        } else {
            Semantics::AcquireRelease
        };
        new = without(old, Semantics::SequentiallyConsistent) | order;
    }
    if !has_any(new, orders) {
        if op.kind() != spirv::MemoryBarrier::KIND {
            return without(new, all_memory);
        }
        new = new | Semantics::AcquireRelease;
    }
    if has_any(new, all_memory | Semantics::OutputMemory) {
        return new;
    }
    let pointer = op.operand_types().next().and_then(|ty| ty.as_pointer(op.cx()));
    new | match pointer {
        Some((_, StorageClass::Workgroup)) => Semantics::WorkgroupMemory,
        Some((_, StorageClass::Image)) => Semantics::ImageMemory,
        Some(_) => Semantics::UniformMemory,
        None => all_memory,
    }
}
