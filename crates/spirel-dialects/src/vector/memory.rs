//! Reading and writing vectors at given indices.

use spirel_ir::interfaces::{Footprint, ViewLike};
use spirel_ir::prelude::*;

use super::{MASK, dims_of};
use crate::memref::{has_adjacent_elements, memref_of, space_of};
use crate::rules::{
    Alignment, RANKED_VECTOR, check_indices, check_same_element, check_type, check_types,
};

pub(super) const BASE: Constraint = Constraint::new("a ranked memref or tensor", |cx, ty| {
    !ty.is_vector(cx) && ty.shape(cx).is_some()
});
const OFFSETS: Constraint = Constraint::new("a vector of integers or index", |cx, ty| {
    (RANKED_VECTOR.accepts)(cx, ty) && ty.scalar(cx).is_int_or_index(cx)
});

ops! {
    family MEMORY;

    shape {
        operands { base: MEMREF, indices: [INDEX] }
        options { nontemporal: OptionalOr<prop::Bool, 0>, alignment: Option<Alignment> }
        results { result: VECTOR }
    }
    /// Reads a box of elements along the trailing dimensions, or one element that is a vector.
    op Load = "vector.load" {
        reads: "base",
        access: ("base", Footprint::Vector(|op| op.result_type())),
        syntax: "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
        verify: |_, op| check_box(op, Load(op).base(), Load(op).indices(), Load(op).result()),
    }

    shape {
        operands { value_to_store: VECTOR, base: MEMREF, indices: [INDEX] }
        options { nontemporal: OptionalOr<prop::Bool, 0>, alignment: Option<Alignment> }
    }
    /// Writes a box of elements along the trailing dimensions, or one element that is a vector.
    op Store = "vector.store" {
        writes: "base",
        access: ("base", Footprint::Vector(|op| op.ty(Store(op).value_to_store()))),
        syntax: "$value_to_store `,` $base `[` $indices `]` attr-dict \
                 `:` type($base) `,` type($value_to_store)",
        verify: |_, op| check_box(op, Store(op).base(), Store(op).indices(), op.operand(0)),
    }

    shape {
        operands { base: MEMREF, indices: [INDEX], mask: MASK, pass_thru: RANKED_VECTOR }
        options { alignment: Option<Alignment> }
        results { result: RANKED_VECTOR }
        with {
            reads: "base",
            types: &[Same("result pass_thru")],
            syntax: "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict \
                     `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        }
    }
    /// Reads the elements for which `mask` is set; the others are those of `pass_thru`.
    op MaskedLoad = "vector.maskedload" {
        verify: verify_masked,
        access: ("base", Footprint::Vector(|op| op.result_type())),
    }
    /// Reads consecutive elements into the places for which `mask` is set.
    op ExpandLoad = "vector.expandload" {
        verify: verify_packed,
        access: ("base", Footprint::Scattered),
    }

    shape {
        operands { base: MEMREF, indices: [INDEX], mask: MASK, value_to_store: RANKED_VECTOR }
        options { alignment: Option<Alignment> }
        with {
            writes: "base",
            syntax: "$base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict \
                     `:` type($base) `,` type($mask) `,` type($value_to_store)",
        }
    }
    /// Writes the elements for which `mask` is set.
    op MaskedStore = "vector.maskedstore" {
        verify: verify_masked,
        access: ("base", Footprint::Vector(|op| op.ty(MaskedStore(op).value_to_store()))),
    }
    /// Writes the elements for which `mask` is set to consecutive places.
    op CompressStore = "vector.compressstore" {
        verify: verify_packed,
        access: ("base", Footprint::Scattered),
    }

    shape {
        operands {
            base: BASE,
            offsets: [INDEX],
            indices: OFFSETS,
            mask: MASK,
            pass_thru: RANKED_VECTOR,
        }
        options { alignment: Option<Alignment> }
        results { result: RANKED_VECTOR }
    }
    /// Reads each element at a distance of its own from `offsets`.
    op Gather = "vector.gather" {
        reads: "base",
        access: ("base", Footprint::Scattered),
        types: &[Same("result pass_thru")],
        syntax: "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict \
                 `:` type($base) \
                 `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        verify: verify_indexed,
    }

    shape {
        operands {
            base: BASE,
            offsets: [INDEX],
            indices: OFFSETS,
            mask: MASK,
            value_to_store: RANKED_VECTOR,
        }
        options { alignment: Option<Alignment> }
        results { result: (TENSOR?) }
    }
    /// Writes each element at a distance of its own from `offsets`.
    op Scatter = "vector.scatter" {
        writes: "base",
        access: ("base", Footprint::Scattered),
        updates: "base",
        syntax: "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value_to_store attr-dict \
                 `:` type($base) \
                 `,` type($indices) `,` type($mask) `,` type($value_to_store) (`->` \
                 type($result)^)?",
        verify: |v, op| {
            verify_indexed(v, op).and_then(|()| check_written_tensor(op, op.operand(0)))
        },

    }

    shape { operands { memref: MEMREF } results { result: MEMREF } }
    /// A view in which trailing dimensions are those of vector elements.
    op TypeCast = "vector.type_cast" {
        traits: [Pure],
        view_like: &ViewLike::OPAQUE,
        syntax: "$memref attr-dict `:` type($memref) `to` type($result)",
        verify: verify_type_cast,
    }
}

/// Checks that a write gives a tensor exactly if it writes to one.
pub(super) fn check_written_tensor(op: OpRef, base: Value) -> Result {
    let tensor = Some(op.ty(base)).filter(|ty| ty.is_tensor(op.cx()));
    check_types(op, "its results", op.result_types(), tensor.into_iter())
}

fn check_box(op: OpRef, base: Value, indices: &[Value], vector: Value) -> Result {
    let cx = op.cx();
    let memref = memref_of(op, base);
    let ty = op.ty(vector);
    let is_single = ty.element_count(cx) == Some(1) && !ty.is_scalable(cx);
    ensure!(
        is_single || has_adjacent_elements(cx, memref),
        op,
        "needs a memref whose last stride is 1"
    );
    check_indices(op, base, indices)?;
    if memref.element.is_vector(cx) {
        return check_type(op, "its vector", ty, memref.element);
    }
    ensure!(ty.rank(cx) <= Some(memref.rank()), op, "has a vector of higher rank than its memref");
    check_same_element(op, base, vector)
}

/// Checks an op whose operands are a base, its indices, and at the end a mask and a vector.
fn check_masked(op: OpRef, mask_fits: impl FnOnce(Type, Type) -> bool) -> Result {
    let &[base, .., mask, vector] = op.operands() else { return Ok(()) };
    check_same_element(op, base, vector)?;
    check_indices(op, base, op.operand_group(1))?;
    let cx = op.cx();
    let mask = op.ty(mask);
    let vector = op.ty(vector);
    ensure!(mask_fits(mask, vector), op, "cannot mask {} with {}", cx.show(vector), cx.show(mask));
    Ok(())
}

fn verify_masked(v: &Verifier, op: OpRef) -> Result {
    check_masked(op, |mask, vector| mask.shape(v.cx) == vector.shape(v.cx))
}

fn verify_packed(v: &Verifier, op: OpRef) -> Result {
    check_masked(op, |mask, vector| {
        !mask.is_scalable(v.cx) && dims_of(v.cx, mask)[0].size == dims_of(v.cx, vector)[0].size
    })
}

fn verify_indexed(v: &Verifier, op: OpRef) -> Result {
    verify_masked(v, op)?;
    let shape = |group| op.ty(op.operand_group(group)[0]).shape(v.cx);
    ensure!(shape(2) == shape(4), op, "needs one index for each element");
    Ok(())
}

fn verify_type_cast(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let from = memref_of(op, op.operand(0));
    let to = memref_of(op, op.result(0));
    ensure!(from.has_static_shape(), op, "needs a memref of static shape");
    let packed = spirel_ir::types::row_major_strides(&from.shape);
    let is_packed =
        from.strides(cx).is_some_and(|layout| layout.offset == 0 && layout.strides == packed);
    ensure!(is_packed && to.layout.is_none(), op, "needs the identity layout on both sides");
    let same_space = space_of(cx, op.operand_type(0)) == space_of(cx, op.result_type());
    ensure!(same_space, op, "must keep the memory space");
    check_type(op, "the scalars of its result", to.element.scalar(cx), from.element.scalar(cx))?;
    let [from, to] = [from, to]
        .map(|memref| memref.shape.iter().chain(memref.element.shape(cx).unwrap_or_default()));
    ensure!(
        from.eq(to),
        op,
        "must keep the dimensions of the memref and its vectors, taken together"
    );
    Ok(())
}
