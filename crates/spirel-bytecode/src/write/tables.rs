//! The tables of strings, dialects, op names and properties.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Buffer;
use crate::format::since;

/// Distinct items, numbered in the order of their first use.
pub struct Table<T> {
    pub items: Vec<T>,
    indices: FxHashMap<T, usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    /// The index of `item`, which is cloned only if it is new.
    pub fn index(&mut self, item: impl Borrow<T>) -> usize {
        let item = item.borrow();
        if let Some(&index) = self.indices.get(item) {
            return index;
        }
        self.indices.insert(item.clone(), self.items.len());
        self.items.push(item.clone());
        self.items.len() - 1
    }
}

impl Table<&[u8]> {
    /// Their lengths from the last to the first, then the strings, each with a zero at its end.
    pub fn encode_strings(&self) -> Buffer {
        let mut out = Buffer::default();
        out.size(self.items.len());
        for string in self.items.iter().rev() {
            out.size(string.len() + 1);
        }
        for string in &self.items {
            out.bytes(string).byte(0);
        }
        out
    }
}

impl Table<Buffer> {
    pub fn encode_properties(&self) -> Buffer {
        let mut out = Buffer::default();
        out.size(self.items.len());
        for properties in &self.items {
            out.sized(&properties.0);
        }
        out
    }
}

pub struct OpName {
    /// An index into the dialects.
    pub dialect: usize,
    /// An index into the strings.
    pub mnemonic: usize,
    pub is_registered: bool,
}

/// The dialects, which are indices of strings, and then the op names in groups of one dialect.
pub fn encode_names(dialects: &Table<usize>, op_names: &[OpName], version: u64) -> Buffer {
    let mut out = Buffer::default();
    out.size(dialects.items.len());
    for &name in &dialects.items {
        if version >= since::DIALECT_VERSIONS {
            let has_version = false;
            out.flagged(name, has_version);
        } else {
            out.size(name);
        }
    }
    if version >= since::OP_NAME_COUNT {
        out.size(op_names.len());
    }
    for group in op_names.chunk_by(|a, b| a.dialect == b.dialect) {
        out.size(group[0].dialect).size(group.len());
        for name in group {
            if version >= since::PROPERTIES {
                out.flagged(name.mnemonic, name.is_registered);
            } else {
                out.size(name.mnemonic);
            }
        }
    }
    out
}
