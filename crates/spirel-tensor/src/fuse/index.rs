//! How views and indexing maps turn the indices of a reader into those of what it reads.
//!
//! The plan does this on symbols and the emitter on values, so it is written once for both.

use std::ops::Range;

use smallvec::SmallVec;
use spirel_dialects::{Mixed, MixedList};
use spirel_ir::Context;
use spirel_ir::affine::{AffineExpr, AffineMap, BinaryOp, ExprData};
use spirel_ir::interfaces::Slice;

pub(super) type Point<Index> = SmallVec<[Index; 4]>;

pub(super) trait Arithmetic {
    type Index: Clone;

    fn number(&mut self, number: Mixed) -> Self::Index;
    fn add(&mut self, left: &Self::Index, right: &Self::Index) -> Self::Index;
    fn scale(&mut self, index: &Self::Index, factor: Mixed) -> Self::Index;
    /// The quotient and the remainder of an index that is not negative.
    fn divide(&mut self, index: &Self::Index, divisor: Mixed) -> [Self::Index; 2];

    fn subtract(&mut self, index: &Self::Index, number: Mixed) -> Self::Index {
        let number = self.number(number);
        let negated = self.scale(&number, Mixed::Static(-1));
        self.add(index, &negated)
    }

    fn apply_map(
        &mut self,
        cx: &Context,
        map: &AffineMap,
        point: &[Self::Index],
    ) -> Point<Self::Index> {
        map.results.iter().map(|&result| self.evaluate(cx, result, point)).collect()
    }

    fn evaluate(&mut self, cx: &Context, expr: AffineExpr, point: &[Self::Index]) -> Self::Index {
        let (op, left, right) = match expr.data(cx) {
            ExprData::Constant(number) => return self.number(Mixed::Static(number)),
            ExprData::Dim(dim) => return point[dim as usize].clone(),
            ExprData::Symbol(_) => unreachable!("a map with symbols is not fused"),
            ExprData::Binary(op, left, right) => (op, left, right),
        };
        let mut left = self.evaluate(cx, left, point);
        if op == BinaryOp::Add {
            let right = self.evaluate(cx, right, point);
            return self.add(&left, &right);
        }
        let number = right.as_constant(cx).expect("a map that is not affine is not fused");
        if op == BinaryOp::Mul {
            return self.scale(&left, Mixed::Static(number));
        }
        if op == BinaryOp::CeilDiv {
            let rounding = self.number(Mixed::Static(number - 1));
            left = self.add(&left, &rounding);
        }
        let [quotient, remainder] = self.divide(&left, Mixed::Static(number));
        if op == BinaryOp::Mod { remainder } else { quotient }
    }
}

pub(super) enum View {
    Slice(Slice),
    /// Each pair is some dimensions of the view and some of the source, which list the same
    /// elements in row-major order. A dimension in no pair has size 1.
    Regroup {
        groups: SmallVec<[(Range<usize>, Range<usize>); 4]>,
        view_sizes: MixedList,
        source_sizes: MixedList,
    },
}

impl View {
    /// Where `point` of the view is in its source.
    pub fn source_point<A: Arithmetic>(&self, math: &mut A, point: &[A::Index]) -> Point<A::Index> {
        match self {
            Self::Slice(slice) => {
                let mut source: Point<_> =
                    slice.offsets.iter().map(|&offset| math.number(offset)).collect();
                for (&dim, index) in slice.kept.iter().zip(point) {
                    let distance = math.scale(index, slice.strides[dim]);
                    source[dim] = math.add(&source[dim], &distance);
                }
                source
            }
            Self::Regroup { groups, view_sizes, source_sizes } => {
                let zero = math.number(Mixed::Static(0));
                let mut source = Point::from_elem(zero.clone(), source_sizes.len());
                for (view_dims, source_dims) in groups {
                    let mut position = zero.clone();
                    for dim in view_dims.clone() {
                        let scaled = math.scale(&position, view_sizes[dim]);
                        position = math.add(&scaled, &point[dim]);
                    }
                    let is_long = |&dim: &usize| source_sizes[dim] != Mixed::Static(1);
                    let mut long_dims = source_dims.clone().filter(is_long);
                    // The outermost takes all that is left, with no division.
                    let Some(outermost) = long_dims.next() else { continue };
                    for dim in long_dims.rev() {
                        [position, source[dim]] = math.divide(&position, source_sizes[dim]);
                    }
                    source[outermost] = position;
                }
                source
            }
        }
    }
}
