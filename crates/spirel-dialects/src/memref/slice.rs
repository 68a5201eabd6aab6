//! Views that are given by offsets, sizes and strides.

use smallvec::SmallVec;
use spirel_ir::interfaces::{Slice, ViewLike, ViewMap};
use spirel_ir::prelude::*;
use spirel_ir::types::{MemRefType, Shape, Strides};

use super::fold::fold_subview;
use super::{STRIDED, check_same_storage, memref_of, strides_of, times, wrong_view};
use crate::mixed::{Mixed, MixedList, check_list};
use crate::rules::check_count;
use crate::syntax::name_after_op;

/// For each dimension of a subview's source, whether the result lacks it.
pub type DroppedDims = SmallVec<[bool; 8]>;

ops! {
    family SLICE;

    shape {
        operands { source: ANY_MEMREF, offsets: [INDEX], sizes: [INDEX], strides: [INDEX] }
        props { static_offsets: prop::I64s, static_sizes: prop::I64s, static_strides: prop::I64s }
        results { result: STRIDED }
        with { traits: [Pure], names: name_after_op }
    }
    /// A view of a box of elements, which may leave out dimensions of size 1.
    op SubView = "memref.subview" {
        view_like: &ViewLike::new(|op| ViewMap::Slice(SubView(op).slice())),
        syntax: "$source `` custom<DynamicIndexList>($offsets, $static_offsets) \
                 custom<DynamicIndexList>($sizes, $static_sizes) \
                 custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)",
        verify: |_, op| check_subview(op),
        fold: fold_subview,
    }
    /// A view of the buffer behind `source`, whose own offset and strides play no part.
    op ReinterpretCast = "memref.reinterpret_cast" {
        view_like: &ViewLike::new(reinterpret_map),
        syntax: "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) \
                 `` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) \
                 `` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)",
        verify: verify_reinterpret,
    }
}

/// Gives both ops, which have one shape, the same methods.
macro_rules! mixed_lists {
    ($($view:ident)*) => {$(
        impl $view<'_> {
            pub fn mixed_offsets(self) -> MixedList {
                Mixed::list(self.static_offsets(), self.offsets())
            }

            pub fn mixed_sizes(self) -> MixedList {
                Mixed::list(self.static_sizes(), self.sizes())
            }

            pub fn mixed_strides(self) -> MixedList {
                Mixed::list(self.static_strides(), self.strides())
            }

            fn check_lists(self, offsets: usize, rank: usize) -> Result {
                check_entries(self.0, "offsets", self.static_offsets(), self.offsets(), offsets)?;
                check_entries(self.0, "sizes", self.static_sizes(), self.sizes(), rank)?;
                check_entries(self.0, "strides", self.static_strides(), self.strides(), rank)?;
                let mut numbers = self.static_offsets().iter().chain(self.static_sizes());
                let fits = numbers.all(|&number| number >= 0 || number == DYNAMIC);
                ensure!(fits, self, "needs offsets and sizes that are not negative");
                check_same_storage(self.0)
            }
        }
    )*};
}

mixed_lists!(SubView ReinterpretCast);

impl SubView<'_> {
    /// Builds a subview of the type `ty`, from its offsets, sizes and strides.
    pub fn build_mixed(b: &mut Builder, ty: Type, source: Value, lists: [&[Mixed]; 3]) -> Value {
        let [offsets, sizes, strides] = lists.map(Mixed::split);
        Self::build(
            b, ty, source, &offsets.1, &sizes.1, &strides.1, &offsets.0, &sizes.0, &strides.0,
        )
    }

    /// The layout of a subview that has these static offsets and steps, and drops no dimension.
    pub fn layout(source: &Strides, offsets: &[i64], steps: &[i64]) -> Strides {
        let add = |sum: i64, term: i64| {
            sum.checked_add(term).filter(|_| sum != DYNAMIC && term != DYNAMIC).unwrap_or(DYNAMIC)
        };
        let scaled = |numbers: &[i64]| -> Shape {
            numbers
                .iter()
                .zip(&source.strides)
                .map(|(&number, &stride)| times(number, stride))
                .collect()
        };
        Strides {
            offset: scaled(offsets).into_iter().fold(source.offset, add),
            strides: scaled(steps),
        }
    }

    pub fn slice(self) -> Slice {
        let dropped = self.dropped_dims();
        Slice {
            offsets: self.mixed_offsets(),
            sizes: self.mixed_sizes(),
            strides: self.mixed_strides(),
            kept: (0..dropped.len()).filter(|&dim| !dropped[dim]).collect(),
        }
    }

    pub fn dropped_dims(self) -> DroppedDims {
        let sizes = self.static_sizes();
        let result = memref_of(self.0, self.result());
        if sizes.len() == result.rank() {
            return DroppedDims::from_elem(false, sizes.len());
        }
        let dropped = self.full_layout().ok().and_then(|layout| self.match_dims(&layout, result));
        dropped.expect("the subview is verified")
    }

    /// Whether its offsets, sizes and strides fit its source and its type.
    pub fn is_consistent(self) -> bool {
        check_subview(self.0).is_ok()
    }

    fn full_layout(self) -> Result<Strides> {
        Ok(Self::layout(
            &strides_of(self.0, self.source())?,
            self.static_offsets(),
            self.static_strides(),
        ))
    }

    /// Which dimensions to drop so that the sizes and strides of the others are those of `result`.
    /// Of two that are alike, the first is dropped.
    fn match_dims(self, layout: &Strides, result: &MemRefType) -> Option<DroppedDims> {
        let strides = result.strides(self.cx())?.strides;
        let mut kept = result.shape.iter().zip(&strides).rev().peekable();
        let dims = self.static_sizes().iter().zip(&layout.strides).rev();
        let dropped = dims.map(|dim| match kept.next_if_eq(&dim) {
            Some(_) => Some(false),
            None => (*dim.0 == 1).then_some(true),
        });
        let mut dropped: DroppedDims = dropped.collect::<Option<_>>()?;
        dropped.reverse();
        kept.next().is_none().then_some(dropped)
    }
}

fn reinterpret_map(op: OpRef) -> ViewMap {
    let cast = ReinterpretCast(op);
    ViewMap::Reinterpret {
        offset: cast.mixed_offsets()[0],
        sizes: cast.mixed_sizes(),
        strides: cast.mixed_strides(),
    }
}

fn check_entries(
    op: OpRef,
    what: &str,
    constants: &[i64],
    operands: &[Value],
    count: usize,
) -> Result {
    check_count(op, what, constants.len(), count)?;
    check_list(op, what, constants, operands)
}

fn check_subview(op: OpRef) -> Result {
    let this = SubView(op);
    let result = memref_of(op, op.result(0));
    let shape =
        op.operand_type(0).shape(op.cx()).ok_or_else(|| op.error("needs a ranked source"))?;
    this.check_lists(shape.len(), shape.len())?;
    let layout = this.full_layout()?;
    if this.match_dims(&layout, result).is_none()
        || layout.offset != strides_of(op, this.result())?.offset
    {
        return Err(wrong_view(op, this.static_sizes(), &layout));
    }
    for (dim, &bound) in shape.iter().enumerate() {
        let first = this.static_offsets()[dim];
        let size = this.static_sizes()[dim];
        let step = this.static_strides()[dim];
        if bound == DYNAMIC || first == DYNAMIC {
            continue;
        }
        let span = if size == DYNAMIC || step == DYNAMIC {
            0
        } else {
            i128::from(size - 1) * i128::from(step)
        };
        let last = i128::from(first) + span;
        ensure!(
            first < bound && last < bound.into(),
            op,
            "reaches element {} of dimension {dim}, whose size is {bound}",
            last.max(first.into())
        );
    }
    Ok(())
}

fn verify_reinterpret(v: &Verifier, op: OpRef) -> Result {
    let this = ReinterpretCast(op);
    let result = memref_of(op, op.result(0));
    this.check_lists(1, result.rank())?;
    let layout = strides_of(op, this.result())?;
    let agree = |of_type: &[i64], given: &[i64]| {
        of_type.iter().zip(given).all(|(&of_type, &given)| of_type == DYNAMIC || of_type == given)
    };
    let parts = [
        ("sizes", agree(&result.shape, this.static_sizes())),
        ("offset", agree(&[layout.offset], this.static_offsets())),
        ("strides", agree(&layout.strides, this.static_strides())),
    ];
    match parts.into_iter().find(|(_, agrees)| !agrees) {
        Some((what, _)) => {
            Err(op.error(format!("must state the {what} of {}", v.cx.show(op.result_type()))))
        }
        None => Ok(()),
    }
}
