//! How a kernel uses each memref, which decides its layout and decorations.

use rustc_hash::FxHashMap;
use spirel_dialects::{arith, gpu, memref};
use spirel_ir::{Attr, Body, OpRef, Value};

use crate::driver::Symbols;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usage {
    pub read: bool,
    pub written: bool,
    pub atomic_float_add: bool,
    pub other_atomic: bool,
    /// Threads may pass data through it, across a barrier.
    pub exchanged: bool,
    /// It is a constant global, so each thread can have its own copy.
    pub table: bool,
}

#[derive(Default)]
pub struct Survey {
    usages: FxHashMap<Value, Usage>,
    /// For each `memref.get_global`, the first of the same global.
    firsts: FxHashMap<Value, Value>,
    has_barrier: bool,
}

impl Survey {
    pub fn of(kernel: &Body, module: Option<&Symbols>) -> Self {
        let mut survey = Self::default();
        let mut globals = FxHashMap::<Attr, Value>::default();
        kernel.walk(&mut |op| {
            let Some(get) = op.cast::<memref::GetGlobal>() else { return survey.note_access(op) };
            let first = *globals.entry(get.name()).or_insert(op.result(0));
            survey.firsts.insert(op.result(0), first);
            let global = module.and_then(|module| module.table.lookup(module.body, get.name()));
            survey.entry(first).table = global.is_some_and(|op| op.attr("constant").is_some());
        });
        survey
    }

    fn note_access(&mut self, op: OpRef) {
        match op.kind() {
            memref::Load::KIND | gpu::SubgroupMmaLoadMatrix::KIND => {
                self.entry(op.operand(0)).read = true;
            }
            memref::Store::KIND | gpu::SubgroupMmaStoreMatrix::KIND => {
                self.entry(op.operand(1)).written = true;
            }
            memref::AtomicRMW::KIND => {
                let adds_floats = memref::AtomicRMW(op).kind() == arith::AtomicRMWKind::AddF;
                self.note_atomic(op.operand(1), adds_floats);
            }
            memref::GenericAtomicRMW::KIND => self.note_atomic(op.operand(0), false),
            gpu::Barrier::KIND => self.has_barrier = true,
            _ => {}
        }
    }

    fn note_atomic(&mut self, memref: Value, adds_floats: bool) {
        let usage = self.entry(memref);
        (usage.read, usage.written) = (true, true);
        usage.atomic_float_add |= adds_floats;
        usage.other_atomic |= !adds_floats;
    }

    fn entry(&mut self, memref: Value) -> &mut Usage {
        self.usages.entry(self.root(memref)).or_default()
    }

    /// One value for all that name the same memory.
    pub fn root(&self, memref: Value) -> Value {
        self.firsts.get(&memref).copied().unwrap_or(memref)
    }

    pub fn usage(&self, memref: Value) -> Usage {
        let usage = self.usages.get(&self.root(memref)).copied().unwrap_or_default();
        Usage { exchanged: self.has_barrier && usage.read && usage.written, ..usage }
    }

    /// Whether any old memref for which `is_chosen` holds is written.
    pub fn writes_any(&self, is_chosen: impl Fn(Value) -> bool) -> bool {
        self.usages.iter().any(|(&memref, usage)| usage.written && is_chosen(memref))
    }
}
