//! What has been read of an op, by group, before its operands are looked up.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Arg, Inference, Rule};
use crate::def::{Arity, Layout, MAX_GROUPS};
use crate::text::{OperandName, Parser};
use crate::{OpState, Result, Type, ensure};

#[derive(Clone, Copy, Default)]
struct Span(u32, u32);

impl Span {
    #[inline]
    fn one(at: usize) -> Self {
        Self(at as u32, at as u32 + 1)
    }

    #[inline]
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

    #[inline]
    pub(super) fn set_operand(&mut self, group: usize, name: OperandName<'s>) {
        self.name_spans[group] = Span::one(self.names.len());
        self.names.push(name);
    }

    #[inline]
    pub(super) fn set_type(&mut self, group: usize, ty: Type) {
        self.type_spans[group] = Span::one(self.types.len());
        self.types.push(ty);
    }

    pub fn set_operands(&mut self, arg: Arg, names: &[OperandName<'s>]) -> Result {
        let start = self.names.len();
        self.names.extend(names.iter().copied());
        self.assign(arg, start..self.names.len())
    }

    pub fn set_types(&mut self, arg: Arg, types: &[Type]) -> Result {
        let start = self.types.len();
        self.types.extend(types.iter().copied());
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
        let def = self.state.def;
        let span = Span(range.start as u32, range.end as u32);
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

    #[inline]
    pub(super) fn infer(&mut self, p: &Parser, inference: Inference) -> Result {
        let cx = p.cx;
        let def = self.state.def;
        let loc = self.state.loc;
        let type_of = |group| self.types(Arg::Types(group)).first().copied();
        let (target, ty) = match inference {
            Inference::Exact { target, make } => (target, Some(make(cx))),
            Inference::Rule(Rule::Same { target, source }) => {
                let Span(start, end) = self.type_spans[source];
                self.shared |= u32::from(start < end) << target;
                self.type_spans[target] = Span(start, end.min(start + 1));
                return Ok(());
            }
            Inference::Rule(Rule::OfProp { target, prop }) => {
                (target, self.state.props[prop].and_then(|attr| attr.ty(cx)))
            }
            Inference::Rule(Rule::Derived { target, source, by }) => {
                let from = type_of(source);
                let slot = def.group(source);
                let derived = from.and_then(|ty| (by.derive)(cx, ty));
                if let (Some(from), None) = (from, derived) {
                    let name = def.name;
                    let what = slot.constraint.what;
                    let from = cx.show(from);
                    return Err(
                        loc.error(format!("`{name}` needs {what} as `{}`, not {from}", slot.name))
                    );
                }
                (target, derived)
            }
        };
        if let Some(ty) = ty {
            self.shared |= 1 << target;
            self.set_type(target, ty);
        }
        Ok(())
    }

    /// Looks up the operands, and adds them and the result types to the state.
    #[inline]
    pub(super) fn finish(&mut self, p: &mut Parser<'s>) -> Result {
        let def = self.state.def;
        if def.operand_layout == Layout::Segmented {
            let spans = &self.name_spans[..def.operands.len()];
            self.state.segments = spans.iter().map(|span| span.1 - span.0).collect();
        }
        let all_names = self.names.as_slice();
        let all_types = self.types.as_slice();
        let spans = self.name_spans.iter().zip(&self.type_spans);
        for (group, (slot, (names, types))) in def.operands.iter().zip(spans).enumerate() {
            let names = &all_names[names.range()];
            let types = &all_types[types.range()];
            if let (&[name], &[ty]) = (names, types) {
                self.state.operands.push(p.resolve(name, ty)?);
                continue;
            }
            let is_shared = self.shared & 1 << group != 0;
            let count = names.len();
            let typed = types.len();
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
                for &ty in &all_types[self.type_spans[group].range()] {
                    self.state.results.push(ty);
                }
            }
        }
        Ok(())
    }
}

impl Arg {
    /// The number of the group, property, region or successor that it names.
    #[inline]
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
