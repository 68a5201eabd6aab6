//! Which kinds of op a body has, so that a pass with nothing to do need not walk it to find out.

use super::{Body, Op, OpRef};
use crate::def::MAX_KINDS;
use crate::{OpDef, Trait, Type, View};

/// A set of kinds of op.
#[derive(Clone, Copy, Default)]
struct Kinds([u64; MAX_KINDS / 64]);

impl Kinds {
    #[inline]
    fn contains(&self, def: &OpDef) -> bool {
        self.0[def.index() / 64] >> (def.index() % 64) & 1 != 0
    }

    fn insert(&mut self, def: &OpDef) {
        self.0[def.index() / 64] |= 1 << (def.index() % 64);
    }
}

/// The kinds of all ops that a body has ever had.
#[derive(Clone, Default)]
pub(super) struct Census {
    kinds: Kinds,
    defs: Vec<&'static OpDef>,
    /// Whether any has a body of its own.
    pub has_isolated: bool,
}

impl Census {
    #[inline]
    pub fn count(&mut self, def: &'static OpDef) {
        if !self.kinds.contains(def) {
            self.add(def);
        }
    }

    #[inline(never)]
    fn add(&mut self, def: &'static OpDef) {
        self.kinds.insert(def);
        self.defs.push(def);
        self.has_isolated |= def.has(Trait::Isolated);
    }

    pub fn include(&mut self, other: &Self) {
        other.defs.iter().for_each(|def| self.count(def));
    }
}

impl Body {
    /// False if it has no op of a `wanted` kind. Nested bodies do not count, but erased ops may.
    pub fn may_have(&self, wanted: impl Fn(&'static OpDef) -> bool) -> bool {
        self.census.defs.iter().copied().any(wanted)
    }

    /// Those of the [attached ops](Self::attached_ops) whose kind is `wanted`.
    pub fn ops_of(
        &self,
        wanted: impl Fn(&'static OpDef) -> bool,
    ) -> impl Iterator<Item = OpRef<'_>> {
        let kinds = self.kinds_where(wanted);
        let searched = if kinds.is_some() { self.ops.len() } else { 0 };
        let kinds = kinds.unwrap_or_default();
        let ops = self.ops.values().as_slice()[..searched].iter().zip(0..);
        ops.filter(move |(data, _)| kinds.contains(data.def) && data.parent.is_some())
            .map(|(_, number)| self.op(Op(number)))
    }

    /// The attached ops of the kind `V`, in the order of their creation.
    pub fn all_of<'a, V: View<'a>>(&'a self) -> impl Iterator<Item = V> {
        self.ops_of(|def| def.kind == V::KIND).map(V::wrap)
    }

    /// Those of [all ops](Self::all_ops) whose kind is `wanted`, in that order.
    pub fn find_ops(&self, wanted: impl Fn(&'static OpDef) -> bool) -> Vec<Op> {
        let mut found = Vec::new();
        if let Some(kinds) = self.kinds_where(wanted) {
            self.walk(&mut |op| {
                if kinds.contains(op.def()) {
                    found.push(op.id);
                }
            });
        }
        found
    }

    /// None if it has never had a `wanted` kind.
    fn kinds_where(&self, wanted: impl Fn(&'static OpDef) -> bool) -> Option<Kinds> {
        let mut kinds = None::<Kinds>;
        for &def in self.census.defs.iter().filter(|def| wanted(def)) {
            kinds.get_or_insert_default().insert(def);
        }
        kinds
    }

    /// Whether any value that it has ever had is of a `wanted` type. Few are asked twice.
    pub fn has_type(&self, wanted: impl Fn(Type) -> bool) -> bool {
        let mut unwanted = [None; 64];
        self.values.values().any(|value| {
            let slot = &mut unwanted[value.ty.index() % 64];
            *slot != Some(value.ty) && wanted(*slot.insert(value.ty))
        })
    }
}
