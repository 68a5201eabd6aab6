//! Views that split and join dimensions.

use std::ops::Range;

use spirel_ir::interfaces::{DimGroups, ViewLike, ViewMap};
use spirel_ir::prelude::*;
use spirel_ir::prop_types;
use spirel_ir::types::{Shape, Strides};

use super::fold::fold_reshape;
use super::{
    STRIDED, check_no_layouts, check_same_storage, memref_of, strides_of, times, wrong_view,
};
use crate::mixed::{Mixed, MixedList, check_list};
use crate::rules::{check_count, check_same_element, int_array, int_array_attr};
use crate::syntax::name_after_op;

/// For each dimension of the collapsed memref, its dimensions in the expanded one.
pub type Groups = DimGroups;

prop_types! {
    /// `[[0, 1], [2]]`.
    Reassociation<'a>: Groups =
        "groups of dimensions that count up from 0, such as `[[0, 1], [2]]`", Full,
        decode_groups,
        |cx, groups| cx.array(groups.into_iter().map(|group| encode_group(cx, group)));
}

const SHAPE: Constraint = Constraint::new("a memref of rank 1 that holds integers", |cx, ty| {
    ty.as_memref(cx)
        .is_some_and(|memref| memref.rank() == 1 && (SIGNLESS_OR_INDEX.accepts)(cx, memref.element))
});

ops! {
    family RESHAPE;

    shape {
        operands { src: STRIDED, output_shape: [INDEX] }
        props { reassociation: Reassociation, static_output_shape: prop::I64s }
        results { result: STRIDED }
    }
    /// A view in which each dimension is split into a group.
    op ExpandShape = "memref.expand_shape" {
        traits: [Pure],
        view_like: &ViewLike::new(expand_map),
        syntax: "$src $reassociation `output_shape` \
                 custom<DynamicIndexList>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type($result)",
        names: name_after_op,
        verify: verify_expand,
        fold: fold_reshape,
    }

    shape {
        operands { src: STRIDED }
        props { reassociation: Reassociation }
        results { result: STRIDED }
    }
    /// A view in which each group of dimensions is joined into one.
    op CollapseShape = "memref.collapse_shape" {
        traits: [Pure],
        view_like: &ViewLike::new(collapse_map),
        syntax: "$src $reassociation attr-dict `:` type($src) `into` type($result)",
        names: name_after_op,
        verify: verify_collapse,
        fold: fold_reshape,
    }

    shape { operands { source: ANY_MEMREF, shape: SHAPE } results { result: ANY_MEMREF } }
    /// A view with the sizes that `shape` holds.
    op Reshape = "memref.reshape" {
        reads: "shape",
        view_like: &ViewLike::new(|op| ViewMap::Reshape { shape: Reshape(op).shape() }),
        syntax: "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
        names: name_after_op,
        verify: verify_reshape,
    }
}

impl ExpandShape<'_> {
    pub fn mixed_output_shape(self) -> MixedList {
        Mixed::list(self.static_output_shape(), self.output_shape())
    }
}

/// The tensor dialect's op has the same operands and properties, and shares this.
pub(crate) fn expand_map(op: OpRef) -> ViewMap {
    let expand = ExpandShape(op);
    ViewMap::Expand { groups: expand.reassociation(), sizes: expand.mixed_output_shape() }
}

/// The tensor dialect's op shares this too.
pub(crate) fn collapse_map(op: OpRef) -> ViewMap {
    ViewMap::Collapse { groups: CollapseShape(op).reassociation() }
}

fn decode_groups(cx: &Context, attr: Attr) -> Option<Groups> {
    let mut next = 0;
    let decode = |&group: &Attr| {
        let start = next;
        let dims = int_array(cx, group)?;
        next += dims.len();
        (start < next && dims.into_iter().eq(start as i64..next as i64)).then_some(start..next)
    };
    attr.as_array(cx)?.iter().map(decode).collect()
}

fn encode_group(cx: &Context, group: Range<usize>) -> Attr {
    int_array_attr(cx, &group.map(|dim| dim as i64).collect::<Shape>())
}

/// Checks that joining the `groups` of one shape gives the other.
fn check_groups(op: OpRef, groups: &Groups, expanded: &[i64], collapsed: &[i64]) -> Result {
    check_count(op, "groups", groups.len(), collapsed.len())?;
    let Some(last) = groups.last() else {
        ensure!(
            expanded.iter().all(|&size| size == 1),
            op,
            "has no groups, so all sizes must be 1"
        );
        return Ok(());
    };
    check_count(op, "dimensions in its groups", last.end, expanded.len())?;
    for (dim, (group, &size)) in groups.iter().zip(collapsed).enumerate() {
        let sizes = &expanded[group.clone()];
        let product =
            if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, times) };
        ensure!(
            product == size,
            op,
            "needs the sizes in group {dim} to multiply to the size of that dimension"
        );
    }
    check_same_storage(op)
}

/// Checks the layout of the result. A source with no layout gives a result with none.
fn check_layout(op: OpRef, strides: impl FnOnce(&[i64]) -> Result<Shape>) -> Result {
    let result = memref_of(op, op.result(0));
    if memref_of(op, op.operand(0)).layout.is_none() {
        return check_no_layouts(op);
    }
    let source = strides_of(op, op.operand(0))?;
    let wanted = Strides { offset: source.offset, strides: strides(&source.strides)? };
    let fits = strides_of(op, op.result(0))? == wanted;
    if fits { Ok(()) } else { Err(wrong_view(op, &result.shape, &wanted)) }
}

fn verify_expand(_: &Verifier, op: OpRef) -> Result {
    let this = ExpandShape(op);
    let shape = &memref_of(op, op.result(0)).shape;
    let groups = this.reassociation();
    let sizes = this.static_output_shape();
    check_groups(op, &groups, shape, &memref_of(op, this.src()).shape)?;
    check_count(op, "sizes in `output_shape`", sizes.len(), shape.len())?;
    check_list(op, "`output_shape`", sizes, this.output_shape())?;
    let agree = shape.iter().zip(sizes).all(|(&size, &given)| size == DYNAMIC || size == given);
    ensure!(agree, op, "needs `output_shape` to have the static sizes of its result");
    check_layout(op, |source| {
        let mut strides = Shape::from_elem(1, shape.len());
        for (group, mut stride) in groups.into_iter().zip(source.iter().copied()) {
            for dim in group.rev() {
                (strides[dim], stride) = (stride, times(stride, shape[dim]));
            }
        }
        Ok(strides)
    })
}

/// The stride of the dimension that joins these; none if they are known not to be contiguous.
fn joined_stride(sizes: &[i64], strides: &[i64]) -> Option<i64> {
    let inner = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    let stride = if sizes[inner] == DYNAMIC && inner > 0 { DYNAMIC } else { strides[inner] };
    let mut span = stride;
    for dim in (1..sizes.len()).rev() {
        span = times(span, sizes[dim]);
        if sizes[dim - 1] != 1 && !crate::rules::may_be_equal(span, strides[dim - 1]) {
            return None;
        }
    }
    Some(stride)
}

fn verify_collapse(_: &Verifier, op: OpRef) -> Result {
    let groups = CollapseShape(op).reassociation();
    let shape = &memref_of(op, op.operand(0)).shape;
    check_groups(op, &groups, shape, &memref_of(op, op.result(0)).shape)?;
    check_layout(op, |source| {
        let joined =
            groups.into_iter().map(|group| joined_stride(&shape[group.clone()], &source[group]));
        joined
            .collect::<Option<_>>()
            .ok_or_else(|| op.error("joins dimensions that are not contiguous"))
    })
}

fn verify_reshape(v: &Verifier, op: OpRef) -> Result {
    check_same_element(op, op.operand(0), op.result(0))?;
    check_no_layouts(op)?;
    let length = memref_of(op, Reshape(op).shape()).shape[0];
    let Some(rank) = op.result_type().rank(v.cx) else { return Ok(()) };
    ensure!(
        length == rank as i64,
        op,
        "gives a memref of rank {rank}, so `shape` must have that length"
    );
    Ok(())
}
