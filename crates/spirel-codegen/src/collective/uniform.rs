//! Which values are the same in all threads of a workgroup.

use rustc_hash::FxHashSet;
use spirel_dialects::{gpu, memref, scf};
use spirel_ir::{Body, OpRef, Trait, Value};

/// Some of those values. One that is missing may be the same all the same.
pub(super) struct Uniformity(FxHashSet<Value>);

impl Uniformity {
    pub fn of(kernel: &Body) -> Self {
        let arguments = kernel.entry().map_or(&[][..], |entry| entry.arguments());
        let mut this = Self(arguments.iter().copied().collect());
        kernel.walk(&mut |op| {
            if let Some(counted) = op.cast::<scf::For>().filter(|_| this.decides_alike(op)) {
                this.0.insert(counted.induction_var());
            } else if keeps_uniform(op) && this.has_all(op.operands()) {
                this.0.extend(op.results());
            }
        });
        this
    }

    fn has_all(&self, values: &[Value]) -> bool {
        values.iter().all(|value| self.0.contains(value))
    }

    /// Whether all threads that reach `op` take the same way through its regions.
    pub fn decides_alike(&self, op: OpRef) -> bool {
        match op.kind() {
            scf::If::KIND | scf::IndexSwitch::KIND => self.has_all(op.operands()),
            scf::For::KIND => self.has_all(&bounds(scf::For(op))),
            _ => false,
        }
    }

    /// Whether all threads run `op` if one does.
    pub fn reaches_all(&self, op: OpRef) -> bool {
        op.ancestors().all(|around| self.decides_alike(around))
    }
}

pub(super) fn bounds(op: scf::For) -> [Value; 3] {
    [op.lower_bound(), op.upper_bound(), op.step()]
}

/// Whether the same operands give each thread the same results.
fn keeps_uniform(op: OpRef) -> bool {
    match op.kind() {
        gpu::BlockId::KIND | gpu::BlockDim::KIND | gpu::GridDim::KIND => true,
        // An allocation is not uniform, so this reads an argument. To see a change takes a race.
        memref::Load::KIND => true,
        _ => op.has(Trait::NoEffect) && op.def().dialect() != "gpu" && !op.has_regions(),
    }
}
