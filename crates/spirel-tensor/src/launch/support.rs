//! What a kernel that is made of a loop can do.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::{cf, gpu, scf};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::interfaces::ViewMap;
use spirel_ir::{Attr, Body, OpRef, SymbolTable, Trait, Type};

use super::wide::IndexNeeds;

/// Beyond this, a buffer is too large for each thread to have its own.
const MOST_PRIVATE_ELEMENTS: i64 = 4096;

pub struct Support {
    /// Whether `index` must act as the host's, which has 64 bits.
    pub keeps_wide_index: bool,
    /// The functions that a kernel can call.
    callable: FxHashSet<Attr>,
}

impl Support {
    pub fn new(module: &Body, keeps_wide_index: bool) -> Self {
        let mut support = Self { keeps_wide_index, callable: FxHashSet::default() };
        let table = SymbolTable::of(module);
        let mut callers = FxHashMap::<Attr, Vec<Attr>>::default();
        for function in module.entry().into_iter().flat_map(|block| block.ops()) {
            let Some(name) = function.symbol_name() else { continue };
            function.walk_deep(&mut |op| {
                if let Some(callee) = op.called_symbol() {
                    callers.entry(callee).or_default().push(name);
                }
            });
        }
        // A function qualifies once all that it calls has, which a recursive one never does.
        let mut candidates: Vec<Attr> = callers.keys().copied().collect();
        while let Some(name) = candidates.pop() {
            let Some(function) = table.lookup(module, name) else { continue };
            if callers.contains_key(&name)
                && !support.callable.contains(&name)
                && support.can_call(function)
            {
                support.callable.insert(name);
                candidates.extend(&callers[&name]);
            }
        }
        support
    }

    fn can_call(&self, function: OpRef) -> bool {
        let Some(region) = function.callable_region() else { return false };
        let mut can = true;
        region.walk(&mut |op| can = can && self.can_run(op));
        can && !(self.keeps_wide_index && IndexNeeds::of_function(region).are_wide)
    }

    /// Whether a device can do all that is in a parallel loop.
    pub fn can_launch(&self, nest: OpRef) -> bool {
        let mut can = true;
        nest.region(0).walk(&mut |op| {
            let is_assert = op.kind() == cf::Assert::KIND;
            can = can && if is_assert { can_report(op, nest) } else { self.can_run(op) };
        });
        can
    }

    pub fn can_run(&self, op: OpRef) -> bool {
        let cx = op.cx();
        let is_bindable = |ty: Type| {
            !ty.is_memref(cx) || ty.as_memref(cx).is_some_and(|it| !it.element.is_memref(cx))
        };
        if !op.operand_types().all(is_bindable) {
            return false;
        }
        if let Some(callee) = op.called_symbol() {
            return self.callable.contains(&callee);
        }
        if op.has(Trait::Allocates) {
            let count = op.result_type().element_count(cx);
            return op.is_allocation() && count.is_some_and(|count| count <= MOST_PRIVATE_ELEMENTS);
        }
        if op.kind() == UnrealizedCast::KIND {
            return changes_only_sign(op);
        }
        let is_foldable = |map| !matches!(map, ViewMap::Opaque | ViewMap::Reshape { .. });
        let mut aliases = op.results().filter_map(|result| op.body.alias(result));
        // Ops about threads would mean something else in a kernel of ours.
        let is_about_threads = op.has(Trait::KernelOnly)
            || op.has(Trait::Convergent)
            || op.kind() == gpu::Launch::KIND;
        (op.def().has_known_effects() || op.has(Trait::Terminator))
            && !is_about_threads
            && aliases.all(|alias| is_foldable(alias.map()))
            // A kernel would get a copy of the global, and not the host's memory.
            && op.global_name().is_none()
    }
}

fn changes_only_sign(cast: OpRef) -> bool {
    let cx = cast.cx();
    let [operands, results] = [cast.operands().len(), cast.results().len()];
    (operands, results) == (1, 1)
        && cast.result_type().int_width(cx).is_some()
        && cast.result_type().int_width(cx) == cast.operand_type(0).int_width(cx)
}

/// After a failed assertion a thread skips the rest of each block around it, which then yields
/// zeros. That needs counted loops, and numbers.
fn can_report(assert: OpRef, nest: OpRef) -> bool {
    let cx = assert.cx();
    let is_number = |ty: Type| ty.is_float(cx) || ty.is_signless_int(cx) || ty == Type::INDEX;
    let mut around =
        assert.ancestors().take_while(|op| op.id != nest.id).filter(|op| op.id != assert.id);
    nest.result_types().all(is_number)
        && around.all(|op| {
            matches!(op.kind(), scf::For::KIND | scf::If::KIND) && op.result_types().all(is_number)
        })
}
