//! Ops that MLIR has removed but programs still use. Each is read as the op that replaced it.

use spirel_ir::prelude::*;

use super::{Extract, Insert};

ops! {
    family RETIRED;

    shape {}
    /// The old spelling of `vector.extract` with an `index`, and read as that.
    op ExtractElement = "vector.extractelement" { parse: parse_extract, verify: refuse }
    /// The old spelling of `vector.insert` with an `index`, and read as that.
    op InsertElement = "vector.insertelement" { parse: parse_insert, verify: refuse }
}

fn refuse(_: &Verifier, op: OpRef) -> Result {
    Err(op.error("has no generic form; use `vector.extract` or `vector.insert`"))
}

/// Reads `%vector[%position : index] : vector<4xf32>`, and returns the vector's type and the position.
fn parse_place(p: &mut Parser, state: &mut OpState) -> Result<(Type, &'static [i64])> {
    let vector = p.operand()?;
    p.expect("[")?;
    if p.at_operand() {
        let position = p.operand()?;
        let ty = p.colon_type()?;
        state.operands.push(p.resolve(position, ty)?);
    }
    p.expect("]")?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    let position = &[DYNAMIC][..state.operands.len()];
    state.operands.insert(0, p.resolve(vector, ty)?);
    Ok((ty, position))
}

fn parse_extract(p: &mut Parser, state: &mut OpState) -> Result {
    *state = OpState::new(Extract::DEF, state.loc);
    let (ty, position) = parse_place(p, state)?;
    state.set(p.cx, Extract::PROPS.static_position, position);
    state.results.push(ty.scalar(p.cx));
    Ok(())
}

fn parse_insert(p: &mut Parser, state: &mut OpState) -> Result {
    *state = OpState::new(Insert::DEF, state.loc);
    let value = p.operand()?;
    p.expect(",")?;
    let (ty, position) = parse_place(p, state)?;
    state.operands.insert(0, p.resolve(value, ty.scalar(p.cx))?);
    state.set(p.cx, Insert::PROPS.static_position, position);
    state.results.push(ty);
    Ok(())
}
