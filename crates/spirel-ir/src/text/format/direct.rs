//! The quick way to read the most common ops: those with a few operands whose values are known.
//!
//! It looks each operand up at once, and keeps no names. It gives up on anything else, errors too,
//! and the op is then read again with a [`Draft`](super::Draft), which has all the messages.

use std::ops::Range;

use super::parse::begins;
use super::{Action, Arg, Inference, Plan, Rule, Step};
use crate::def::prop::Presence;
use crate::def::{Arity, Layout};
use crate::text::Parser;
use crate::{Attr, OpDef, OpParts, Type, Value};

/// The most operands, properties and groups.
const MOST: usize = 8;

/// What has been read of an op.
pub(in crate::text) struct Direct {
    def: &'static OpDef,
    operands: [Value; MOST],
    operand_count: usize,
    /// Where the members of each group of operands start and end.
    members: [(u8, u8); MOST],
    /// That of the first member of each group. Those of results follow those of operands.
    types: [Option<Type>; MOST],
    /// A bit for each group of operands whose types the text has still to give or to imply.
    untyped: u8,
    props: [Option<Attr>; MOST],
}

/// Whether it is worth a try for `def`, whose syntax is `steps`.
pub(super) fn suits(def: &OpDef, steps: &[Step]) -> bool {
    def.regions.is_empty()
        && def.successors.is_empty()
        && def.infer.is_none()
        && def.operand_layout != Layout::Segmented
        && def.result_layout == Layout::Fixed
        && def.operands.len() + def.results.len() <= MOST
        && def.props.len() <= MOST
        && is_in_order(def, steps, &mut 0)
}

/// Whether `steps` name the groups of operands in their declared order and before their types.
/// `named` counts the groups so far.
fn is_in_order(def: &OpDef, steps: &[Step], named: &mut usize) -> bool {
    steps.iter().all(|step| match &step.action {
        &(Action::Operand(group) | Action::Part(Arg::Operand(group))) => {
            std::mem::replace(named, group + 1) <= group
        }
        Action::Part(Arg::AllOperands) => std::mem::replace(named, def.operands.len()) == 0,
        &(Action::Type(group) | Action::Part(Arg::Types(group))) => {
            group < *named || group >= def.operands.len()
        }
        Action::Optional { present, absent, .. } => {
            is_in_order(def, present, named) && is_in_order(def, absent, named)
        }
        Action::Custom(..) | Action::FunctionType(..) | Action::AnyOrder(_) => false,
        _ => true,
    })
}

impl Direct {
    #[inline]
    pub fn new(def: &'static OpDef) -> Self {
        Self {
            def,
            operands: [Value::from_u32(0); MOST],
            operand_count: 0,
            members: [(0, 0); MOST],
            types: [None; MOST],
            untyped: 0,
            props: [None; MOST],
        }
    }

    /// Reads a well-formed op by `plan`, and hands its parts to `add`.
    #[inline]
    pub fn read<T>(
        &mut self,
        p: &mut Parser,
        plan: &Plan,
        add: impl FnOnce(&mut Parser, &OpParts) -> Option<T>,
    ) -> Option<T> {
        let def = self.def;
        self.read_steps(p, &plan.steps)?;
        plan.inferences.iter().try_for_each(|&inference| self.infer(p, inference))?;

        let mut groups = def.operands.iter().zip(&self.types);
        let mut props = def.props.iter().zip(&self.props);
        check(self.untyped == 0)?;
        check(groups.all(|(slot, ty)| ty.is_some() || slot.arity != Arity::One))?;
        check(props.all(|(prop, it)| it.is_some() || prop.kind.presence != Presence::Required))?;
        let mut results = [Type::NONE; MOST];
        let results = &mut results[..def.results.len()];
        for (result, &ty) in results.iter_mut().zip(&self.types[def.operands.len()..]) {
            *result = ty?;
        }
        let operands = &self.operands[..self.operand_count];
        add(
            p,
            &OpParts {
                results: &[results],
                operands: &[operands],
                props: &self.props,
                successors: &[],
            },
        )
    }

    fn read_steps(&mut self, p: &mut Parser, steps: &[Step]) -> Option<()> {
        let def = self.def;
        for step in steps {
            match &step.action {
                Action::Space | Action::Newline => {}
                Action::Mark(mark) => check(p.eat_mark(*mark))?,
                Action::Literal(text) => check(p.eat(text))?,
                Action::Operand(group) => self.read_operand(p, *group)?,
                Action::Type(group) => self.read_type(p, *group)?,
                Action::AttrDict { keyword: false } => check(p.peek() != b'{')?,
                Action::Optional { first_byte, present, absent, .. } => {
                    if first_byte.is_none_or(|byte| byte == p.peek()) && begins(p, def, present) {
                        self.read_steps(p, present)?;
                    } else if !absent.is_empty() {
                        self.read_steps(p, absent)?;
                    }
                }
                Action::Flag(at) => self.props[*at] = Some(Attr::UNIT),
                Action::Part(part) => self.read_part(p, *part)?,
                _ => return None,
            }
        }
        Some(())
    }

    fn read_part(&mut self, p: &mut Parser, part: Arg) -> Option<()> {
        let def = self.def;
        match part {
            Arg::Prop(at) => self.props[at] = p.short_attr(&def.props[at].kind).ok()?,
            Arg::Operand(group) if def.operands[group].arity == Arity::Variadic => {
                let mut has_more = p.at_operand();
                while has_more {
                    self.read_operand(p, group)?;
                    has_more = p.eat_mark(b',');
                }
            }
            Arg::AllOperands if def.operand_layout == Layout::Fixed => {
                for group in 0..def.operands.len() {
                    check(group == 0 || p.eat_mark(b','))?;
                    self.read_operand(p, group)?;
                }
            }
            Arg::Types(group) if !self.members(group).is_empty() => {
                for (number, at) in self.members(group).enumerate() {
                    check(number == 0 || p.eat_mark(b','))?;
                    check(p.ty().ok()? == p.body.ty(self.operands[at]))?;
                }
                // The list would go on, and be too long.
                check(p.peek() != b',')?;
                self.untyped &= !(1 << group);
            }
            Arg::ResultTypes if def.results.len() == 1 => self.read_type(p, def.operands.len())?,
            _ => return None,
        }
        Some(())
    }

    #[inline]
    fn members(&self, group: usize) -> Range<usize> {
        let (start, end) = self.members[group];
        start.into()..end.into()
    }

    #[inline(always)]
    fn read_operand(&mut self, p: &mut Parser, group: usize) -> Option<()> {
        let value = p.known_operand()?;
        *self.operands.get_mut(self.operand_count)? = value;
        if self.types[group].is_none() {
            self.types[group] = Some(p.body.ty(value));
            self.untyped |= 1 << group;
            self.members[group].0 = self.operand_count as u8;
        }
        self.operand_count += 1;
        self.members[group].1 = self.operand_count as u8;
        Some(())
    }

    #[inline(always)]
    fn read_type(&mut self, p: &mut Parser, group: usize) -> Option<()> {
        let ty = p.ty().ok()?;
        self.require(p, group, ty)
    }

    #[inline]
    fn infer(&mut self, p: &Parser, inference: Inference) -> Option<()> {
        let (target, ty) = match inference {
            Inference::Exact { target, make } => (target, make(p.cx)),
            Inference::Rule(Rule::Same { target, source }) => (target, self.types[source]?),
            Inference::Rule(Rule::Derived { target, source, by }) => {
                (target, (by.derive)(p.cx, self.types[source]?)?)
            }
            Inference::Rule(Rule::OfProp { target, prop }) => (target, self.props[prop]?.ty(p.cx)?),
        };
        self.require(p, target, ty)
    }

    /// Gives a result the type `ty`, or checks that a group of operands has it.
    #[inline(always)]
    fn require(&mut self, p: &Parser, group: usize, ty: Type) -> Option<()> {
        if group >= self.def.operands.len() {
            self.types[group] = Some(ty);
            return Some(());
        }
        self.untyped &= !(1 << group);
        check(self.operands[self.members(group)].iter().all(|&value| p.body.ty(value) == ty))
    }
}

#[inline(always)]
fn check(holds: bool) -> Option<()> {
    holds.then_some(())
}
