//! Building composites, and taking them apart.

use crate::prelude::*;

ops! {
    family COMPOSITE_OPS;

    shape {
        operands { constituents: [VALUE] }
        results { result: COMPOSITE }
    }
    /// Builds a composite from its members; a vector also from shorter vectors.
    op CompositeConstruct = "spirv.CompositeConstruct" {
        opcode: Opcode::CompositeConstruct,
        traits: [Pure],
        syntax: "$constituents attr-dict `:` `(` type(operands) `)` `->` type($result)",
        verify: verify_construct,
    }

    shape {
        operands { composite: COMPOSITE }
        props { indices: props::Words }
        results { component: VALUE }
    }
    /// The part of a composite that a path of indices leads to.
    op CompositeExtract = "spirv.CompositeExtract" {
        opcode: Opcode::CompositeExtract,
        traits: [Pure, UsableInSpecConstant],
        syntax: "$composite `` $indices attr-dict `:` type($composite)",
        infer: infer_extract,
        verify: |_, op| check_part(op, op.operand_type(0), op.result_type()),
        fold: folds::extract,
    }

    shape {
        operands { object: VALUE, composite: COMPOSITE }
        props { indices: props::Words }
        results { result: COMPOSITE }
    }
    /// A copy of a composite with one part replaced.
    op CompositeInsert = "spirv.CompositeInsert" {
        opcode: Opcode::CompositeInsert,
        traits: [Pure, UsableInSpecConstant],
        types: &[Same("composite result")],
        syntax: "$object `,` $composite `` $indices attr-dict `:` type($object) `into` type($composite)",
        verify: |_, op| check_part(op, op.result_type(), op.operand_type(0)),
    }

    shape {
        operands { vector: ANY_VECTOR, index: INTEGER }
        results { result: SCALAR }
    }
    /// The component of a vector at a computed index.
    op VectorExtractDynamic = "spirv.VectorExtractDynamic" {
        opcode: Opcode::VectorExtractDynamic,
        traits: [Pure],
        types: &[Derived("result", "vector", ELEMENT)],
        syntax: "$vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)",
    }

    shape {
        operands { vector: ANY_VECTOR, component: SCALAR, index: INTEGER }
        results { result: ANY_VECTOR }
    }
    /// A copy of a vector with the component at a computed index replaced.
    op VectorInsertDynamic = "spirv.VectorInsertDynamic" {
        opcode: Opcode::VectorInsertDynamic,
        traits: [Pure],
        types: &[Same("vector result"), Derived("component", "vector", ELEMENT)],
        syntax: "$component `,` $vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)",
    }

    shape {
        operands { vector1: ANY_VECTOR, vector2: ANY_VECTOR }
        props { components: props::Words }
        results { result: ANY_VECTOR }
    }
    /// Picks components out of two vectors; -1 picks an undefined one.
    op VectorShuffle = "spirv.VectorShuffle" {
        opcode: Opcode::VectorShuffle,
        traits: [Pure, UsableInSpecConstant],
        syntax: "attr-dict $components $vector1 `,` $vector2 `:` type($vector1) `,` type($vector2) `->` type($result)",
        verify: verify_shuffle,
    }
}

fn verify_construct(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let whole = op.result_type();
    let given = op.operands().len() as u32;
    if let Some((element, length)) = types::as_vector(cx, whole) {
        let mut elements = op.operand_types().map(|ty| types::component(cx, ty));
        elements.try_for_each(|ty| expect_type(op, "each component", element, ty))?;
        let total = op.operand_types().map(|ty| types::component_count(cx, ty)).sum();
        return expect_count(op, "components", length, total);
    }
    let wanted = types::group_matrix(cx, whole).map(|_| 1).or_else(|| types::member_count(cx, whole));
    let wanted = wanted.ok_or_else(|| op.error(format!("cannot build {}, which has no size", cx.show(whole))))?;
    expect_count(op, "operands", wanted, given)?;
    check_members(op, whole, op.operand_types())
}

/// Checks the types of the first members of `whole`.
pub(super) fn check_members(op: OpRef, whole: Type, found: impl Iterator<Item = Type>) -> Result {
    let cx = op.cx();
    for (index, found) in (0..).zip(found) {
        let wanted = types::member_type(cx, whole, index).unwrap_or(found);
        ensure!(wanted == found, op, "needs {} as member {index}, not {}", cx.show(wanted), cx.show(found));
    }
    Ok(())
}

/// The type that the `indices` attribute leads to, or what is wrong with it.
fn part_type(cx: &Context, whole: Type, indices: Option<Attr>) -> Result<Type, String> {
    let indices = indices.and_then(|attr| attr.as_array(cx)).unwrap_or_default();
    if indices.is_empty() {
        return Err("needs at least one index".into());
    }
    indices.iter().filter_map(|index| index.as_int(cx)).try_fold(whole, |ty, index| {
        let limit = types::member_count(cx, ty).unwrap_or(u32::MAX);
        let inside = u32::try_from(index).ok().filter(|&index| index < limit);
        let part = inside.and_then(|index| types::member_type(cx, ty, index));
        part.ok_or_else(|| format!("has the index {index}, but {} has no such member", cx.show(ty)))
    })
}

fn infer_extract(body: &Body, state: &mut OpState) -> Result {
    let part = part_type(body.cx(), body.ty(state.operands[0]), state.props[0]);
    state.results.push(part.map_err(|fault| state.loc.error(format!("`{}` {fault}", state.def.name)))?);
    Ok(())
}

fn check_part(op: OpRef, whole: Type, found: Type) -> Result {
    let wanted = part_type(op.cx(), whole, op.props()[0]).map_err(|fault| op.error(fault))?;
    expect_type(op, "the part that its indices lead to", wanted, found)
}

fn verify_shuffle(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let result = op.result_type();
    let picks = VectorShuffle(op).components();
    op.operand_types().try_for_each(|ty| expect_type(op, "each component", result.scalar(cx), ty.scalar(cx)))?;
    expect_count(op, "picked components", types::component_count(cx, result), picks.len() as u32)?;
    let total: u32 = op.operand_types().map(|ty| types::component_count(cx, ty)).sum();
    match picks.iter().find(|&&pick| pick >= total && pick != u32::MAX) {
        Some(&pick) => Err(op.error(format!("picks component {}, but has only {total}", pick as i32))),
        None => Ok(()),
    }
}
