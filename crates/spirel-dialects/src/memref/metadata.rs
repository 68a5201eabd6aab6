//! Questions about a memref's shape and layout.

use std::iter::repeat_n;

use spirel_ir::ValueRange;
use spirel_ir::interfaces::{ViewLike, ViewMap};
use spirel_ir::prelude::*;

use super::fold::{bypass_cast, fold_dim, fold_rank};
use super::{STRIDED, memref_of};
use crate::rules::check_types;
use crate::syntax::name_after_op;
use crate::{Mixed, MixedList};

const WITH_DIMENSIONS: Constraint = Constraint::new("a memref whose rank is not 0", |cx, ty| {
    ty.is_memref(cx) && ty.rank(cx) != Some(0)
});

ops! {
    family METADATA;

    shape { operands { source: WITH_DIMENSIONS, index: INDEX } results { result: INDEX } }
    /// The size of one dimension.
    op Dim = "memref.dim" {
        traits: [NoEffect],
        syntax: "attr-dict $source `,` $index `:` type($source)",
        names: name_after_op,
        fold: fold_dim,
        canonicalize: bypass_cast,
    }

    shape { operands { memref: ANY_MEMREF } results { result: INDEX } }
    /// The number of dimensions.
    op Rank = "memref.rank" {
        traits: [Pure],
        syntax: "$memref attr-dict `:` type($memref)",
        fold: fold_rank,
    }

    shape { operands { source: ANY_MEMREF } results { aligned_pointer: INDEX } }
    /// The address of the buffer.
    op ExtractAlignedPointerAsIndex = "memref.extract_aligned_pointer_as_index" {
        traits: [Pure],
        syntax: "$source `:` type($source) `->` type(results) attr-dict",
        names: |namer, op| namer.name(op.result(0), "intptr"),
    }

    shape {
        operands { source: STRIDED }
        results { base_buffer: MEMREF, offset: INDEX, sizes_and_strides: [INDEX] }
    }
    /// The buffer behind a view, and the view's offset, sizes and strides.
    op ExtractStridedMetadata = "memref.extract_strided_metadata" {
        traits: [Pure],
        view_like: &ViewLike::new(base_buffer_map),
        syntax: "$source `:` type($source) `->` type(results) attr-dict",
        names: name_metadata,
        verify: verify_metadata,
    }
}

impl ExtractStridedMetadata<'_> {
    pub fn sizes(self) -> std::iter::Take<ValueRange> {
        self.sizes_and_strides().take(self.sizes_and_strides().len() / 2)
    }

    pub fn strides(self) -> std::iter::Skip<ValueRange> {
        self.sizes_and_strides().skip(self.sizes_and_strides().len() / 2)
    }
}

/// The base buffer is the first element of the memory behind the source.
fn base_buffer_map(_: OpRef) -> ViewMap {
    ViewMap::Reinterpret {
        offset: Mixed::Static(0),
        sizes: MixedList::new(),
        strides: MixedList::new(),
    }
}

fn name_metadata(namer: &mut Namer, op: OpRef) {
    let this = ExtractStridedMetadata(op);
    namer.name(this.base_buffer(), "base_buffer");
    namer.name(this.offset(), "offset");
    if let Some((size, stride)) = this.sizes().zip(this.strides()).next() {
        namer.name(size, "sizes");
        namer.name(stride, "strides");
    }
}

fn verify_metadata(v: &Verifier, op: OpRef) -> Result {
    let source = memref_of(op, op.operand(0));
    let base = v.cx.memref_type(&[], source.element, None, source.space);
    let wanted = [base].into_iter().chain(repeat_n(Type::INDEX, 1 + 2 * source.rank()));
    check_types(op, "its results", op.result_types(), wanted)
}
