//! Writing an op by its plan.

use super::{Action, Arg, Plan, Step};
use crate::def::EnumStyle;
use crate::def::prop::Form;
use crate::text::{Printer, RegionStyle};
use crate::{OpRef, Type, Value};

impl Arg {
    /// The operands or results that it names, or whose types it names.
    #[inline]
    pub fn values(self, op: OpRef) -> impl Iterator<Item = Value> + Clone {
        let groups = op.def().operands.len();
        let (operands, results) = match self {
            Arg::Operand(group) | Arg::Types(group) if group < groups => {
                (op.operand_group(group), None)
            }
            Arg::Types(group) => (&[][..], Some(op.result_group(group - groups))),
            Arg::AllOperands | Arg::OperandTypes => (op.operands(), None),
            Arg::ResultTypes => (&[][..], Some(op.results())),
            _ => (&[][..], None),
        };
        operands.iter().copied().chain(results.into_iter().flatten())
    }

    pub fn types(self, op: OpRef) -> impl Iterator<Item = Type> + Clone {
        self.values(op).map(move |value| op.ty(value))
    }

    #[inline]
    fn is_present(self, op: OpRef) -> bool {
        match self {
            Arg::Prop(at) => op.props()[at]
                .is_some_and(|attr| !op.def().props[at].kind.is_default(op.cx(), attr)),
            Arg::Region(at) => op.regions().nth(at).is_some_and(|region| !region.is_empty()),
            Arg::Successor(at) => at < op.successors().len(),
            _ => self.values(op).next().is_some(),
        }
    }
}

impl Plan {
    pub(crate) fn print(&self, p: &mut Printer, op: OpRef) {
        self.print_steps(p, op, &self.steps);
    }

    fn print_steps(&self, p: &mut Printer, op: OpRef, steps: &[Step]) {
        for step in steps {
            if step.space_before {
                p.mark(b' ');
            }
            match &step.action {
                Action::Literal(text) => _ = p.text(text),
                Action::Mark(mark) => _ = p.mark(*mark),
                Action::Operand(group) => _ = p.value(op.operand_group(*group)[0]),
                Action::Type(group) => _ = p.ty(op.ty(only_member(op, *group))),
                Action::Space | Action::Flag(_) => {}
                Action::Newline => _ = p.newline(),
                Action::Part(part) => print_part(p, op, *part),
                Action::AttrDict { keyword } => {
                    p.remaining_attrs(op, *keyword, self.placed_props, &[])
                }
                Action::FunctionType(inputs, results) => {
                    _ = p.function_type(inputs.types(op), results.types(op))
                }
                Action::Custom(directive, args) => (directive.print)(p, op, args),
                Action::Optional { anchor, present, .. } if anchor.is_present(op) => {
                    self.print_steps(p, op, present)
                }
                Action::Optional { absent, .. } if absent.is_empty() => {}
                Action::Optional { absent, .. } => self.print_steps(p, op, absent),
                Action::AnyOrder(clauses) => self.print_steps(p, op, clauses),
            }
        }
    }
}

#[inline]
fn only_member(op: OpRef, group: usize) -> Value {
    match group.checked_sub(op.def().operands.len()) {
        None => op.operand_group(group)[0],
        Some(group) => op.result_group(group).next().expect("the op is well formed"),
    }
}

fn print_part(p: &mut Printer, op: OpRef, part: Arg) {
    let def = op.def();
    let count = |arity| if arity == crate::def::Arity::Variadic { usize::MAX } else { 1 };
    match part {
        Arg::Operand(group) => p.values(op.operand_group(group)),
        Arg::AllOperands => p.values(op.operands()),
        Arg::Types(_) | Arg::OperandTypes | Arg::ResultTypes => p.types(part.types(op)),
        Arg::Prop(at) => {
            // MLIR writes such an enumerant with the space that follows its mnemonic in full form.
            let kind = &def.props[at].kind;
            let is_bare = matches!(kind.form, Form::Enum(def) if def.style == EnumStyle::Bare);
            p.text(if is_bare { " " } else { "" }).short_attr(kind, op.props()[at])
        }
        Arg::Successor(at) => {
            let blocks = op.successors().iter().skip(at).take(count(def.successors[at].arity));
            p.separated(blocks.copied(), Printer::successor)
        }
        Arg::Region(at) => {
            let regions = op.regions().skip(at).take(count(def.regions[at].arity));
            p.separated(regions, |p, region| p.region(op, region, RegionStyle::LABELLED))
        }
    };
}
