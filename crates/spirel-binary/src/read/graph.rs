//! ARM's graphs, whose inputs and outputs are instructions.

use std::ops::Range;

use spirel_ir::grammar::Opcode;
use spirel_ir::prelude::*;
use spirel_ir::types::TypeList;
use spirel_spirv as spirv;

use super::Reader;
use super::binary::{Index, Inst};
use crate::edges::Values;

impl Reader<'_> {
    pub(super) fn graph(&mut self, range: Range<Index>) -> Result<OpState> {
        let cx = self.cx;
        let inst = self.inst(range.start);
        let graph_type = self.inst(self.binary.definition(inst, inst.ty)?);
        ensure!(graph_type.opcode == Opcode::TypeGraphARM, inst, "its type is no graph type");
        let ([count], ids) = graph_type.split()?;
        let types: TypeList =
            ids.iter().map(|&id| self.ty(graph_type, id)).collect::<Result<_>>()?;
        let too_few = || graph_type.error("it has fewer types than inputs");
        let (inputs, results) = types.split_at_checked(count as usize).ok_or_else(too_few)?;

        let mut body = self.new_body();
        let entry = body.add_block(body.roots()[0]);
        let arguments: Values =
            inputs.iter().map(|&ty| body.add_argument(entry, ty, inst.loc)).collect();
        let b = &mut Builder::at_end(cx, &mut body, entry);
        let mut outputs = vec![None; results.len()];
        for index in range.start + 1..range.end {
            let inner = self.inst(index);
            b.loc = self.loc_of(index, None, None);
            match inner.opcode {
                Opcode::GraphInputARM => {
                    let position =
                        self.position(inner, inner.exactly::<1>()?[0], arguments.len())?;
                    self.values.set(index, arguments[position]);
                }
                Opcode::GraphSetOutputARM => {
                    let [value, position] = inner.exactly()?;
                    let position = self.position(inner, position, outputs.len())?;
                    outputs[position] = Some(self.value(b, inner, value)?);
                }
                _ => self.op(b, index, false)?,
            }
        }
        let outputs: Option<Values> = outputs.into_iter().collect();
        b.loc = inst.loc;
        spirv::GraphOutputsARM::build(
            b,
            &outputs.ok_or_else(|| inst.error("it does not set all its outputs"))?,
        );

        let name = self.symbol(range.start);
        let mut state = OpState::new(spirv::GraphARM::DEF, inst.loc);
        state.set_named(cx, "sym_name", name);
        state.set_named(cx, "function_type", cx.type_attr(cx.function_type(inputs, results)));
        let is_entry = |inst: &Inst| {
            inst.opcode == Opcode::GraphEntryPointARM
                && inst.inputs.first() == Some(&self.inst(range.start).id)
        };
        let is_entry = self.outline.globals.iter().any(|&index| is_entry(self.inst(index)));
        state.set_named(cx, "entry_point", Attr::bool(is_entry));
        state.nested = Some(body);
        Ok(state)
    }

    /// The number in the constant `id`, which must be below `count`.
    fn position(&mut self, user: &Inst, id: u32, count: usize) -> Result<usize> {
        let constant = self.scalar(self.inst(self.binary.definition(user, id)?), false)?;
        let position =
            constant.and_then(|constant| usize::try_from(constant.as_int(self.cx)?).ok());
        position
            .filter(|&position| position < count)
            .ok_or_else(|| user.error("the graph has no such input or output"))
    }
}
