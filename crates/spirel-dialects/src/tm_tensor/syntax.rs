//! The form that all these ops share: `{attributes} name(value) ins(...) outs(...) {...} -> types`.

use smallvec::SmallVec;
use spirel_ir::def::prop::{Presence, PropDef};
use spirel_ir::prelude::*;

use crate::syntax::{parse_ins_and_outs, parse_properties, print_ins_and_outs};

/// The required properties are written as `name(value)`, and the others among the attributes.
fn required_props(def: &OpDef) -> impl Iterator<Item = (usize, &'static PropDef)> + use<> {
    def.props.iter().enumerate().filter(|(_, prop)| prop.kind.presence == Presence::Required)
}

pub(super) fn parse_op(p: &mut Parser, state: &mut OpState) -> Result {
    // IREE's copy of the dialect has `<{...}>` where torch-mlir has `{...}`.
    parse_properties(p, state)?;
    for (at, prop) in required_props(state.def) {
        p.expect(prop.name)?;
        state.props[at] = p.between("(", ")", |p| p.short_attr(&prop.kind))?;
    }
    parse_ins_and_outs(p, state)?;
    if !state.def.regions.is_empty() {
        p.region(state, &[])?;
    }
    if p.eat("->") {
        state.results = p.types()?;
    }
    Ok(())
}

pub(super) fn print_op(p: &mut Printer, op: OpRef) {
    let placed: SmallVec<[_; 2]> = required_props(op.def()).map(|(_, prop)| prop.name).collect();
    p.attr_dict(op, &placed);
    for (at, prop) in required_props(op.def()) {
        p.text(" ").text(prop.name).text("(").short_attr(&prop.kind, op.props()[at]).text(")");
    }
    let (inputs, outputs) = op.operands().split_at(op.destination_range().start);
    print_ins_and_outs(p, op, inputs, outputs);
    for region in op.regions() {
        p.text(" ").region(op, region, RegionStyle::LABELLED);
    }
    if op.results().len() > 0 {
        p.text(" -> ").types(op.result_types());
    }
}
