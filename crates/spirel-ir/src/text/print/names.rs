//! The names of values and blocks, given as MLIR gives them.

use std::fmt::{Display, Write};
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::snippets::{Snippet, Snippets};
use crate::{Body, Op, OpRef, RegionRef, Value};

/// What a value is called: `name`, or `name#index` in a group of several results.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    /// With its `%`; empty until it is given.
    pub name: Snippet,
    pub index: Option<u32>,
}

/// The names in one body.
#[derive(Default)]
pub(super) struct Names {
    pub values: Vec<Label>,
    pub blocks: Vec<u32>,
    pub pool: Snippets,
    pub nested: FxHashMap<Op, Names>,
    /// Set where the names are still to be given, from these counters on.
    later: Option<Counters>,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

/// Gives out names. An op's `names` function suggests its own through it.
pub struct Namer {
    names: Names,
    counters: Counters,
    /// The generic form takes no suggestions, and uses no number twice.
    generic: bool,
    /// The suggested names that are in scope: one after the other, and as a set.
    scope: String,
    spans: Vec<Range<usize>>,
    taken: HashTable<(u64, Range<usize>)>,
    /// The values that may be named now, in order.
    candidates: Vec<Value>,
}

impl Names {
    fn sized_for(body: &Body) -> Self {
        let values = vec![Label::default(); body.value_bound()];
        let blocks = vec![0; body.block_bound()];
        Self {
            values,
            blocks,
            pool: Snippets::with_capacity(8 * body.value_bound()),
            ..Self::default()
        }
    }

    pub fn of(op: OpRef, generic: bool) -> Self {
        let mut namer = Namer::new(op.body, Counters::default(), generic);
        namer.name_results(op);
        namer.name_inside(op);
        namer.names
    }

    /// These names of the body of `op`, given now if that was put off.
    pub fn completed(self, op: OpRef) -> Self {
        let Some((counters, body)) = self.later.zip(op.nested()) else { return self };
        let mut namer = Namer::new(body, counters, false);
        namer.name_regions(op);
        namer.names
    }
}

impl Namer {
    fn new(body: &Body, counters: Counters, generic: bool) -> Self {
        let expected = body.value_bound().min(1024) / 2;
        let scope = String::with_capacity(8 * expected);
        let spans = Vec::with_capacity(expected);
        let taken = HashTable::with_capacity(expected);
        let candidates = Vec::new();
        Self { names: Names::sized_for(body), counters, generic, scope, spans, taken, candidates }
    }

    /// Suggests a name for a result of the op, or for an argument of one of its regions.
    /// Results that follow a named one, and have no name themselves, form a group with it.
    pub fn name(&mut self, value: Value, name: impl Display) {
        if self.candidates.binary_search(&value).is_err() {
            return;
        }
        let start = self.scope.len();
        _ = write!(self.scope, "{name}");
        self.sanitize(start);
        let stem = self.scope.len();
        while !self.claim(start) {
            self.scope.truncate(stem);
            self.scope.push('_');
            self.scope.push_str(itoa::Buffer::new().format(self.counters.conflict));
            self.counters.conflict += 1;
        }
        self.names.values[value.index()].name =
            self.names.pool.add([b"%", &self.scope.as_bytes()[start..]]);
    }

    fn sanitize(&mut self, start: usize) {
        let is_plain = crate::text::continues_name;
        // An escaped byte would begin with a digit too, and so be read as a number.
        let first = self.scope.as_bytes().get(start);
        let leads_well = first.is_some_and(|&byte| is_plain(byte) && !byte.is_ascii_digit());
        if leads_well && self.scope[start..].bytes().all(is_plain) {
            return;
        }
        let raw = self.scope.split_off(start);
        self.scope.extend((!leads_well).then_some('_'));
        for byte in raw.bytes() {
            match byte {
                b' ' => self.scope.push('_'),
                _ if is_plain(byte) => self.scope.push(byte.into()),
                _ => _ = write!(self.scope, "{byte:X}"),
            }
        }
    }

    /// Takes the name at the end of `scope`, unless it is taken.
    fn claim(&mut self, start: usize) -> bool {
        let span = start..self.scope.len();
        let name = &self.scope[start..];
        let hash = FxBuildHasher.hash_one(name);
        let is_free =
            self.taken.find(hash, |(_, other)| self.scope[other.clone()] == *name).is_none();
        if is_free {
            self.taken.insert_unique(hash, (hash, span.clone()), |entry| entry.0);
            self.spans.push(span);
        }
        is_free
    }

    fn release_since(&mut self, count: usize) {
        if count == 0 && self.spans.len() > self.taken.capacity() / 16 {
            self.scope.clear();
            self.spans.clear();
            self.taken.clear();
        }
        for span in self.spans.drain(count..).rev() {
            let hash = FxBuildHasher.hash_one(&self.scope[span.clone()]);
            _ = self
                .taken
                .find_entry(hash, |(_, other)| *other == span)
                .map(|entry| entry.remove());
            self.scope.truncate(span.start);
        }
    }

    #[inline]
    fn ask(&mut self, op: OpRef, candidates: impl Iterator<Item = Value>) {
        if let Some(suggest) = op.def().names.filter(|_| !self.generic) {
            self.candidates.clear();
            self.candidates.extend(candidates);
            suggest(self, op);
        }
    }

    #[inline]
    fn number(&mut self, value: Value) {
        let label = &mut self.names.values[value.index()];
        if label.name.is_empty() {
            label.name = self
                .names
                .pool
                .add([b"%", itoa::Buffer::new().format(self.counters.value).as_bytes()]);
            self.counters.value += 1;
        }
    }

    fn name_results(&mut self, op: OpRef) {
        let Some(first) = op.results().next() else { return };
        self.ask(op, op.results());
        self.number(first);
        if op.results().len() == 1 {
            return;
        }
        let labels = &mut self.names.values[first.index()..][..op.results().len()];
        for group in
            labels.chunk_by_mut(|_, next| next.name.is_empty()).filter(|group| group.len() > 1)
        {
            let name = group[0].name;
            (0..).zip(group).for_each(|(index, label)| *label = Label { name, index: Some(index) });
        }
    }

    fn name_inside(&mut self, op: OpRef) {
        let Some(body) = op.nested() else { return self.name_regions(op) };
        // With no name in scope, a body's names depend on nothing else, and any thread can give them.
        let inner = if !self.generic && self.spans.is_empty() {
            Names { later: Some(self.counters), ..Names::default() }
        } else {
            let outer = std::mem::replace(&mut self.names, Names::sized_for(body));
            self.name_regions(op);
            std::mem::replace(&mut self.names, outer)
        };
        self.names.nested.insert(op.id, inner);
    }

    fn name_regions(&mut self, op: OpRef) {
        for region in op.regions().rev() {
            let counters = self.counters;
            let claimed = self.spans.len();
            self.name_region(op, region);
            self.release_since(claimed);
            if !self.generic {
                self.counters = counters;
            }
        }
    }

    /// A region's own values come first; then the regions in it, from the last to the first.
    fn name_region(&mut self, owner: OpRef, region: RegionRef) {
        self.ask(owner, region.arguments().iter().copied());
        let mut holders = smallvec::SmallVec::<[OpRef; 8]>::new();
        for (number, block) in (0..).zip(region.blocks()) {
            self.names.blocks[block.id.index()] = number;
            for &argument in block.arguments() {
                let label = &mut self.names.values[argument.index()];
                if number == 0 && label.name.is_empty() {
                    label.name = self.names.pool.add([
                        b"%arg",
                        itoa::Buffer::new().format(self.counters.argument).as_bytes(),
                    ]);
                    self.counters.argument += 1;
                }
                self.number(argument);
            }
            for op in block.ops() {
                self.name_results(op);
                if op.has_regions() {
                    holders.push(op);
                }
            }
        }
        holders.into_iter().rev().for_each(|op| self.name_inside(op));
    }
}
