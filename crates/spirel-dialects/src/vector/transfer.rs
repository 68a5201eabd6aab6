//! Reading and writing a box of elements that may be permuted, masked and partly out of bounds.

use smallvec::SmallVec;
use spirel_ir::affine::AffineMap;
use spirel_ir::interfaces::Footprint;
use spirel_ir::prelude::*;
use spirel_ir::prop_types;
use spirel_ir::text::OperandName;

use super::memory::{BASE, check_written_tensor};
use super::{Dim, Dims, MASK, dims_of, vector_of};
use crate::rules::{check_count, check_indices, check_type, is_projected_permutation};
use crate::syntax::parse_indices;

pub type BoolList = SmallVec<[bool; 8]>;

prop_types! {
    /// `[true, false]`.
    Bools<'a>: BoolList = "an array of `true` and `false`", Full,
        |cx, attr| attr.as_array(cx)?.iter().map(|flag| flag.as_bool()).collect(),
        |cx, flags| cx.array(flags.into_iter().map(Attr::bool));
}

ops! {
    family TRANSFER;

    shape {
        operands { base: BASE, indices: [INDEX], padding: ANY, mask: (MASK?) }
        props { permutation_map: prop::Map, in_bounds: Bools }
        results { vector: VECTOR }
    }
    /// Reads a box of elements. Those that are masked off or out of bounds are `padding`.
    op TransferRead = "vector.transfer_read" {
        reads: "base",
        access: ("base", Footprint::Transfer),
        types: &[Derived("padding", "base", ELEMENT)],
        parse: parse_read,
        print: print_transfer,
        verify: verify_transfer,
    }

    shape {
        operands { value_to_store: VECTOR, base: BASE, indices: [INDEX], mask: (MASK?) }
        props { permutation_map: prop::Map, in_bounds: Bools }
        results { result: (TENSOR?) }
    }
    /// Writes a box of elements, but for those that are masked off or out of bounds.
    op TransferWrite = "vector.transfer_write" {
        writes: "base",
        access: ("base", Footprint::Transfer),
        updates: "base",
        parse: parse_write,
        print: print_transfer,
        verify: verify_transfer,
    }
}

/// What a read and a write have in common.
pub struct Transfer<'a> {
    pub base: Value,
    pub indices: &'a [Value],
    pub mask: Option<Value>,
    pub vector_type: Type,
    /// For each dimension of the vector, the one of `base` that it runs along, or 0 to repeat.
    pub map: &'a AffineMap,
    pub in_bounds: BoolList,
}

impl<'a> Transfer<'a> {
    pub fn of(op: OpRef<'a>) -> Option<Self> {
        let (base, indices, vector) = match op.kind() {
            TransferRead::KIND => (op.operand(0), TransferRead(op).indices(), op.result(0)),
            TransferWrite::KIND => (op.operand(1), TransferWrite(op).indices(), op.operand(0)),
            _ => return None,
        };
        // Both ops have their mask and their properties in the same places.
        let shared = TransferRead(op);
        let mask = shared.mask();
        let map = shared.permutation_map();
        let in_bounds = shared.in_bounds();
        Some(Self { base, indices, mask, vector_type: op.ty(vector), map, in_bounds })
    }

    /// For each dimension of a mask, the one of the vector that it is. They are in the order of
    /// `base`.
    pub fn mask_dims(&self, cx: &Context) -> SmallVec<[usize; 4]> {
        mask_dims(cx, self.map)
    }

    pub(super) fn mask_type(&self, cx: &Context) -> Type {
        mask_type(cx, self.map, self.vector_type)
    }
}

fn mask_dims(cx: &Context, map: &AffineMap) -> SmallVec<[usize; 4]> {
    let along = |at: &usize| map.results[*at].as_dim(cx);
    let mut order: SmallVec<_> = (0..map.results.len()).filter(|at| along(at).is_some()).collect();
    order.sort_unstable_by_key(along);
    order
}

fn mask_type(cx: &Context, map: &AffineMap, vector: Type) -> Type {
    let dims = dims_of(cx, vector);
    let dims: Dims =
        mask_dims(cx, map).into_iter().filter_map(|at| dims.get(at).copied()).collect();
    vector_of(cx, if dims.is_empty() { &[Dim::UNIT] } else { &dims }, Type::I1)
}

/// The map of a transfer that states none: the trailing dimensions of `base`, in order.
fn default_map(cx: &Context, base: Type, vector: Type) -> Option<AffineMap> {
    let rank = base.rank(cx)?;
    let shape = vector.shape(cx)?;
    if rank == 0 && shape == [1] {
        return Some(AffineMap {
            results: [cx.affine_constant(0)].into_iter().collect(),
            ..AffineMap::default()
        });
    }
    let results = shape.len().checked_sub(base.element(cx)?.rank(cx).unwrap_or(0))?;
    (results <= rank).then(|| AffineMap::minor_identity(cx, rank as u32, results as u32))
}

/// Reads the rest of a transfer, from its mask on. Returns the mask, and the types of the base and
/// the vector.
fn parse_tail(p: &mut Parser, state: &mut OpState) -> Result<(Option<Value>, Type, Type)> {
    let cx = p.cx;
    let props = TransferRead::PROPS;
    let mask: Option<OperandName> = p.eat(",").then(|| p.operand()).transpose()?;
    p.attr_dict(state)?;
    let loc = p.loc();
    let first = p.colon_type()?;
    let () = p.expect(",")?;
    let second = p.ty()?;
    let (base, vector) =
        if state.def.kind == TransferRead::KIND { (first, second) } else { (second, first) };
    ensure!((BASE.accepts)(cx, base), loc, "expected {}, but found {}", BASE.what, cx.show(base));
    ensure!(vector.is_vector(cx), loc, "expected a vector, but found {}", cx.show(vector));
    let stated = state.props[props.permutation_map.index];
    let map = stated.map_or_else(|| default_map(cx, base, vector), |map| map.as_map(cx).cloned());
    let map = map.ok_or_else(|| {
        loc.error(format!(
            "a transfer of {} in {} needs a `permutation_map`",
            cx.show(vector),
            cx.show(base)
        ))
    })?;
    if state.props[props.in_bounds.index].is_none() {
        state.set(cx, props.in_bounds, BoolList::from_elem(false, map.results.len()));
    }
    state.set(cx, props.permutation_map, &map);
    let mask = mask.map(|mask| p.resolve(mask, mask_type(cx, &map, vector))).transpose()?;
    Ok((mask, base, vector))
}

fn parse_read(p: &mut Parser, state: &mut OpState) -> Result {
    let base = p.operand()?;
    let indices = parse_indices(p, "[", "]")?;
    let () = p.expect(",")?;
    let padding = p.operand()?;
    let (mask, base_type, vector) = parse_tail(p, state)?;
    state.add_group(p.resolve(base, base_type)?);
    state.add_group(&indices[..]);
    state.add_group(p.resolve(padding, base_type.element(p.cx).unwrap_or(base_type))?);
    state.add_group(mask);
    state.results.push(vector);
    Ok(())
}

fn parse_write(p: &mut Parser, state: &mut OpState) -> Result {
    let value = p.operand()?;
    let () = p.expect(",")?;
    let base = p.operand()?;
    let indices = parse_indices(p, "[", "]")?;
    let (mask, base_type, vector) = parse_tail(p, state)?;
    state.add_group(p.resolve(value, vector)?);
    state.add_group(p.resolve(base, base_type)?);
    state.add_group(&indices[..]);
    state.add_group(mask);
    state.results.extend(base_type.is_tensor(p.cx).then_some(base_type));
    Ok(())
}

fn print_transfer(p: &mut Printer, op: OpRef) {
    let Some(Transfer { base, indices, vector_type, map, in_bounds, .. }) = Transfer::of(op) else {
        return;
    };
    let (before, types) = match op.kind() {
        TransferRead::KIND => (1, [op.ty(base), vector_type]),
        _ => (2, [vector_type, op.ty(base)]),
    };
    p.text(" ").values(&op.operands()[..before]).text("[").values(indices).text("]");
    for &operand in &op.operands()[before + indices.len()..] {
        p.text(", ").value(operand);
    }
    let is_minor = *map == AffineMap::minor_identity(p.cx, map.dims, map.results.len() as u32);
    let elided = [
        if is_minor { "permutation_map" } else { "" },
        if in_bounds.contains(&true) { "" } else { "in_bounds" },
    ];
    p.attr_dict(op, &elided).text(" : ").types(types);
}

fn verify_transfer(v: &Verifier, op: OpRef) -> Result {
    let Some(transfer) = Transfer::of(op) else { return Ok(()) };
    let cx = v.cx;
    let Transfer { base, map, vector_type, .. } = &transfer;
    let element = crate::element_of(op, *base);
    let is_read = op.kind() == TransferRead::KIND;
    ensure!(op.attr("masked").is_none(), op, "no longer takes `masked`; state `in_bounds` instead");
    check_indices(op, *base, transfer.indices)?;
    let row_bits = |ty: Type| {
        let width = i128::from(ty.scalar(cx).bit_width(cx).unwrap_or(0));
        width * i128::from(dims_of(cx, ty).last().map_or(1, |last| last.size))
    };
    let fits = row_bits(*vector_type).checked_rem(row_bits(element)) == Some(0);
    ensure!(
        fits,
        op,
        "cannot make the rows of {} from {}",
        cx.show(*vector_type),
        cx.show(element)
    );
    let rank = vector_type.rank(cx).unwrap_or(0).checked_sub(element.rank(cx).unwrap_or(0));
    let rank =
        rank.ok_or_else(|| op.error("has a vector of lower rank than the elements of its base"))?;
    check_count(op, "results in its map", map.results.len(), rank)?;
    check_count(op, "dimensions in its map", map.dims as usize, transfer.indices.len())?;
    check_count(op, "entries in `in_bounds`", transfer.in_bounds.len(), rank)?;
    let or_zero = if is_read { " or 0" } else { "" };
    ensure!(
        is_projected_permutation(cx, map, is_read),
        op,
        "needs a map whose results are distinct dimensions{or_zero}"
    );
    if let Some(mask) = transfer.mask {
        ensure!(!element.is_vector(cx), op, "takes no mask where the elements are vectors");
        check_type(op, "its mask", op.ty(mask), transfer.mask_type(cx))?;
    }
    if is_read { Ok(()) } else { check_written_tensor(op, *base) }
}
