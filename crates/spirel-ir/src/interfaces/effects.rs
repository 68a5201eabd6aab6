//! What an op does to memory, and to which of its operands and results.
//!
//! The traits `Reads`, `Writes` and `Allocates` sum up all ops of a kind, and answer most questions.
//! [`OpRef::effects`] says which buffers they are about.

use crate::{BlockRef, OpDef, OpRef, RegionRef, Trait, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    Read,
    Write,
    Allocate,
    Free,
}

impl EffectKind {
    pub const ALL: [Self; 4] = [Self::Read, Self::Write, Self::Allocate, Self::Free];
}

/// One thing that an op does to the memory behind a memref or a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub kind: EffectKind,
    /// A result if it is allocated, and else an operand.
    pub buffer: Value,
}

/// For each kind of effect, a bit for each group of operands or results that has it.
#[derive(Clone, Copy)]
pub(crate) struct EffectTable([u16; EffectKind::ALL.len()]);

impl EffectTable {
    pub const EMPTY: Self = Self([0; EffectKind::ALL.len()]);
}

impl OpDef {
    /// It reads the memory behind this group of operands.
    pub const fn reads(&mut self, group: &str) -> &mut Self {
        self.with_effect(EffectKind::Read, group).traits([Trait::Reads])
    }

    /// It writes the memory behind this group of operands.
    pub const fn writes(&mut self, group: &str) -> &mut Self {
        self.with_effect(EffectKind::Write, group).traits([Trait::Writes])
    }

    /// This group of results is new memory.
    pub const fn allocates(&mut self, group: &str) -> &mut Self {
        self.with_effect(EffectKind::Allocate, group).traits([Trait::Allocates])
    }

    /// It frees this group of operands. No access may move past that, so it counts as a write too.
    pub const fn frees(&mut self, group: &str) -> &mut Self {
        self.with_effect(EffectKind::Free, group).traits([Trait::Writes])
    }

    const fn with_effect(&mut self, kind: EffectKind, group: &str) -> &mut Self {
        self.effects.0[kind as usize] |= 1 << self.group_number(group);
        self
    }

    /// The groups that are declared to have this effect. Those of results follow those of operands.
    pub fn groups_with(&self, kind: EffectKind) -> impl Iterator<Item = usize> + use<> {
        let bits = self.effects.0[kind as usize];
        let end = u16::BITS - bits.leading_zeros();
        (0..end as usize).filter(move |group| bits >> group & 1 != 0)
    }

    /// Whether it does no more than its declaration says, besides what the ops in its regions do.
    #[inline]
    pub const fn has_known_effects(&self) -> bool {
        let is_declared =
            self.has(Trait::NoEffect) || self.has(Trait::RecursiveEffects) || self.touches_memory();
        is_declared && !self.has(Trait::SideEffects)
    }

    /// Whether it is declared to read, write or allocate, itself and not through its regions.
    #[inline]
    pub const fn touches_memory(&self) -> bool {
        self.has(Trait::Reads) || self.has(Trait::Writes) || self.has(Trait::Allocates)
    }
}

impl OpRef<'_> {
    /// What it does to the memory behind its own operands and results. That is all it does only if
    /// [`OpDef::has_known_effects`]. A tensor is a value and no memory, so none is listed.
    pub fn effects(self) -> impl Iterator<Item = Effect> {
        let declared = EffectKind::ALL.into_iter().flat_map(move |kind| {
            let groups = self.def().groups_with(kind);
            let buffers = groups.flat_map(move |group| self.group_members(group));
            buffers.map(move |buffer| Effect { kind, buffer })
        });
        let in_memory = declared.filter(move |effect| !self.ty(effect.buffer).is_tensor(self.cx()));
        in_memory.chain(self.structured_effects())
    }

    /// The inputs and outputs of a structured op may share a group, and an input may be a scalar,
    /// so no declaration by groups can state its effects.
    fn structured_effects(self) -> impl Iterator<Item = Effect> {
        let operands = if self.is_structured() { self.operands() } else { &[] };
        let outputs = if self.is_structured() { self.destinations() } else { &[] };
        let reads = operands.iter().map(|&buffer| Effect { kind: EffectKind::Read, buffer });
        let writes = outputs.iter().map(|&buffer| Effect { kind: EffectKind::Write, buffer });
        reads.chain(writes).filter(move |effect| self.ty(effect.buffer).is_memref(self.cx()))
    }

    /// The values of a group of operands, or of results, which are numbered after those.
    fn group_members(self, group: usize) -> impl Iterator<Item = Value> {
        let result_group = group.checked_sub(self.def().operands.len());
        let operands = if result_group.is_none() { self.operand_group(group) } else { &[] };
        let results = result_group.into_iter().flat_map(move |group| self.result_group(group));
        operands.iter().copied().chain(results)
    }

    /// Whether it gives new memory, and does nothing else.
    #[inline]
    pub fn is_allocation(self) -> bool {
        self.has(Trait::Allocates) && !self.may_write()
    }

    /// Whether `allowed` holds for this op, and for all in it where it has their effects.
    /// An op that has only the effects of its regions is not asked itself.
    pub fn effects_satisfy(self, allowed: &impl Fn(OpRef) -> bool) -> bool {
        if !self.has(Trait::RecursiveEffects) {
            return allowed(self);
        }
        let mut inner = self.regions().flat_map(RegionRef::blocks).flat_map(BlockRef::ops);
        (!self.def().touches_memory() || allowed(self))
            && inner.all(|op| op.effects_satisfy(allowed))
    }

    /// Whether it may change memory or do anything else that shows, apart from the ops in its
    /// regions where it has their effects.
    #[inline(always)]
    pub fn may_write(self) -> bool {
        !self.has(Trait::NoEffect) && self.has_writing_effect()
    }

    fn has_writing_effect(self) -> bool {
        let def = self.def();
        if !def.has_known_effects() {
            true
        } else if def.has_destinations() && def.has(Trait::Writes) {
            // On tensors, it gives new values and leaves its destinations alone.
            self.effects().any(|effect| effect.kind == EffectKind::Write)
        } else {
            def.has(Trait::Writes)
        }
    }

    /// Whether running it leaves memory as it was, and does nothing else that shows.
    pub fn only_reads(self) -> bool {
        self.effects_satisfy(&|op| !op.may_write() && !op.has(Trait::Allocates))
    }

    /// Whether it can be erased with no change to what the program does.
    #[inline(always)]
    pub fn is_dead(self) -> bool {
        !self.is_used() && self.is_only_for_its_results()
    }

    fn is_only_for_its_results(self) -> bool {
        !self.has(Trait::Terminator)
            && !self.has(Trait::DefinesSymbol)
            && (self.only_reads() || self.is_allocation())
    }
}
