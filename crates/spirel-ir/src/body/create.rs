//! Creating ops.

use std::mem::take;

use super::*;
use crate::def::{Arity, Layout};

impl Body {
    /// Creates an op that is in no block yet. Takes regions, successors and segments from `state`.
    pub fn create(&mut self, state: &mut OpState) -> Op {
        let parts = OpParts {
            results: &[&state.results],
            operands: &[&state.operands],
            props: &state.props,
            successors: &[],
        };
        let op = self.create_plain(state.def, state.loc, &parts);
        self.ops[op].attrs = state.attrs;
        let is_plain = state.def.regions.is_empty()
            && state.segments.is_empty()
            && state.successors.is_empty()
            && state.regions.is_empty()
            && state.nested.is_none();
        if !is_plain {
            let extra = Extra {
                owner: op.into(),
                segments: take(&mut state.segments),
                regions: take(&mut state.regions),
                successors: take(&mut state.successors),
                nested: state.nested.take(),
            };
            self.add_extra(op, extra);
        }
        op
    }

    /// Creates an op that is in no block yet, with its regions empty.
    #[inline(always)]
    pub(crate) fn compose(&mut self, def: &'static OpDef, loc: Loc, parts: &OpParts) -> Op {
        let op = self.create_plain(def, loc, parts);
        let is_segmented = def.operand_layout == Layout::Segmented;
        if is_segmented || !def.regions.is_empty() || !parts.successors.is_empty() {
            let mut extra = Extra { owner: op.into(), ..Extra::default() };
            for group in parts.operands.iter().filter(|_| is_segmented) {
                extra.segments.push(group.len() as u32);
            }
            for &successor in parts.successors.iter().copied().flatten() {
                extra.successors.push(successor);
            }
            self.add_extra(op, extra);
        }
        op
    }

    /// Creates an op with no regions, successors or segments, which is in no block yet.
    #[inline(always)]
    pub(crate) fn create_plain(&mut self, def: &'static OpDef, loc: Loc, parts: &OpParts) -> Op {
        let op = self.ops.next_key();
        let first_result = self.values.len();
        for &types in parts.results {
            for &ty in types {
                self.values.push(ValueData { ty, owner: Owner::Op(op), first_use: NONE });
            }
        }
        let first_operand = self.operands.len();
        for &values in parts.operands {
            values.iter().for_each(|&value| self.push_operand(op, value));
        }
        let first_prop = self.props.len() as u32;
        for index in 0..def.props.len() {
            self.props.push(parts.props.get(index).copied().flatten());
        }
        self.census.count(def);
        self.note(op);
        self.ops.push(OpData {
            def,
            kind: def.kind,
            loc,
            parent: None.into(),
            prev: None.into(),
            next: None.into(),
            operands: Run::of(first_operand..self.operands.len()),
            results: Run::of(first_result..self.values.len()),
            first_prop,
            attrs: Attr::EMPTY_DICT,
            extra: 0,
        })
    }

    /// Gives `op` its `extra`, and an empty region for each declared one that this lacks.
    fn add_extra(&mut self, op: Op, mut extra: Extra) {
        let def = self.ops[op].def;
        let declared = def.regions.iter().filter(|slot| slot.arity == Arity::One).count();
        if def.has(Trait::Isolated) {
            let nested = extra.nested.get_or_insert_with(|| Box::new(Body::new(&self.cx)));
            while nested.roots.len() < declared {
                nested.add_root();
            }
        } else {
            while extra.regions.len() < declared {
                extra.regions.push(self.new_region());
            }
        }
        for &region in &extra.regions {
            self.regions[region].parent = op.into();
        }
        self.ops[op].extra = self.extras.len() as u32;
        self.extras.push(extra);
    }
}
