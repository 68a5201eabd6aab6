//! Products of vectors.

use smallvec::SmallVec;
use spirel_ir::affine::AffineMap;
use spirel_ir::prelude::*;
use spirel_ir::prop_types;

use super::{CombiningKind, Dim, Dims, dims_of, vector_of};
use crate::rules::{RANKED_VECTOR, check_count, check_same_element, check_type};

enums! {
    /// Whether a dimension of a contraction is kept or reduced.
    enum IteratorType = "vector.iterator_type", Bracketed {
        Parallel = "parallel" 0, Reduction = "reduction" 1,
    }
}

prop_types! {
    /// For `lhs`, `rhs` and `acc`, the element that each point of the iteration space uses.
    IndexingMaps<'a>: [&'a AffineMap; 3] = "an array of three affine maps", Full,
        |cx, attr| match attr.as_array(cx)? {
            [lhs, rhs, acc] => Some([lhs.as_map(cx)?, rhs.as_map(cx)?, acc.as_map(cx)?]),
            _ => None,
        },
        |cx, maps| cx.array(maps.map(|map| cx.map_attr(map.clone())));
    /// The kind of each dimension of the iteration space.
    IteratorTypes<'a>: SmallVec<[IteratorType; 4]> =
        "an array of \"parallel\" and \"reduction\"", Full,
        |cx, attr| attr.as_array(cx)?.iter().map(|kind| kind.as_enum(cx)).collect(),
        |cx, kinds| cx.array(kinds.into_iter().map(|kind| cx.enum_attr(kind)));
}

const FLOATS: Constraint =
    Constraint::new("a vector of floats", |cx, ty| ty.is_vector(cx) && ty.scalar(cx).is_float(cx));

ops! {
    family CONTRACT;

    shape { operands { lhs: FLOATS, rhs: FLOATS, acc: FLOATS } results { result: FLOATS } }
    /// `lhs * rhs + acc`, rounded once.
    op FMA = "vector.fma" {
        traits: [Pure, Elementwise],
        types: &[Same("lhs rhs acc result")],
        syntax: "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)",
    }

    shape {
        operands { lhs: RANKED_VECTOR, rhs: RANKED_VECTOR, acc: ANY }
        props { indexing_maps: IndexingMaps, iterator_types: IteratorTypes }
        options { kind: Defaulted<CombiningKind, 0> }
        results { result: ANY }
    }
    /// Combines into `acc` the product at each point of an iteration space.
    op Contraction = "vector.contract" {
        traits: [Pure],
        types: &[Same("result acc")],
        parse: parse_contraction,
        print: print_contraction,
        verify: verify_contraction,
    }

    shape {
        operands { lhs: RANKED_VECTOR, rhs: ANY, acc: (RANKED_VECTOR?) }
        options { kind: Defaulted<CombiningKind, 0> }
        results { result: RANKED_VECTOR }
    }
    /// Combines into `acc` the product of each element of `lhs` with each of `rhs`.
    op OuterProduct = "vector.outerproduct" {
        traits: [Pure],
        types: &[Same("result acc")],
        parse: parse_outer_product,
        print: print_outer_product,
        verify: verify_outer_product,
    }
}

impl Contraction<'_> {
    /// The size of each dimension of the iteration space.
    pub fn iteration_shape(self) -> spirel_ir::types::Shape {
        self.iteration_dims().unwrap_or_default().iter().map(|dim| dim.size).collect()
    }

    pub(super) fn iteration_dims(self) -> Result<Dims> {
        let cx = self.cx();
        let op = self.0;
        let mut space = vec![None::<Dim>; self.iterator_types().len()];
        for (map, ty) in self.indexing_maps().into_iter().zip(op.operand_types()) {
            let dims = dims_of(cx, ty);
            check_count(op, "dimensions in an indexing map", map.dims as usize, space.len())?;
            check_count(op, "results in an indexing map", map.results.len(), dims.len())?;
            let fits = crate::rules::is_projected_permutation(cx, map, false);
            ensure!(fits, op, "needs indexing maps whose results are distinct dimensions");
            for (at, dim) in map.results.iter().filter_map(|result| result.as_dim(cx)).zip(dims) {
                let known = space[at as usize].get_or_insert(dim);
                ensure!(
                    *known == dim,
                    op,
                    "has the sizes {} and {} for d{at}",
                    known.size,
                    dim.size
                );
            }
        }
        space
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| op.error("has a dimension that no operand uses"))
    }
}

fn parse_contraction(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let loc = p.loc();
    let traits = p.attr()?;
    let entries = traits
        .as_dict(cx)
        .ok_or_else(|| loc.error("expected a dictionary with `indexing_maps`"))?;
    let as_enum = |&kind: &Attr| {
        let bits = kind.as_str(cx).and_then(|name| IteratorType::DEF.value_of(name));
        bits.map_or(kind, |bits| cx.enum_attr(IteratorType::from_bits(bits)))
    };
    for entry in entries {
        let name = entry.name.as_str(cx).unwrap_or_default();
        let kinds = entry.value.as_array(cx).filter(|_| name == "iterator_types");
        state.set_named(
            cx,
            name,
            kinds.map_or(entry.value, |kinds| cx.array(kinds.iter().map(as_enum))),
        );
    }
    let names = p.operands()?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let mut types = p.types()?;
    p.expect("into")?;
    state.results.push(p.ty()?);
    types.push(state.results[0]);
    state.operands = p.resolve_all(&names, &types, loc)?;
    Ok(())
}

fn print_contraction(p: &mut Printer, op: OpRef) {
    const TRAITS: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];
    let cx = p.cx;
    let this = Contraction(op);
    let as_string =
        |kind: IteratorType| cx.string(IteratorType::DEF.name_of(kind.bits()).unwrap_or_default());
    let values = [
        op.attr(TRAITS[0]).unwrap_or(Attr::UNIT),
        cx.array(this.iterator_types().into_iter().map(as_string)),
        cx.enum_attr(this.kind()),
    ];
    p.text(" ").entries(TRAITS.into_iter().zip(values).map(|(name, value)| cx.named(name, value)));
    p.text(" ").values(op.operands()).attr_dict(op, &TRAITS);
    p.text(" : ").types(op.operand_types().take(2)).text(" into ").ty(op.result_type());
}

fn verify_contraction(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let this = Contraction(op);
    check_same_element(op, this.lhs(), this.rhs())?;
    let factor = op.operand_type(0).scalar(cx);
    ensure!(!factor.is_int(cx) || factor.is_signless_int(cx), op, "takes only signless integers");
    let rank = this.iteration_dims()?.len();
    let [lhs, rhs, acc] = this.indexing_maps();
    let uses = |map: &AffineMap, dim| map.results.contains(&cx.affine_dim(dim as u32));
    let kinds = this.iterator_types();
    let is_contracted =
        |dim: usize| kinds[dim] == IteratorType::Reduction && uses(lhs, dim) && uses(rhs, dim);
    ensure!((0..rank).any(is_contracted), op, "needs a reduction dimension that both factors use");
    let is_free =
        |dim| !uses(acc, dim) || (uses(lhs, dim) || uses(rhs, dim)) && !is_contracted(dim);
    ensure!(
        (0..rank).all(is_free),
        op,
        "may keep in its result only the other dimensions of its factors"
    );
    ensure!(op.result_type().rank(cx) != Some(0), op, "gives a scalar, not a vector of rank 0");
    this.kind().check(op, op.result_type().scalar(cx))
}

fn product_type(cx: &Context, lhs: Type, rhs: Type) -> Type {
    let dims: Dims = dims_of(cx, lhs).into_iter().chain(dims_of(cx, rhs)).collect();
    vector_of(cx, &dims, lhs.scalar(cx))
}

fn parse_outer_product(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let names = p.operands()?;
    ensure!(
        matches!(names.len(), 2 | 3),
        loc,
        "expected 2 or 3 operands, but found {}",
        names.len()
    );
    p.attr_dict(state)?;
    let lhs = p.colon_type()?;
    let () = p.expect(",")?;
    let rhs = p.ty()?;
    ensure!(lhs.is_vector(p.cx), loc, "expected a vector, but found {}", p.cx.show(lhs));
    let types = [lhs, rhs, product_type(p.cx, lhs, rhs)];
    state.operands = p.resolve_all(&names, &types[..names.len()], loc)?;
    state.results.push(types[2]);
    Ok(())
}

fn print_outer_product(p: &mut Printer, op: OpRef) {
    let cx = p.cx;
    let this = OuterProduct(op);
    let kind = this.acc().map(|_| cx.enum_attr(this.kind()));
    p.text(" ").values(op.operands()).optional_dict(op.attrs().with_entry(cx, "kind", kind));
    p.text(" : ").types(op.operand_types().take(2));
}

fn verify_outer_product(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let lhs = op.operand_type(0);
    let rhs = op.operand_type(1);
    let are_rows = lhs.rank(cx) == Some(1) && (!rhs.is_vector(cx) || rhs.rank(cx) == Some(1));
    ensure!(are_rows, op, "needs a vector of rank 1, and another or a scalar");
    let scales = !lhs.is_scalable(cx) || !rhs.is_vector(cx) || rhs.is_scalable(cx);
    ensure!(scales, op, "has a scalable `lhs`, so it needs a scalable `rhs`");
    check_same_element(op, op.operand(0), op.operand(1))?;
    check_type(op, "its result", op.result_type(), product_type(cx, lhs, rhs))?;
    OuterProduct(op).kind().check(op, lhs.scalar(cx))
}
