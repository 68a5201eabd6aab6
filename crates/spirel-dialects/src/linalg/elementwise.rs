//! The op that states which function it applies, and how it indexes its operands.

use spirel_ir::affine::AffineMap;
use spirel_ir::prelude::*;

use super::ElementwiseKind;
use super::payload::Payload;
use super::structured::STRUCTURED;
use super::syntax::{parse_named_operands, parse_stated_maps, print_with_maps};
use super::verify::{check_operand_counts, verify_structured};
use crate::rules::SHAPED;

ops! {
    family ELEMENTWISE;

    shape {
        operands { inputs: [ANY], outputs: [SHAPED] }
        props { function = "kind": ElementwiseKind }
        options { indexing_maps: Option<prop::Array> }
        results { result_tensors: [TENSOR] }
        regions { contents: ONE_BLOCK }
    }
    /// Applies a function at each position. Its own maps may transpose or repeat the inputs.
    op ElementwiseOp = "linalg.elementwise" {
        structured: &STRUCTURED,
        parse: parse_elementwise,
        print: print_elementwise,
        verify: |_, op| check_operand_counts(op, ElementwiseOp(op).function().arity()),
        verify_regions: verify_structured,
    }
}

/// The identity for each of these operands, at the rank of the last.
fn default_maps(body: &Body, operands: &[Value]) -> Attr {
    let cx = body.cx();
    let rank = operands.last().and_then(|&output| body.ty(output).rank(cx)).unwrap_or(0);
    let identity = cx.map_attr(AffineMap::identity(cx, rank as u32));
    cx.array(operands.iter().map(|_| identity))
}

fn parse_elementwise(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let props = ElementwiseOp::PROPS;
    p.expect("kind")?;
    p.expect("=")?;
    let loc = p.loc();
    let kind = p.attr()?.as_enum::<ElementwiseKind>(cx);
    let kind = kind.ok_or_else(|| loc.error("expected a `#linalg.elementwise_kind`"))?;
    state.set(cx, props.function, kind);
    parse_stated_maps(p, state)?;
    parse_named_operands(p, state, kind.arity(), Payload::Apply(kind))?;
    if state.props[props.indexing_maps.index].is_none() {
        state.props[props.indexing_maps.index] = Some(default_maps(&p.body, &state.operands));
    }
    Ok(())
}

fn print_elementwise(p: &mut Printer, op: OpRef) {
    let kind = p.cx.enum_attr(ElementwiseOp(op).function());
    p.text(" kind=").attr(kind);
    print_with_maps(p, op, Some(default_maps(op.body, op.operands())));
}
