//! Finds out how a kernel uses each memref.

use rustc_hash::FxHashMap;
use spirel_dialects::{arith, gpu, memref};
use spirel_ir::grammar::{Decoration, MemoryModel, StorageClass};
use spirel_ir::{Attr, Body, OpRef, Value};
use spirel_spirv::argument_decorations;

use crate::driver::Symbols;
use crate::types::{MemoryUsage, Usage, storage_class};

/// What a memref stands for: every `memref.get_global` of one name is the same memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memory {
    Global(Attr),
    Value(Value),
}

impl Memory {
    fn of(kernel: &Body, memref: Value) -> Self {
        match kernel.defined_by::<memref::GetGlobal>(memref) {
            Some(global) => Self::Global(global.name()),
            None => Self::Value(memref),
        }
    }
}

#[derive(Default)]
struct Analysis {
    usages: FxHashMap<Memory, Usage>,
    /// Each result of a `memref.get_global`, with the name.
    globals: Vec<(Value, Attr)>,
    has_barrier: bool,
}

/// `kernel` is the body of `function`.
pub fn analyze(
    function: OpRef,
    kernel: &Body,
    module: &Symbols,
    model: MemoryModel,
) -> MemoryUsage {
    let mut analysis = Analysis::default();
    kernel
        .ops_of(|def| matches!(def.dialect(), "memref" | "gpu"))
        .for_each(|op| analysis.visit(op));

    let needs_coherence = analysis.has_barrier && model != MemoryModel::Vulkan;
    let finished = |usage: Usage| {
        let is_exchanged = needs_coherence && usage.is_read && usage.is_written;
        Usage { is_exchanged, ..usage }
    };
    let mut usages = FxHashMap::default();
    for (&memory, &usage) in &analysis.usages {
        if let Memory::Value(memref) = memory {
            usages.insert(memref, finished(usage));
        }
    }
    for &(memref, name) in &analysis.globals {
        let global = module.table.lookup(module.body, name).and_then(OpRef::cast::<memref::Global>);
        let is_constant = global.is_some_and(|global| global.constant());
        let accessed = analysis.usages.get(&Memory::Global(name)).copied();
        usages.insert(memref, Usage { is_constant, ..accessed.map_or(Usage::default(), finished) });
    }
    if needs_coherence {
        exchange_through_aliases(function, kernel, &mut usages);
    }
    MemoryUsage(usages)
}

/// What a thread writes through one of the aliased arguments, another may read through any.
fn exchange_through_aliases(function: OpRef, kernel: &Body, usages: &mut FxHashMap<Value, Usage>) {
    let is_aliased = |position: usize| {
        argument_decorations(function.cx(), function.argument_attrs(position))
            .any(|decoration| decoration == Decoration::Aliased)
    };
    let aliased = || arguments(kernel).filter(|&(at, _)| is_aliased(at)).map(|(_, it)| it);
    if aliased().any(|memref| usages.get(&memref).is_some_and(|usage| usage.is_written)) {
        for memref in aliased() {
            usages.entry(memref).or_default().is_exchanged = true;
        }
    }
}

/// The positions of the images through which threads may pass data.
pub fn exchanged_images(kernel: &Body, usage: &MemoryUsage) -> Vec<usize> {
    let cx = kernel.cx();
    let is_exchanged_image = |&(_, memref): &(usize, Value)| {
        let class = || kernel.ty(memref).as_memref(cx).and_then(|ty| storage_class(cx, ty).ok());
        let usage = usage.of_memref(memref);
        usage.is_exchanged && usage.is_written && class() == Some(StorageClass::Image)
    };
    arguments(kernel).filter(is_exchanged_image).map(|(position, _)| position).collect()
}

fn arguments(kernel: &Body) -> impl Iterator<Item = (usize, Value)> {
    kernel.entry().into_iter().flat_map(|entry| entry.arguments()).copied().enumerate()
}

impl Analysis {
    fn visit(&mut self, op: OpRef) {
        match op.kind() {
            memref::Load::KIND => self.usage(op, memref::Load(op).memref()).is_read = true,
            memref::Store::KIND => self.usage(op, memref::Store(op).memref()).is_written = true,
            gpu::SubgroupMmaLoadMatrix::KIND => {
                self.usage(op, gpu::SubgroupMmaLoadMatrix(op).src_memref()).is_read = true;
            }
            gpu::SubgroupMmaStoreMatrix::KIND => {
                self.usage(op, gpu::SubgroupMmaStoreMatrix(op).dst_memref()).is_written = true;
            }
            memref::AtomicRMW::KIND => {
                let update = memref::AtomicRMW(op);
                let usage = self.updated(op, update.memref());
                match update.kind() {
                    arith::AtomicRMWKind::AddF => usage.has_atomic_float_add = true,
                    _ => usage.has_other_atomic = true,
                }
            }
            memref::GenericAtomicRMW::KIND => {
                self.updated(op, memref::GenericAtomicRMW(op).memref()).has_other_atomic = true;
            }
            memref::GetGlobal::KIND => {
                self.globals.push((op.result(0), memref::GetGlobal(op).name()));
            }
            gpu::Barrier::KIND => self.has_barrier = true,
            _ => {}
        }
    }

    fn usage(&mut self, user: OpRef, memref: Value) -> &mut Usage {
        self.usages.entry(Memory::of(user.body, memref)).or_default()
    }

    /// The usage of a memref that `user` both reads and writes.
    fn updated(&mut self, user: OpRef, memref: Value) -> &mut Usage {
        let usage = self.usage(user, memref);
        usage.is_read = true;
        usage.is_written = true;
        usage
    }
}
