//! Reading an op by its plan.

use super::{Action, Arg, Draft, Plan, Step};
use crate::def::{Arity, Layout};
use crate::text::Parser;
use crate::{Attr, OpDef, OpState, Result, ensure};

impl Plan {
    pub(crate) fn parse(&self, p: &mut Parser, state: &mut OpState) -> Result {
        let mut draft = Draft::new(state);
        read_steps(p, &mut draft, &self.steps)?;
        self.inferences.iter().try_for_each(|&inference| draft.infer(p, inference))?;
        draft.finish(p)?;
        drop(draft);
        state.def.infer.map_or(Ok(()), |infer| infer(&p.body, state))
    }
}

fn read_steps<'s>(p: &mut Parser<'s>, draft: &mut Draft<'s, '_>, steps: &[Step]) -> Result {
    for step in steps {
        match &step.action {
            Action::Literal(text) => p.expect(text)?,
            Action::Mark(mark) => p.expect_mark(*mark)?,
            Action::Operand(group) => draft.set_operand(*group, p.operand()?),
            Action::Type(group) => draft.set_type(*group, p.ty()?),
            Action::Space | Action::Newline => {}
            Action::Part(part) => read_part(p, draft, *part)?,
            Action::Flag(at) => draft.state.props[*at] = Some(Attr::UNIT),
            Action::AttrDict { keyword: false } => p.attr_dict(draft.state)?,
            Action::AttrDict { keyword: true } => p.attr_dict_with_keyword(draft.state)?,
            Action::Custom(directive, args) => (directive.parse)(p, draft, args)?,
            Action::FunctionType(inputs, results) => {
                let types = p.function_type()?;
                draft.set_types(*inputs, &types.0)?;
                draft.set_types(*results, &types.1)?;
            }
            Action::Optional { first_byte, present, absent, .. } => {
                if first_byte.is_none_or(|byte| byte == p.peek())
                    && begins(p, draft.state.def, present)
                {
                    read_steps(p, draft, present)?;
                } else if !absent.is_empty() {
                    read_steps(p, draft, absent)?;
                }
            }
            Action::AnyOrder(clauses) => {
                let mut seen = 0_u64;
                while let Some(at) =
                    (0..clauses.len()).find(|&at| begins(p, draft.state.def, &clauses[at..=at]))
                {
                    ensure!(seen & 1 << at == 0, p.loc(), "this clause is given twice");
                    seen |= 1 << at;
                    read_steps(p, draft, &clauses[at..=at])?;
                }
            }
        }
    }
    Ok(())
}

/// Whether the text goes on with the first of `steps`.
#[inline]
pub(super) fn begins(p: &Parser, def: &OpDef, steps: &[Step]) -> bool {
    let first = steps.iter().find(|step| !matches!(step.action, Action::Space | Action::Newline));
    match first.map(|step| &step.action) {
        Some(Action::Literal(text)) => p.at(text),
        Some(Action::Mark(mark)) => p.peek() == *mark,
        Some(Action::Operand(_) | Action::Part(Arg::Operand(_) | Arg::AllOperands)) => {
            p.at_operand()
        }
        Some(Action::Part(Arg::Prop(at))) => p.at_prop(&def.props[*at].kind),
        Some(Action::Part(Arg::Region(_))) => p.at("{"),
        Some(Action::Part(Arg::Successor(_))) => p.at("^"),
        Some(Action::Type(_) | Action::Part(_)) => p.at_type(),
        Some(Action::Optional { present, .. }) => begins(p, def, present),
        _ => false,
    }
}

#[inline]
fn read_many<'s>(
    p: &mut Parser<'s>,
    arity: Arity,
    comes_next: impl Fn(&Parser<'s>) -> bool,
    mut read: impl FnMut(&mut Parser<'s>) -> Result,
) -> Result {
    match arity {
        Arity::Optional | Arity::Variadic if !comes_next(p) => Ok(()),
        Arity::One | Arity::Optional => read(p),
        Arity::Variadic => p.separated(read),
    }
}

fn read_part<'s>(p: &mut Parser<'s>, draft: &mut Draft<'s, '_>, part: Arg) -> Result {
    let def = draft.state.def;
    let whole = |layout, count| {
        if (layout, count) == (Layout::Fixed, 1) { Arity::One } else { Arity::Variadic }
    };
    let arity = match part {
        Arg::Operand(group) | Arg::Types(group) => def.group(group).arity,
        Arg::AllOperands | Arg::OperandTypes => whole(def.operand_layout, def.operands.len()),
        Arg::ResultTypes => whole(def.result_layout, def.results.len()),
        Arg::Region(at) => def.regions[at].arity,
        Arg::Successor(at) => def.successors[at].arity,
        Arg::Prop(at) => {
            return p.short_attr(&def.props[at].kind).map(|attr| draft.state.props[at] = attr);
        }
    };
    match part {
        Arg::Region(_) => {
            read_many(p, arity, |p| p.at("{"), |p| p.region(draft.state, &[]).map(drop))
        }
        Arg::Successor(_) => read_many(
            p,
            arity,
            |p| p.at("^"),
            |p| p.successor().map(|block| draft.state.successors.push(block)),
        ),
        Arg::Operand(_) | Arg::AllOperands => {
            let start = draft.names.len();
            read_many(p, arity, Parser::at_operand, |p| {
                p.operand().map(|name| draft.names.push(name))
            })?;
            draft.assign(part, start..draft.names.len())
        }
        _ => {
            let start = draft.types.len();
            read_many(p, arity, Parser::at_type, |p| p.ty().map(|ty| draft.types.push(ty)))?;
            draft.assign(part, start..draft.types.len())
        }
    }
}
