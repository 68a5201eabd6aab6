//! Constraints, kinds of property and checks that several dialects share.

use smallvec::SmallVec;
use spirel_ir::affine::AffineMap;
use spirel_ir::prelude::*;
use spirel_ir::prop_types;
use spirel_ir::types::Shape;

pub(crate) const INT_OR_FLOAT: Constraint =
    Constraint::new("an integer or a float", |cx, ty| ty.is_int(cx) || ty.is_float(cx));
pub(crate) const INT_OR_INDEX: Constraint =
    Constraint::new("an integer or index", |cx, ty| ty.is_int_or_index(cx));
pub(crate) const RANKED_VECTOR: Constraint =
    Constraint::new("a vector of rank 1 or more", |cx, ty| {
        ty.is_vector(cx) && ty.rank(cx) != Some(0)
    });
pub(crate) const ANY_TENSOR: Constraint = Constraint::new("a tensor", |cx, ty| ty.is_tensor(cx));
pub(crate) const SHAPED: Constraint = Constraint::new("a ranked tensor or memref", |cx, ty| {
    ty.shape(cx).is_some() && !ty.is_vector(cx)
});

prop_types! {
    /// A number of bytes that an address is a multiple of.
    Alignment<'a>: i64 = "an i64 constant that is a power of two", Typed(Type::I64),
        |cx, attr| typed_int(cx, attr, Type::I64).filter(|&bytes| is_power_of_two(bytes)),
        |cx, bytes| cx.int(Type::I64, bytes);
    /// How long prefetched data should stay in the cache.
    Locality<'a>: i64 = "an i32 constant from 0 to 3", Typed(Type::I32),
        |cx, attr| typed_int(cx, attr, Type::I32).filter(|hint| (0..=3).contains(hint)),
        |cx, hint| cx.int(Type::I32, hint);
    /// `[1, 2]`, as an array of attributes.
    IntArray<'a>: Shape = "an array of i64 constants", Full,
        int_array, |cx, values| int_array_attr(cx, &values);
}

pub(crate) fn is_power_of_two(number: i64) -> bool {
    u64::try_from(number).is_ok_and(u64::is_power_of_two)
}

pub(crate) fn typed_int(cx: &Context, attr: Attr, ty: Type) -> Option<i64> {
    attr.as_int(cx).filter(|_| attr.ty(cx) == Some(ty))
}

pub(crate) fn int_array(cx: &Context, attr: Attr) -> Option<Shape> {
    attr.as_array(cx)?.iter().map(|&item| typed_int(cx, item, Type::I64)).collect()
}

pub(crate) fn int_array_attr(cx: &Context, values: &[i64]) -> Attr {
    cx.array(values.iter().map(|&value| cx.int(Type::I64, value)))
}

/// The shape of a value; that of a scalar is empty.
pub fn shape_of(op: OpRef<'_>, value: Value) -> &[i64] {
    op.ty(value).shape(op.cx()).unwrap_or_default()
}

/// The element type of a shaped value; that of a scalar is its own type.
pub fn element_of(op: OpRef, value: Value) -> Type {
    op.ty(value).element(op.cx()).unwrap_or(op.ty(value))
}

/// Whether two sizes, strides or offsets can be equal at run time.
pub(crate) fn may_be_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

pub(crate) fn all_may_be_equal(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| may_be_equal(a, b))
}

pub(crate) fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Checks that `op` has as many `what` as it should.
#[inline]
pub(crate) fn check_count(op: OpRef, what: &str, found: usize, wanted: usize) -> Result {
    ensure!(found == wanted, op, "has the wrong number of {what}: {found} instead of {wanted}");
    Ok(())
}

/// Checks that there is one index for each dimension of `base`.
#[inline]
pub(crate) fn check_indices(op: OpRef, base: Value, indices: &[Value]) -> Result {
    check_count(op, "indices", indices.len(), shape_of(op, base).len())
}

#[inline]
pub(crate) fn check_type(op: OpRef, what: &str, found: Type, wanted: Type) -> Result {
    let cx = op.cx();
    ensure!(found == wanted, op, "needs {} as {what}, not {}", cx.show(wanted), cx.show(found));
    Ok(())
}

pub(crate) fn check_types(
    op: OpRef,
    what: &str,
    found: impl Iterator<Item = Type> + Clone,
    wanted: impl Iterator<Item = Type> + Clone,
) -> Result {
    ensure!(
        found.clone().eq(wanted.clone()),
        op,
        "needs ({}) as {what}, not ({})",
        op.cx().show_types(wanted),
        op.cx().show_types(found)
    );
    Ok(())
}

pub(crate) fn check_same_element(op: OpRef, a: Value, b: Value) -> Result {
    let cx = op.cx();
    let a = element_of(op, a);
    let b = element_of(op, b);
    ensure!(a == b, op, "needs one element type, but has {} and {}", cx.show(a), cx.show(b));
    Ok(())
}

/// Checks that two values can have the same shape at run time.
pub(crate) fn check_compatible_shapes(op: OpRef, a: Value, b: Value) -> Result {
    let cx = op.cx();
    let a = op.ty(a);
    let b = op.ty(b);
    let fits = match (a.shape(cx), b.shape(cx)) {
        (Some(a), Some(b)) => all_may_be_equal(a, b),
        _ => a.element(cx).is_some() == b.element(cx).is_some(),
    };
    ensure!(fits, op, "needs one shape, but has {} and {}", cx.show(a), cx.show(b));
    Ok(())
}

/// Checks that what the regions of `op` hand back with a `ReturnLike` op fits its results.
pub(crate) fn check_yields(_: &Verifier, op: OpRef) -> Result {
    let ends = op.regions().flat_map(|region| region.blocks()).filter_map(|block| block.last());
    ends.filter(|end| end.has(ReturnLike)).try_for_each(|end| {
        check_types(op, "the values that it yields", end.operand_types(), op.result_types())
            .map_err(|error| error.with_note(end.loc(), "they are yielded here"))
    })
}

/// The terminator of a block, in IR whose regions are verified.
pub(crate) fn terminator(block: spirel_ir::BlockRef<'_>) -> OpRef<'_> {
    block.last().expect("the block has a terminator")
}

/// Whether `order` holds each number below `length` once.
pub(crate) fn is_permutation(order: &[i64], length: usize) -> bool {
    let mut sorted = Shape::from_slice(order);
    sorted.sort_unstable();
    sorted.into_iter().eq(0..length as i64)
}

/// Whether `dims` are dimensions of a shape of this rank, each at most once.
pub(crate) fn are_distinct_below(dims: &[i64], rank: usize) -> bool {
    let is_new =
        |(at, dim): (usize, &i64)| (0..rank as i64).contains(dim) && !dims[..at].contains(dim);
    dims.len() <= rank && dims.iter().enumerate().all(is_new)
}

/// Whether each result of `map` is a dimension that no other is, or else 0 if that is allowed.
pub(crate) fn is_projected_permutation(cx: &Context, map: &AffineMap, allow_zero: bool) -> bool {
    let mut is_used = SmallVec::<[bool; 8]>::from_elem(false, map.dims as usize);
    map.symbols == 0
        && map.results.iter().all(|result| match result.as_dim(cx) {
            Some(dim) => !std::mem::replace(&mut is_used[dim as usize], true),
            None => allow_zero && result.as_constant(cx) == Some(0),
        })
}

/// Checks that `dim` is a dimension of `shaped`.
pub(crate) fn check_dimension(op: OpRef, shaped: Value, dim: i64) -> Result {
    let rank = shape_of(op, shaped).len();
    ensure!((0..rank as i64).contains(&dim), op, "names dimension {dim}, but the rank is {rank}");
    Ok(())
}

/// Checks that the results of `op` have the types of the tensors among its destinations.
pub(crate) fn check_updated_tensors(op: OpRef) -> Result {
    let tensors = op.types_of(op.destinations()).filter(|ty| ty.is_tensor(op.cx()));
    check_types(op, "its results", op.result_types(), tensors)
}

/// Checks that `op` does not mix tensors with memrefs.
pub(crate) fn check_tensors_or_memrefs(op: OpRef) -> Result {
    let cx = op.cx();
    let has_tensor = op.operand_types().any(|ty| ty.is_tensor(cx));
    let has_memref = op.operand_types().any(|ty| ty.is_memref(cx));
    ensure!(!(has_tensor && has_memref), op, "takes tensors or memrefs, but not both");
    Ok(())
}

/// The first operand, if it is the result already.
pub(crate) fn fold_same_type(op: OpRef) -> Option<Folded> {
    (op.operand_type(0) == op.result_type()).then(|| Folded::Value(op.operand(0)))
}
