//! The same elements under another type.

use spirel_ir::interfaces::{ViewLike, ViewMap};
use spirel_ir::prelude::*;
use spirel_ir::prop_types;
use spirel_ir::types::{MemRefType, Shape, Strides};

use super::alloc::check_sizes;
use super::{
    BYTES, STRIDED, check_no_layouts, check_same_space, check_same_storage, memref_of, strides_of,
    wrong_view,
};
use crate::rules::{
    all_may_be_equal, check_compatible_shapes, check_same_element, check_types, fold_same_type,
    is_power_of_two, may_be_equal, typed_int,
};
use crate::syntax::name_after_op;

prop_types! {
    /// A number of bytes that the start of a buffer is a multiple of.
    AssumedAlignment<'a>: i64 = "an i32 constant that is a power of two", Typed(Type::I32),
        |cx, attr| typed_int(cx, attr, Type::I32).filter(|&bytes| is_power_of_two(bytes)),
        |cx, bytes| cx.int(Type::I32, bytes);
}

ops! {
    family CAST;

    shape {
        operands { source: ANY_MEMREF }
        results { dest: ANY_MEMREF }
        with { traits: [Pure], syntax: "$source attr-dict `:` type($source) `to` type($dest)" }
    }
    /// Forgets or asserts sizes, strides or the rank.
    op Cast = "memref.cast" {
        names: name_after_op,
        verify: verify_cast,
        fold: fold_same_type,
        view_like: &ViewLike::IDENTITY,
    }
    /// The same buffer in another memory space.
    op MemorySpaceCast = "memref.memory_space_cast" {
        view_like: &ViewLike::IDENTITY,
        names: |namer, op| namer.name(op.result(0), "memspacecast"),
        verify: verify_space_cast,
    }

    shape {
        operands { source: STRIDED }
        props { permutation: prop::Map }
        results { result: STRIDED }
    }
    /// A view whose dimensions are in another order.
    op Transpose = "memref.transpose" {
        traits: [Pure],
        view_like: &ViewLike::new(|op| ViewMap::Permute(Transpose(op).source_dims().collect())),
        parse: parse_transpose,
        print: print_transpose,
        names: name_after_op,
        verify: verify_transpose,
    }

    shape {
        operands { source: BYTES, byte_shift: INDEX, sizes: [INDEX] }
        results { result: MEMREF }
    }
    /// Views bytes, from `byte_shift` on, as elements of any type.
    op ViewOp = "memref.view" {
        traits: [Pure],
        view_like: &ViewLike::OPAQUE,
        syntax: "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict \
                 `:` type($source) `to` type($result)",
        names: name_after_op,
        verify: verify_view,
    }

    shape {
        operands { memref: MEMREF }
        props { alignment: AssumedAlignment }
        results { result: MEMREF }
    }
    /// The same buffer, with a promise about where it starts.
    op AssumeAlignment = "memref.assume_alignment" {
        traits: [Pure],
        view_like: &ViewLike::IDENTITY,
        types: &[Same("memref result")],
        syntax: "$memref `,` $alignment attr-dict `:` type($memref)",
        names: |namer, op| namer.name(op.result(0), "assume_align"),
    }

    shape { operands { inputs: [MEMREF] } results { outputs: [MEMREF] } }
    /// The same buffers, with the promise that no two overlap.
    op DistinctObjects = "memref.distinct_objects" {
        traits: [Pure],
        view_like: &ViewLike { source: |op, result| Some(op.operand(result)), ..ViewLike::IDENTITY },
        syntax: "$inputs attr-dict `:` type($inputs)",
        infer: infer_distinct,
        verify: verify_distinct,
    }
}

impl Transpose<'_> {
    /// For each dimension of the result, which one of the source it is.
    pub fn source_dims(self) -> impl Iterator<Item = usize> {
        let results = self.permutation().results.iter();
        results.filter_map(move |result| Some(result.as_dim(self.cx())? as usize))
    }
}

/// Whether two ranked memrefs can have the same layout at run time.
fn layouts_may_be_equal(cx: &Context, a: &MemRefType, b: &MemRefType) -> bool {
    a.layout == b.layout
        || a.strides(cx).zip(b.strides(cx)).is_some_and(|(first, second)| {
            // A dimension that has one element never uses its stride.
            let fits = |dim: usize| {
                a.shape[dim] == 1
                    || b.shape[dim] == 1
                    || may_be_equal(first.strides[dim], second.strides[dim])
            };
            may_be_equal(first.offset, second.offset) && (0..a.rank()).all(fits)
        })
}

fn verify_cast(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let from = op.operand_type(0);
    let to = op.result_type();
    check_same_storage(op)?;
    let fits = match (from.as_memref(cx), to.as_memref(cx)) {
        (Some(a), Some(b)) => {
            all_may_be_equal(&a.shape, &b.shape) && layouts_may_be_equal(cx, a, b)
        }
        (a, b) => a.or(b).is_some(),
    };
    ensure!(fits, op, "cannot cast {} to {}", cx.show(from), cx.show(to));
    Ok(())
}

fn verify_space_cast(v: &Verifier, op: OpRef) -> Result {
    check_same_element(op, op.operand(0), op.result(0))?;
    check_compatible_shapes(op, op.operand(0), op.result(0))?;
    let form = |ty: Type| ty.as_memref(v.cx).map(|memref| (&memref.shape, memref.layout));
    ensure!(
        form(op.operand_type(0)) == form(op.result_type()),
        op,
        "may change only the memory space"
    );
    Ok(())
}

fn parse_transpose(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    state.set(p.cx, Transpose::PROPS.permutation, &p.affine_map()?);
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.add_group(p.resolve(source, ty)?);
    p.expect("to")?;
    p.ty().map(|ty| state.results.push(ty))
}

fn print_transpose(p: &mut Printer, op: OpRef) {
    p.text(" ").value(op.operand(0)).text(" ").affine_map(Transpose(op).permutation());
    p.attr_dict(op, &["permutation"]).text(" : ").ty(op.operand_type(0));
    p.text(" to ").ty(op.result_type());
}

fn verify_transpose(_: &Verifier, op: OpRef) -> Result {
    let this = Transpose(op);
    let source = memref_of(op, op.operand(0));
    let map = this.permutation();
    let rank = source.rank();
    let order: Shape = this.source_dims().map(|dim| dim as i64).collect();
    let fits = map.inputs() == rank
        && map.results.len() == rank
        && crate::rules::is_permutation(&order, rank);
    ensure!(fits, op, "needs a permutation of {rank} dimensions");
    check_same_storage(op)?;
    let permuted = |all: &[i64]| this.source_dims().map(|dim| all[dim]).collect::<Shape>();
    let layout = strides_of(op, op.operand(0))?;
    let shape = permuted(&source.shape);
    let layout = Strides { strides: permuted(&layout.strides), ..layout };
    let fits =
        shape == memref_of(op, op.result(0)).shape && layout == strides_of(op, op.result(0))?;
    if fits { Ok(()) } else { Err(wrong_view(op, &shape, &layout)) }
}

fn verify_view(_: &Verifier, op: OpRef) -> Result {
    check_no_layouts(op)?;
    check_same_space(op)?;
    check_sizes(op, ViewOp(op).sizes())
}

fn infer_distinct(body: &Body, state: &mut OpState) -> Result {
    state.results.extend(state.operands.iter().map(|&value| body.ty(value)));
    Ok(())
}

fn verify_distinct(_: &Verifier, op: OpRef) -> Result {
    ensure!(!op.operands().is_empty(), op, "needs at least one operand");
    check_types(op, "its results", op.result_types(), op.operand_types())
}
