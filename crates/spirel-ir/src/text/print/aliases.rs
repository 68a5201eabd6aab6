//! The names that maps, sets and locations get outside the ops that use them.
//!
//! They are numbered in the order of a rehearsal of the printing, which skips what has none.

use rustc_hash::FxHashMap;

use super::Printer;
use super::attrs::Suffix;
use crate::{Attr, OpRef, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aliased {
    Type(Type),
    Attr(Attr),
}

#[derive(Clone)]
struct Entry {
    item: Aliased,
    /// None for what only contains aliases.
    stem: Option<&'static str>,
    number: u32,
    /// How many aliases deep its definition reaches.
    depth: u32,
    /// Only the locations of ops use it, so it can be defined at the end of the file.
    deferred: bool,
}

#[derive(Clone, Default)]
pub(super) struct Aliases {
    entries: Vec<Entry>,
    positions: FxHashMap<Aliased, usize>,
    collecting: bool,
}

impl Aliases {
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn is_collecting(&self) -> bool {
        self.collecting
    }
}

impl Printer<'_> {
    pub(super) fn collect_aliases(&mut self, op: OpRef) {
        self.aliases.collecting = true;
        self.operation(op);
        self.out.clear();

        let Aliases { entries, positions, collecting } = &mut self.aliases;
        entries.retain(|entry| entry.stem.is_some());
        entries
            .sort_by_key(|entry| (entry.depth, matches!(entry.item, Aliased::Attr(_)), entry.stem));
        let mut counts = FxHashMap::<_, u32>::default();
        for entry in &mut *entries {
            let count = counts.entry(entry.stem).or_default();
            entry.number = std::mem::replace(count, *count + 1);
        }
        *positions = entries.iter().map(|entry| entry.item).zip(0..).collect();
        *collecting = false;
    }

    /// Whether the rehearsal has anything to find in `op`.
    #[inline]
    pub(super) fn may_need_aliases(&self, op: OpRef) -> bool {
        let in_attr = |attr: Attr| attr != Attr::EMPTY_DICT && attr.summary(self.cx).aliased;
        let in_type = |ty: Type| !ty.is_fixed() && ty.summary(self.cx).aliased;
        op.has_regions()
            || op.props().iter().any(|prop| prop.is_some_and(in_attr))
            || in_attr(op.attrs())
            || self.cx.has_aliased_types()
                && (op.operand_types().any(in_type) || op.result_types().any(in_type))
    }

    /// Notes the aliases in `item`, and returns how deep they reach.
    pub(super) fn visit_for_aliases(&mut self, item: Aliased, deferred: bool) -> u32 {
        let cx = self.cx;
        let (summary, stem) = match item {
            Aliased::Type(ty) => (ty.summary(cx), ty.data(cx).has_alias().then_some("tuple")),
            Aliased::Attr(attr) => (attr.summary(cx), attr.view(cx).alias_stem()),
        };
        if !summary.aliased {
            return 0;
        }
        let Aliases { entries, positions, .. } = &mut self.aliases;
        let at = *positions.entry(item).or_insert(entries.len());
        match entries.get_mut(at) {
            Some(entry) if deferred || !entry.deferred => return entry.depth,
            Some(entry) => entry.deferred = false,
            None => entries.push(Entry { item, stem, number: 0, depth: 0, deferred }),
        }
        let parts = std::cell::RefCell::new(smallvec::SmallVec::<[Aliased; 8]>::new());
        let on_type = |ty| parts.borrow_mut().push(Aliased::Type(ty));
        let on_attr = |attr| parts.borrow_mut().push(Aliased::Attr(attr));
        match item {
            Aliased::Type(ty) => ty.data(cx).for_each_part(on_type, on_attr),
            Aliased::Attr(attr) => attr.view(cx).for_each_part(on_type, on_attr),
        }
        let below =
            parts.take().into_iter().map(|part| self.visit_for_aliases(part, deferred)).max();
        self.aliases.entries[at].depth = below.unwrap_or(0) + 1;
        self.aliases.entries[at].depth
    }

    /// Writes the alias of `item` if it has one, and says whether it has.
    #[inline]
    pub(super) fn alias(&mut self, item: Aliased) -> bool {
        let Some(&at) = self.aliases.positions.get(&item) else { return false };
        let Entry { stem, number, .. } = self.aliases.entries[at];
        self.text(if matches!(item, Aliased::Type(_)) { "!" } else { "#" })
            .text(stem.unwrap_or_default());
        if number > 0 {
            self.number(number);
        }
        true
    }

    pub(super) fn alias_definitions(&mut self, deferred: bool) {
        for at in 0..self.aliases.entries.len() {
            let item = self.aliases.entries[at].item;
            if self.aliases.entries[at].deferred == deferred && self.alias(item) {
                match item {
                    Aliased::Type(ty) => self.text(" = ").type_itself(ty),
                    Aliased::Attr(attr) => self.text(" = ").attr_itself(attr, Suffix::Always),
                };
                self.text("\n");
            }
        }
    }
}
