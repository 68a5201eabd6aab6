//! Indices that are computed from others.

use spirel_ir::prelude::*;
use spirel_ir::text::{Arg, Directive};

use super::compose::{fold_linearize, fold_map, simplify_apply, simplify_delinearize};
use super::scope::is_only_dimension;
use super::{parse_applied_map, print_applied};
use crate::mixed::{Mixed, MixedList, check_list};
use crate::rules::check_count;
use crate::syntax::parse_indices;

const BASIS: Directive = Directive { name: "Basis", parse: parse_basis, print: print_basis };

ops! {
    family APPLY;

    shape {
        operands { map_operands: [INDEX] }
        props { map: prop::Map }
        results { result: INDEX }
        with { traits: [Pure], parse: parse_apply, print: print_apply, fold: fold_map }
    }
    /// The only result of a map.
    op Apply = "affine.apply" { verify: verify_apply, canonicalize: simplify_apply }
    /// The least result of a map.
    op Min = "affine.min" { verify: verify_map }
    /// The greatest result of a map.
    op Max = "affine.max" { verify: verify_map }

    shape {
        operands { linear_index: INDEX, dynamic_basis: [INDEX] }
        props { static_basis: prop::I64s }
        results { multi_index: [INDEX] }
    }
    /// Splits a row-major position into one index for each size. The first size may be left out.
    op DelinearizeIndex = "affine.delinearize_index" {
        traits: [Pure],
        syntax: "$linear_index `into` custom<Basis>($dynamic_basis, $static_basis) attr-dict \
                 `:` type($multi_index)",
        directives: &[BASIS],
        verify: verify_delinearize,
        canonicalize: simplify_delinearize,
    }

    shape {
        operands { multi_index: [INDEX], dynamic_basis: [INDEX] }
        props { static_basis: prop::I64s }
        options { disjoint: prop::ShownFlag }
        results { linear_index: INDEX }
    }
    /// Joins indices into a row-major position. The first size may be left out.
    op LinearizeIndex = "affine.linearize_index" {
        traits: [Pure],
        syntax: "(`disjoint` $disjoint^)? ` ` `[` $multi_index `]` \
                 `by` custom<Basis>($dynamic_basis, $static_basis) attr-dict \
                 `:` type($linear_index)",
        directives: &[BASIS],
        verify: verify_linearize,
        fold: fold_linearize,
    }
}

impl DelinearizeIndex<'_> {
    /// The size for each index but the first.
    pub fn inner_basis(self) -> MixedList {
        inner_sizes(self.static_basis(), self.dynamic_basis(), self.multi_index().len())
    }
}

impl LinearizeIndex<'_> {
    /// The size for each index but the first.
    pub fn inner_basis(self) -> MixedList {
        inner_sizes(self.static_basis(), self.dynamic_basis(), self.multi_index().len())
    }
}

fn inner_sizes(constants: &[i64], operands: &[Value], indices: usize) -> MixedList {
    Mixed::list(constants, operands).into_iter().skip(constants.len() + 1 - indices).collect()
}

fn parse_apply(p: &mut Parser, state: &mut OpState) -> Result {
    if state.def.kind == Apply::KIND {
        let map;
        (map, state.operands) = parse_applied_map(p)?;
        state.props[Apply::PROPS.map.index] = Some(map);
    } else {
        // MLIR does not mind where the dimensions of a minimum or a maximum end.
        p.prop(state, Apply::PROPS.map)?;
        state.operands = parse_indices(p, "(", ")")?;
        if p.at("[") {
            state.operands.extend(parse_indices(p, "[", "]")?);
        }
    }
    state.results.push(Type::INDEX);
    p.attr_dict(state)
}

fn print_apply(p: &mut Printer, op: OpRef) {
    let map = op.props()[Apply::PROPS.map.index].unwrap_or(Attr::UNIT);
    print_applied(p.text(" "), map, Apply(op).map().dims, op.operands());
    p.attr_dict(op, &["map"]);
}

fn verify_map(_: &Verifier, op: OpRef) -> Result {
    ensure!(!Apply(op).map().results.is_empty(), op, "needs a map that has a result");
    check_count(op, "dimensions and symbols", op.operands().len(), Apply(op).map().inputs())
}

fn verify_apply(v: &Verifier, op: OpRef) -> Result {
    let map = Apply(op).map();
    verify_map(v, op)?;
    check_count(op, "results in its map", map.results.len(), 1)?;
    let mut symbols = op.operands()[map.dims as usize..].iter();
    let misuses =
        op.block().is_some_and(|block| symbols.any(|&symbol| is_only_dimension(block, symbol)));
    ensure!(!misuses, op, "uses a dimension as a symbol");
    Ok(())
}

fn parse_basis<'s>(p: &mut Parser<'s>, draft: &mut Draft<'s, '_>, args: &[Arg]) -> Result {
    let (operands, constants) = p.index_list("(", ")")?;
    draft.state.props[args[1].index()] = Some(p.cx.dense_array(Type::I64, &constants));
    draft.set_operands(args[0], &operands)
}

fn print_basis(p: &mut Printer, op: OpRef, args: &[Arg]) {
    let constants = op.props()[args[1].index()].and_then(|attr| attr.as_dense_array(op.cx()));
    p.text("(")
        .index_list(op.operand_group(args[0].index()), constants.unwrap_or_default())
        .text(")");
}

fn check_basis(op: OpRef, constants: &[i64], operands: &[Value], indices: usize) -> Result {
    let fits = indices > 0 && (indices - 1..=indices).contains(&constants.len());
    ensure!(fits, op, "has {indices} indices, but {} sizes in its basis", constants.len());
    check_list(op, "basis", constants, operands)
}

fn verify_delinearize(_: &Verifier, op: OpRef) -> Result {
    let this = DelinearizeIndex(op);
    let are_positive = this.static_basis().iter().all(|&size| size > 0 || size == DYNAMIC);
    ensure!(are_positive, op, "needs positive sizes in its basis");
    check_basis(op, this.static_basis(), this.dynamic_basis(), this.multi_index().len())
}

fn verify_linearize(_: &Verifier, op: OpRef) -> Result {
    let this = LinearizeIndex(op);
    check_basis(op, this.static_basis(), this.dynamic_basis(), this.multi_index().len())
}
