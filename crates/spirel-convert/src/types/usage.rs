//! How a kernel uses each memref, which can decide its layout and decorations.

use rustc_hash::FxHashMap;
use spirel_ir::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usage {
    pub is_read: bool,
    pub is_written: bool,
    pub has_atomic_float_add: bool,
    pub has_other_atomic: bool,
    /// Threads may pass data through it, across a barrier, for which it must be `Coherent`.
    pub is_exchanged: bool,
    /// It is a constant global, so each thread can have its own copy.
    pub is_constant: bool,
}

/// The usage of each old memref. Nothing is known of one that is missing.
#[derive(Clone, Default)]
pub struct MemoryUsage(pub FxHashMap<Value, Usage>);

impl MemoryUsage {
    pub fn of_memref(&self, memref: Value) -> Usage {
        self.0.get(&memref).copied().unwrap_or_default()
    }

    pub fn written(&self) -> impl Iterator<Item = Value> {
        self.0.iter().filter(|(_, usage)| usage.is_written).map(|(&memref, _)| memref)
    }
}
