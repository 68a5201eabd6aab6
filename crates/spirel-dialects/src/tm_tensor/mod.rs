//! The `tm_tensor` dialect, in which torch-mlir leaves what linalg cannot express.
//!
//! Its ops take tensors or memrefs, and update their outputs as linalg's do.

mod syntax;
mod verify;

use spirel_ir::Dialect;
use spirel_ir::interfaces::DimList;
use spirel_ir::prelude::*;

use self::syntax::{parse_op, print_op};
use self::verify::{verify_attention, verify_scan, verify_scatter, verify_sort, verify_top_k};
use crate::rules::{SHAPED, shape_of};

pub static DIALECT: Dialect = Dialect { families: &[TM_TENSOR], ..Dialect::named("tm_tensor") };

/// Declares ops that have `ins` and `outs`.
macro_rules! updating_ops {
    ($($(#[doc = $doc:literal])+ op $view:ident = $name:literal
        props $props:tt options $options:tt regions $regions:tt $own:tt)+) => {
        ops! {
            family TM_TENSOR;
            $(
                shape {
                    operands { inputs: [SHAPED], outputs: [SHAPED] }
                    props $props
                    options $options
                    results { result_tensors: [TENSOR] }
                    regions $regions
                    with {
                        reads: "inputs",
                        reads: "outputs",
                        writes: "outputs",
                        updates: "outputs",
                        parse: parse_op,
                        print: print_op,
                    }
                }
                $(#[doc = $doc])+ op $view = $name $own
            )+

            shape { operands { values: [ANY] } }
            /// Gives the result of a region of this dialect.
            op Yield = "tm_tensor.yield" {
                traits: [Pure, Terminator, ReturnLike],
                parents: &["tm_tensor.scan", "tm_tensor.scatter", "tm_tensor.sort", "tm_tensor.topk"],
                syntax: "attr-dict ($values^ `:` type($values))?",
            }
        }
    };
}

updating_ops! {
    /// Running totals along a dimension. The region combines the total so far with an element.
    /// An inclusive scan starts from the first element; any other starts from the accumulator, and
    /// leaves the last element out. The accumulator ends as the last total.
    op Scan = "tm_tensor.scan"
    props { dimension: prop::I64, inclusive: prop::Bool }
    options {}
    regions { combiner: ONE_BLOCK }
    { traits: [RecursiveEffects], verify_regions: verify_scan }

    /// Combines each update into the slice that starts where a row of the indices says, in order.
    /// The region takes an element of the update, and then the one that it replaces.
    op Scatter = "tm_tensor.scatter"
    props { unique_indices: prop::Bool }
    options { dimension_map: Option<prop::I64s> }
    regions { combiner: ONE_BLOCK }
    { traits: [RecursiveEffects], verify_regions: verify_scatter }

    /// Sorts all outputs alike along a dimension, and keeps equals in their order. The region takes
    /// two elements of each output, and says whether the first ones come first. A NaN that it does
    /// not order is greater than all numbers.
    op Sort = "tm_tensor.sort"
    props { dimension: prop::I64 }
    options {}
    regions { comparator: ONE_BLOCK }
    { traits: [RecursiveEffects], verify_regions: verify_sort }

    /// Merges values and their indices into sorted outputs, which keep the best. The region says
    /// whether one value is better than another. Of equals, the one with the lower index is.
    op TopK = "tm_tensor.topk"
    props { dimension: prop::I64 }
    options {}
    regions { comparator: ONE_BLOCK }
    { traits: [RecursiveEffects], verify_regions: verify_top_k }

    /// `softmax(query * transpose(key) * scale + mask) * value`, where the scale is one over the
    /// root of the size of a query unless it is stated. A mask of i1 leaves out the scores where it
    /// is false. A query with all scores left out gives zeros.
    op Attention = "tm_tensor.attention"
    props {}
    options { scale: Option<prop::Constant> }
    regions {}
    { verify: verify_attention }
}

impl Scan<'_> {
    pub fn input(self) -> Value {
        self.inputs()[0]
    }

    pub fn output(self) -> Value {
        self.outputs()[0]
    }

    /// It has all dimensions of the input but the one that is scanned.
    pub fn accumulator(self) -> Value {
        self.outputs()[1]
    }
}

impl Scatter<'_> {
    /// Its first dimension counts the updates. The others lie along the last ones of `original`.
    pub fn updates(self) -> Value {
        self.inputs()[0]
    }

    /// A matrix with a row for each update.
    pub fn indices(self) -> Value {
        self.inputs()[1]
    }

    pub fn original(self) -> Value {
        self.outputs()[0]
    }

    /// For each column of the indices, the dimension of `original` that it is an offset in.
    pub fn indexed_dims(self) -> DimList {
        match self.dimension_map() {
            Some(dims) => dims.iter().map(|&dim| dim as usize).collect(),
            None => (0..shape_of(self.0, self.indices())[1] as usize).collect(),
        }
    }
}

impl TopK<'_> {
    pub fn values(self) -> Value {
        self.inputs()[0]
    }

    /// Without these, the index of a value is its position.
    pub fn indices(self) -> Option<Value> {
        self.inputs().get(1).copied()
    }

    pub fn output_values(self) -> Value {
        self.outputs()[0]
    }

    pub fn output_indices(self) -> Value {
        self.outputs()[1]
    }
}

impl Attention<'_> {
    pub fn query(self) -> Value {
        self.inputs()[0]
    }

    pub fn key(self) -> Value {
        self.inputs()[1]
    }

    pub fn value(self) -> Value {
        self.inputs()[2]
    }

    pub fn mask(self) -> Option<Value> {
        self.inputs().get(3).copied()
    }

    pub fn output(self) -> Value {
        self.outputs()[0]
    }
}
