//! The same elements, or some of them, in other places.

use spirel_ir::prelude::*;

use super::fold::{fold_cast, fold_shape_cast, fold_shuffle, fold_transpose, fold_uniform};
use super::{Dim, Dims, FIXED, POISON_INDEX, check_result_dims, dims_of, vector_of};
use crate::rules::{IntArray, RANKED_VECTOR, check_count, check_same_element, is_permutation};
use crate::syntax::name_as_declared;

ops! {
    family REARRANGE;

    shape {
        operands { v1: FIXED, v2: FIXED }
        props { mask: prop::I64s }
        results { vector: RANKED_VECTOR }
    }
    /// Picks from two vectors that are joined along their first dimension.
    op Shuffle = "vector.shuffle" {
        traits: [Pure],
        syntax: "operands $mask attr-dict `:` type(operands)",
        infer: infer_shuffle,
        verify: verify_shuffle,
        fold: fold_shuffle,
    }

    shape {
        operands { source: VECTOR }
        results { result: VECTOR }
        with { traits: [Pure], syntax: "$source attr-dict `:` type($source) `to` type($result)" }
    }
    /// The same elements, in row-major order, under another shape.
    op ShapeCast = "vector.shape_cast" { verify: verify_shape_cast, fold: fold_shape_cast }
    /// The bits along the last dimension as elements of another type, the lowest first.
    op BitCast = "vector.bitcast" { verify: verify_bitcast, fold: fold_cast }

    shape {
        operands { vector: VECTOR }
        props { permutation: prop::I64s }
        results { result: VECTOR }
    }
    /// Puts the dimensions in another order.
    op Transpose = "vector.transpose" {
        traits: [Pure],
        syntax: "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
        verify: verify_transpose,
        fold: fold_transpose,
    }

    shape { operands { lhs: VECTOR, rhs: VECTOR } results { result: RANKED_VECTOR } }
    /// Takes elements from two vectors in turn, along the last dimension.
    op Interleave = "vector.interleave" {
        traits: [Pure],
        types: &[Same("lhs rhs")],
        syntax: "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
        verify: verify_interleave,
    }

    shape {
        operands { source: RANKED_VECTOR }
        results { res1: RANKED_VECTOR, res2: RANKED_VECTOR }
    }
    /// The elements at even and at odd places along the last dimension.
    op Deinterleave = "vector.deinterleave" {
        traits: [Pure],
        types: &[Same("res1 res2")],
        syntax: "$source attr-dict `:` type($source) `->` type($res1)",
        names: name_as_declared,
        verify: verify_deinterleave,
    }

    shape {
        operands { source: RANKED_VECTOR }
        props { offsets: IntArray, sizes: IntArray, strides: IntArray }
        results { result: RANKED_VECTOR }
    }
    /// A box of elements, given along the leading dimensions.
    op ExtractStridedSlice = "vector.extract_strided_slice" {
        traits: [Pure],
        syntax: "$source attr-dict `:` type($source) `to` type($result)",
        verify: verify_extract_slice,
        fold: fold_uniform,
    }

    shape {
        operands { value_to_store: RANKED_VECTOR, dest: RANKED_VECTOR }
        props { offsets: IntArray, strides: IntArray }
        results { result: RANKED_VECTOR }
    }
    /// `dest` with a box of elements replaced, along its trailing dimensions.
    op InsertStridedSlice = "vector.insert_strided_slice" {
        traits: [Pure],
        types: &[Same("dest result")],
        syntax: "$value_to_store `,` $dest attr-dict `:` type($value_to_store) `into` type($dest)",
        verify: verify_insert_slice,
    }
}

/// The dimensions of a vector, where one of rank 0 counts as a row of one element.
fn row_dims(cx: &Context, ty: Type) -> Dims {
    let dims = dims_of(cx, ty);
    if dims.is_empty() { Dims::from_elem(Dim::UNIT, 1) } else { dims }
}

fn shuffled_dims(cx: &Context, source: Type, length: usize) -> Dims {
    let mut dims = row_dims(cx, source);
    dims[0].size = length as i64;
    dims
}

fn infer_shuffle(body: &Body, state: &mut OpState) -> Result {
    let cx = body.cx();
    let source = body.ty(state.operands[0]);
    let mask = state.props[Shuffle::PROPS.mask.index].and_then(|mask| mask.as_dense_array(cx));
    let length = mask.map_or(0, <[i64]>::len);
    ensure!(length > 0, state.loc, "`vector.shuffle` needs at least one entry in its mask");
    ensure!(
        source.is_vector(cx),
        state.loc,
        "`vector.shuffle` needs vectors, not {}",
        cx.show(source)
    );
    state.results.push(vector_of(cx, &shuffled_dims(cx, source, length), source.scalar(cx)));
    Ok(())
}

fn verify_shuffle(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let mask = Shuffle(op).mask();
    let first = op.operand_type(0);
    let second = op.operand_type(1);
    check_same_element(op, op.operand(0), op.operand(1))?;
    let a = row_dims(cx, first);
    let b = row_dims(cx, second);
    let can_join = first.rank(cx) == second.rank(cx) && a[1..] == b[1..];
    ensure!(can_join, op, "needs vectors that differ only in their first dimension");
    let length = a[0].size.saturating_add(b[0].size);
    if let Some(index) = mask.iter().find(|index| !(POISON_INDEX..length).contains(index)) {
        return Err(op.error(format!("picks entry {index}, but its operands have {length}")));
    }
    check_result_dims(op, &shuffled_dims(cx, first, mask.len()))
}

fn verify_shape_cast(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let from = op.operand_type(0);
    let to = op.result_type();
    check_same_element(op, op.operand(0), op.result(0))?;
    let length = |ty: Type| {
        (ty.element_count(cx), dims_of(cx, ty).iter().filter(|dim| dim.is_scalable).count())
    };
    ensure!(
        length(from) == length(to),
        op,
        "needs as many elements in {} as in {}",
        cx.show(to),
        cx.show(from)
    );
    Ok(())
}

fn verify_bitcast(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let from = op.operand_type(0);
    let to = op.result_type();
    let rows = |ty: Type| {
        let mut dims = row_dims(cx, ty);
        let width = i128::from(ty.scalar(cx).bit_width(cx).unwrap_or(0));
        (ty.rank(cx), dims.pop().map(|last| i128::from(last.size) * width), dims)
    };
    let from_text = || cx.show(from);
    let to_text = || cx.show(to);
    ensure!(
        rows(from) == rows(to),
        op,
        "needs the same rows of bits in {} and {}",
        from_text(),
        to_text()
    );
    Ok(())
}

fn verify_transpose(v: &Verifier, op: OpRef) -> Result {
    let order = Transpose(op).permutation();
    let dims = dims_of(v.cx, op.operand_type(0));
    ensure!(
        is_permutation(order, dims.len()),
        op,
        "needs a permutation of {} dimensions",
        dims.len()
    );
    check_result_dims(op, &order.iter().map(|&dim| dims[dim as usize]).collect::<Dims>())
}

fn verify_interleave(v: &Verifier, op: OpRef) -> Result {
    let mut dims = row_dims(v.cx, op.operand_type(0));
    let last = dims.len() - 1;
    dims[last].size = dims[last].size.saturating_mul(2);
    check_result_dims(op, &dims)
}

fn verify_deinterleave(v: &Verifier, op: OpRef) -> Result {
    let mut dims = row_dims(v.cx, op.operand_type(0));
    let last = dims.len() - 1;
    ensure!(dims[last].size % 2 == 0, op, "needs an even size in the last dimension");
    dims[last].size /= 2;
    check_result_dims(op, &dims)
}

/// Checks that `part`, from `offset` on, lies inside `whole`. A scalable size cannot be cut.
fn check_slice(op: OpRef, dim: usize, offset: i64, part: Dim, whole: Dim) -> Result {
    let fits = offset >= 0 && part.size >= 1 && offset <= whole.size - part.size;
    let size = part.size;
    let bound = whole.size;
    ensure!(
        fits,
        op,
        "cannot fit {size} elements from {offset} on in dimension {dim}, whose size is {bound}"
    );
    let is_whole = part == whole || !part.is_scalable && !whole.is_scalable;
    ensure!(is_whole, op, "needs all of the scalable dimension {dim} on both sides");
    Ok(())
}

fn check_strides(op: OpRef, strides: &[i64], count: usize) -> Result {
    ensure!(strides.iter().all(|&stride| stride == 1), op, "takes only strides of 1");
    check_count(op, "strides", strides.len(), count)
}

fn verify_extract_slice(v: &Verifier, op: OpRef) -> Result {
    let this = ExtractStridedSlice(op);
    let mut dims = dims_of(v.cx, op.operand_type(0));
    let offsets = this.offsets();
    let sizes = this.sizes();
    check_count(op, "sizes", sizes.len(), offsets.len())?;
    check_strides(op, &this.strides(), offsets.len())?;
    ensure!(offsets.len() <= dims.len(), op, "has more offsets than its source has dimensions");
    for (dim, (offset, size)) in offsets.into_iter().zip(sizes).enumerate() {
        check_slice(op, dim, offset, Dim { size, ..dims[dim] }, dims[dim])?;
        dims[dim].size = size;
    }
    check_result_dims(op, &dims)
}

fn verify_insert_slice(v: &Verifier, op: OpRef) -> Result {
    let this = InsertStridedSlice(op);
    let offsets = InsertStridedSlice(op).offsets();
    let part = dims_of(v.cx, op.operand_type(0));
    let whole = dims_of(v.cx, op.result_type());
    check_same_element(op, this.value_to_store(), this.dest())?;
    check_count(op, "offsets", offsets.len(), whole.len())?;
    check_strides(op, &this.strides(), part.len())?;
    let leading = whole.len().checked_sub(part.len());
    let leading = leading.ok_or_else(|| op.error("inserts a vector of higher rank than `dest`"))?;
    (0..whole.len()).try_for_each(|dim| match dim.checked_sub(leading) {
        Some(own) => check_slice(op, dim, offsets[dim], part[own], whole[dim]),
        None => {
            check_slice(op, dim, offsets[dim], Dim::UNIT, Dim { is_scalable: false, ..whole[dim] })
        }
    })
}
