//! Reading the functions of a large binary on several threads.
//!
//! Each thread has a copy of the reader. Its work counts only if it has named no new symbol, since
//! names depend on the order in which they are given. Otherwise all is read again in order, which
//! also finds the first error.

use std::ops::Range;

use spirel_ir::grammar::Opcode;
use spirel_ir::prelude::*;

use super::Reader;
use super::binary::Index;
use super::constants::Form;
use super::values::ValueTable;

impl Reader<'_> {
    /// The op for each function and graph.
    pub(super) fn functions(&mut self) -> Result<Vec<OpState>> {
        let outline = self.outline;
        outline.functions.iter().for_each(|range| _ = self.symbol(range.start));
        for &index in &outline.globals {
            if self.inst(index).id != 0 && !self.forms.contains_key(&index) {
                self.symbol(index);
            }
        }
        match self.functions_in_parallel() {
            Some(functions) => Ok(functions),
            None => outline.functions.iter().map(|range| self.function_or_graph(range)).collect(),
        }
    }

    fn function_or_graph(&mut self, range: &Range<Index>) -> Result<OpState> {
        match self.inst(range.start).opcode {
            Opcode::GraphARM => self.graph(range.clone()),
            _ => self.function(range.clone()),
        }
    }

    fn functions_in_parallel(&self) -> Option<Vec<OpState>> {
        let cx = self.cx;
        let all = &self.outline.functions;
        let weight = self.binary.insts.len();
        // Whether an operation becomes a symbol depends on which functions use it.
        let has_operations = || self.forms.values().any(|form| matches!(form, Form::Operation(_)));
        if all.len() < 2 || !cx.is_parallel(weight) || has_operations() {
            return None;
        }
        // A reader that has failed is in no state to go on.
        let read = |reader: &mut Option<Self>, range| {
            let function = reader.as_mut()?.function_or_graph(range).ok();
            reader.take_if(|it| {
                function.is_none() || it.symbols.named.len() != self.symbols.named.len()
            });
            reader.as_ref().and(function)
        };
        let ranges = all.iter().collect();
        cx.map_parallel_with(ranges, weight, || Some(self.fork()), read).into_iter().collect()
    }

    fn fork(&self) -> Self {
        Self {
            annotations: self.annotations.clone(),
            dictionaries: Default::default(),
            symbols: self.symbols.clone(),
            types: self.types.clone(),
            forms: self.forms.clone(),
            defs: self.defs.clone(),
            layouts: Default::default(),
            rejected: self.rejected.clone(),
            values: ValueTable::new(self.binary),
            ..*self
        }
    }
}
