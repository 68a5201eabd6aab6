//! What has been read of an op, by group, before its operands are looked up.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Arg, Inference, Rule};
use crate::def::{Arity, Layout, Slot};
use crate::text::{OperandName, Parser};
use crate::{OpState, Result, Type, ensure};

pub(super) const MAX_GROUPS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Span(u32, u32);

impl Span {
    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

pub struct Draft<'s, 'a> {
    /// Takes properties, regions and successors directly.
    pub state: &'a mut OpState,
    pub(super) names: SmallVec<[OperandName<'s>; 8]>,
    pub(super) types: SmallVec<[Type; 8]>,
    name_spans: [Span; MAX_GROUPS],
    type_spans: [Span; MAX_GROUPS],
    /// A bit for each group whose one type is for all of its members.
    shared: u32,
}

impl<'s, 'a> Draft<'s, 'a> {
    #[inline]
    pub(super) fn new(state: &'a mut OpState) -> Self {
        let spans = [Span::default(); MAX_GROUPS];
        Self {
            state,
            names: SmallVec::new(),
            types: SmallVec::new(),
            name_spans: spans,
            type_spans: spans,
            shared: 0,
        }
    }

    pub fn set_operands(&mut self, arg: Arg, names: &[OperandName<'s>]) -> Result {
        let start = self.names.len();
        self.names.extend_from_slice(names);
        self.assign(arg, start..self.names.len())
    }

    pub fn set_types(&mut self, arg: Arg, types: &[Type]) -> Result {
        let start = self.types.len();
        self.types.extend_from_slice(types);
        self.assign(arg, start..self.types.len())
    }

    /// The operands read so far for a `$name`.
    pub fn operands(&self, arg: Arg) -> &[OperandName<'s>] {
        &self.names[self.name_spans[arg.index()].range()]
    }

    /// The types read so far for a `type($name)`.
    pub fn types(&self, arg: Arg) -> &[Type] {
        &self.types[self.type_spans[arg.index()].range()]
    }

    /// Makes a stretch of `names` or of `types` the members of `arg`.
    #[inline]
    pub(super) fn assign(&mut self, arg: Arg, range: Range<usize>) -> Result {
        let (def, span) = (self.state.def, Span(range.start as u32, range.end as u32));
        let (spans, slots, layout, what) = match arg {
            Arg::Operand(group) => (&mut self.name_spans[group..], &[][..], Layout::Fixed, ""),
            Arg::Types(group) => (&mut self.type_spans[group..], &[][..], Layout::Fixed, ""),
            Arg::AllOperands => {
                (&mut self.name_spans[..], def.operands, def.operand_layout, "operands")
            }
            Arg::OperandTypes => {
                (&mut self.type_spans[..], def.operands, def.operand_layout, "operand types")
            }
            _ => (
                &mut self.type_spans[def.operands.len()..],
                def.results,
                def.result_layout,
                "result types",
            ),
        };
        if what.is_empty() {
            spans[0] = span;
            return Ok(());
        }
        let least = slots.iter().filter(|slot| slot.arity == Arity::One).count();
        let fits =
            range.len() == least || range.len() > least && matches!(layout, Layout::Flexible(_));
        ensure!(
            fits,
            self.state.loc,
            "`{}` takes {least} {what}, but has {}",
            def.name,
            range.len()
        );
        for (group, target) in spans[..slots.len()].iter_mut().enumerate() {
            let part = layout.range(group, slots.len(), range.len(), || &[0; MAX_GROUPS]);
            *target = Span(span.0 + part.start as u32, span.0 + part.end as u32);
        }
        Ok(())
    }

    pub(super) fn slot(&self, group: usize) -> &'static Slot<crate::def::constraint::Constraint> {
        let def = self.state.def;
        def.operands.get(group).unwrap_or_else(|| &def.results[group - def.operands.len()])
    }

    #[inline]
    pub(super) fn infer(&mut self, p: &Parser, inference: Inference) -> Result {
        let (cx, def, loc) = (p.cx, self.state.def, self.state.loc);
        let type_of = |group| self.types(Arg::Types(group)).first().copied();
        let (target, ty) = match inference {
            Inference::Exact { target, make } => (target, Some(make(cx))),
            Inference::Rule(Rule::Same { target, source }) => (target, type_of(source)),
            Inference::Rule(Rule::OfProp { target, prop }) => {
                (target, self.state.props[prop].and_then(|attr| attr.ty(cx)))
            }
            Inference::Rule(Rule::Derived { target, source, by }) => {
                let (from, slot) = (type_of(source), self.slot(source));
                let derived = from.and_then(|ty| (by.derive)(cx, ty));
                if let (Some(from), None) = (from, derived) {
                    let (name, what, from) = (def.name, slot.constraint.what, cx.show(from));
                    return Err(
                        loc.error(format!("`{name}` needs {what} as `{}`, not {from}", slot.name))
                    );
                }
                (target, derived)
            }
        };
        self.shared |= u32::from(ty.is_some()) << target;
        self.set_types(Arg::Types(target), ty.as_slice())
    }

    /// Looks up the operands, and adds them and the result types to the state.
    #[inline]
    pub(super) fn finish(&mut self, p: &mut Parser<'s>) -> Result {
        let def = self.state.def;
        if def.operand_layout == Layout::Segmented {
            let spans = &self.name_spans[..def.operands.len()];
            self.state.segments = spans.iter().map(|span| span.1 - span.0).collect();
        }
        for (group, slot) in def.operands.iter().enumerate() {
            let (names, types) = (
                &self.names[self.name_spans[group].range()],
                &self.types[self.type_spans[group].range()],
            );
            let is_shared = self.shared & 1 << group != 0;
            let (count, typed) = (names.len(), types.len());
            ensure!(
                is_shared || count == typed,
                self.state.loc,
                "`{}` has {count} operands as `{}`, but {typed} types for them",
                def.name,
                slot.name
            );
            for (at, &name) in names.iter().enumerate() {
                self.state.operands.push(p.resolve(name, types[if is_shared { 0 } else { at }])?);
            }
        }
        for (group, slot) in (def.operands.len()..).zip(def.results) {
            if slot.arity == Arity::One || self.shared & 1 << group == 0 {
                self.state.results.extend_from_slice(&self.types[self.type_spans[group].range()]);
            }
        }
        Ok(())
    }
}

impl Arg {
    /// The number of the group, property, region or successor that it names.
    pub fn index(self) -> usize {
        match self {
            Arg::Operand(at)
            | Arg::Types(at)
            | Arg::Prop(at)
            | Arg::Region(at)
            | Arg::Successor(at) => at,
            Arg::AllOperands | Arg::OperandTypes | Arg::ResultTypes => 0,
        }
    }
}
