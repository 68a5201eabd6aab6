//! What the names of values stand for. Leaving a region costs nothing for each name.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::Value;
use crate::text::is_same;

/// Consecutive values, and the region that named them.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub first: Value,
    pub count: u32,
    scope: u32,
}

/// A name with its hash, so that a table of many can grow without reading the whole text again.
#[derive(Clone, Copy)]
struct Name<'s> {
    hash: u32,
    text: &'s str,
}

impl PartialEq for Name<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && is_same(self.text, other.text)
    }
}

impl<'s> Name<'s> {
    #[inline]
    fn new(text: &'s str) -> Self {
        Self { hash: FxBuildHasher.hash_one(text) as u32, text }
    }

    /// The table reads both ends of 64 bits.
    fn table_hash(self) -> u64 {
        u64::from(self.hash) << 32 | u64::from(self.hash)
    }
}

/// What the names that are not numbers stand for.
#[derive(Default)]
struct Named<'s>(HashTable<(Name<'s>, Option<Binding>)>);

impl<'s> Named<'s> {
    #[inline]
    fn get(&self, name: Name) -> Option<Binding> {
        self.0.find(name.table_hash(), |entry| entry.0 == name)?.1
    }

    #[inline]
    fn slot(&mut self, name: Name<'s>) -> &mut Option<Binding> {
        let hash = name.table_hash();
        let entry = self.0.entry(hash, |entry| entry.0 == name, |entry| entry.0.table_hash());
        &mut entry.or_insert((name, None)).into_mut().1
    }
}

pub(super) struct Bindings<'s> {
    /// For `%0`, `%1` and so on, below `number_limit`.
    numbered: Vec<Option<Binding>>,
    number_limit: usize,
    named: Named<'s>,
    /// For each region so far, whether it is still being read.
    is_open: Vec<bool>,
    scope: u32,
    /// The first region of the body being read. Names from earlier ones are hidden.
    body_scope: u32,
    /// Hidden names that this body, or one around it, has used again.
    shadowed: Vec<(&'s str, Binding)>,
    /// How many names the body being read has defined.
    defined: usize,
}

/// What to go back to after the regions of an isolated op.
pub(super) struct OuterBody {
    scope: u32,
    shadowed: usize,
    pub defined: usize,
}

impl<'s> Bindings<'s> {
    /// For a text of this length, which bounds the table of numbers.
    pub fn new(text_bytes: usize) -> Self {
        let (numbered, named, shadowed) = Default::default();
        let number_limit = text_bytes / 8;
        let is_open = vec![true];
        Self {
            numbered,
            number_limit,
            named,
            is_open,
            scope: 0,
            body_scope: 0,
            shadowed,
            defined: 0,
        }
    }

    /// One with no names, which keeps the same numbers in its table.
    pub fn empty_like(&self) -> Self {
        Self { number_limit: self.number_limit, ..Self::new(0) }
    }

    /// Whether `piece` has given a name that is in use here.
    pub fn clashes_with(&self, piece: &Self) -> bool {
        let clashes =
            |own: &Option<Binding>| own.is_some_and(|own| self.is_open[own.scope as usize]);
        let mut numbered = self.numbered.iter().zip(&piece.numbered);
        numbered.any(|(own, other)| other.is_some() && clashes(own))
            || piece.named.0.iter().any(|&(name, _)| clashes(&self.named.get(name)))
    }

    /// Gives the names that are still in use in `piece` to what its values have become.
    pub fn take_over(&mut self, piece: &Self, renumber: impl Fn(Value) -> Value) {
        let scope = self.scope;
        let taken = |binding: &Option<Binding>| {
            let binding = binding.filter(|binding| piece.is_open[binding.scope as usize])?;
            Some(Binding { first: renumber(binding.first), scope, ..binding })
        };
        self.numbered.resize(self.numbered.len().max(piece.numbered.len()), None);
        for (own, other) in self.numbered.iter_mut().zip(&piece.numbered) {
            *own = taken(other).or(*own);
        }
        for (name, other) in &piece.named.0 {
            if let Some(binding) = taken(other) {
                *self.named.slot(*name) = Some(binding);
            }
        }
        self.defined += piece.defined;
    }

    /// A name that begins with a digit is all digits. `%07` is not `%7`.
    #[inline]
    fn number(&self, name: &str) -> Option<usize> {
        match name.as_bytes() {
            [_, b'0'] => Some(0),
            [_, digits @ ..] if matches!(digits, [b'1'..=b'9', ..]) && digits.len() <= 9 => {
                let number =
                    digits.iter().fold(0, |all, digit| all * 10 + usize::from(digit - b'0'));
                (number < self.number_limit).then_some(number)
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn slot(&mut self, name: &'s str) -> &mut Option<Binding> {
        let Some(number) = self.number(name) else { return self.named.slot(Name::new(name)) };
        if number >= self.numbered.len() {
            self.numbered.resize(number + 64, None);
        }
        &mut self.numbered[number]
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<Binding> {
        match self.number(name) {
            Some(number) => self.get_numbered(number),
            None => self.in_scope(self.named.get(Name::new(name))),
        }
    }

    /// None too for a number that is so high that it counts as a name.
    #[inline]
    pub fn get_numbered(&self, number: usize) -> Option<Binding> {
        self.in_scope(*self.numbered.get(number)?)
    }

    #[inline]
    fn in_scope(&self, slot: Option<Binding>) -> Option<Binding> {
        slot.filter(|found| found.scope >= self.body_scope && self.is_open[found.scope as usize])
    }

    /// Gives `name` to `count` values, or else returns the value that has it already.
    #[inline]
    pub fn define(&mut self, name: &'s str, first: Value, count: u32) -> Result<(), Value> {
        let new = Binding { first, count, scope: self.scope };
        self.defined += 1;
        match self.slot(name).replace(new).filter(|old| self.is_open[old.scope as usize]) {
            Some(old) if old.scope >= self.body_scope => return Err(old.first),
            Some(hidden) => self.shadowed.push((name, hidden)),
            None => {}
        }
        Ok(())
    }

    /// Returns what [`Self::leave_region`] needs.
    pub fn enter_region(&mut self) -> u32 {
        self.is_open.push(true);
        std::mem::replace(&mut self.scope, self.is_open.len() as u32 - 1)
    }

    pub fn leave_region(&mut self, outer: u32) {
        self.is_open[std::mem::replace(&mut self.scope, outer) as usize] = false;
    }

    pub fn enter_body(&mut self) -> OuterBody {
        OuterBody {
            scope: std::mem::replace(&mut self.body_scope, self.is_open.len() as u32),
            shadowed: self.shadowed.len(),
            defined: std::mem::take(&mut self.defined),
        }
    }

    pub fn leave_body(&mut self, outer: OuterBody) {
        (self.body_scope, self.defined) = (outer.scope, outer.defined);
        for (name, binding) in self.shadowed.split_off(outer.shadowed) {
            *self.slot(name) = Some(binding);
        }
    }
}
