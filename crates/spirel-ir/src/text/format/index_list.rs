//! `[%i, 4]`: a list whose entries are each an operand or a constant.

use super::{Arg, Directive, Draft};
use crate::text::{OperandNames, Parser, Printer};
use crate::types::Shape;
use crate::{DYNAMIC, OpRef, Result, Type, Value};

/// Takes the operands, and an `array<i64>` that is [`DYNAMIC`] where one of them stands.
pub(super) static DYNAMIC_INDEX_LIST: Directive =
    Directive { name: "DynamicIndexList", parse, print };

fn parse<'s>(p: &mut Parser<'s>, draft: &mut Draft<'s, '_>, args: &[Arg]) -> Result {
    let (operands, constants) = p.index_list("[", "]")?;
    draft.state.props[args[1].index()] = Some(p.cx.dense_array(Type::I64, &constants));
    draft.set_operands(args[0], &operands)
}

fn print(p: &mut Printer, op: OpRef, args: &[Arg]) {
    let constants = op.props()[args[1].index()].and_then(|attr| attr.as_dense_array(op.cx()));
    p.text("[")
        .index_list(op.operand_group(args[0].index()), constants.unwrap_or_default())
        .text("]");
}

impl<'s> Parser<'s> {
    pub fn index_list(&mut self, open: &str, close: &str) -> Result<(OperandNames<'s>, Shape)> {
        let mut operands = OperandNames::new();
        let mut constants = Shape::new();
        self.list(open, close, |p| {
            if p.at_operand() {
                operands.push(p.operand()?);
                constants.push(DYNAMIC);
            } else {
                constants.push(p.integer()?);
            }
            Ok(())
        })?;
        Ok((operands, constants))
    }
}

impl Printer<'_> {
    /// The entries of such a list, with no brackets.
    pub fn index_list(&mut self, operands: &[Value], constants: &[i64]) -> &mut Self {
        let mut operands = operands.iter();
        self.separated(constants, |p, &constant| {
            match (constant == DYNAMIC).then(|| operands.next()) {
                Some(Some(&operand)) => p.value(operand),
                _ => p.number(constant),
            }
        })
    }
}
