//! The scalars that stand for each vector, and arithmetic on row-major positions.

use std::iter::successors;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{arith, ub, vector};
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use crate::numbers::Widths;

/// The elements of a vector in row-major order, or a scalar by itself.
pub(super) type Lanes = SmallVec<[Value; 8]>;

/// The most elements that one vector may have.
const MOST_LANES: i64 = 1 << 14;

/// Which vectors stay.
#[derive(Clone, Copy)]
pub(super) struct Legal {
    pub widths: Widths,
    /// Whether that includes those of integers that the target holds in two words.
    pub keeps_wide_lanes: bool,
}

impl Legal {
    /// Whether values of this type stay as they are.
    pub fn is_native(self, cx: &Context, ty: Type) -> bool {
        let TypeData::Vector { shape, scalable, element } = ty.data(cx) else { return true };
        *scalable == 0
            && matches!(shape[..], [2..=4])
            && (self.keeps_wide_lanes || !self.widths.splits(cx, *element))
    }
}

/// Every index into `shape`, in row-major order.
pub(super) fn points(shape: &[i64]) -> impl Iterator<Item = Shape> {
    (0..shape.iter().product()).map(|mut position: i64| {
        let mut point = Shape::from_slice(shape);
        for index in point.iter_mut().rev() {
            (*index, position) = (position % *index, position / *index);
        }
        point
    })
}

/// The row-major position of an index into `shape`.
pub(super) fn position_of(shape: &[i64], point: impl IntoIterator<Item = i64>) -> usize {
    shape.iter().zip(point).fold(0, |position, (size, index)| position * size + index) as usize
}

pub(super) struct Scalarizer<'a> {
    pub b: Builder<'a>,
    legal: Legal,
    /// For vectors that are not native. One that is used before it is defined has placeholders.
    split: FxHashMap<Value, Lanes>,
    /// What took the place of a value that `split` may still hold.
    replaced: FxHashMap<Value, Value>,
}

impl<'a> Scalarizer<'a> {
    pub fn new(b: Builder<'a>, legal: Legal) -> Self {
        Self { b, legal, split: FxHashMap::default(), replaced: FxHashMap::default() }
    }

    pub fn is_native(&self, ty: Type) -> bool {
        self.legal.is_native(self.b.cx, ty)
    }

    /// The shape of a vector; that of any other value is empty.
    pub fn shape(&self, value: Value) -> &'a [i64] {
        let cx = self.b.cx;
        let ty = self.b.ty(value);
        ty.shape(cx).filter(|_| ty.is_vector(cx)).unwrap_or_default()
    }

    pub fn scalar_type(&self, value: Value) -> Type {
        self.b.ty(value).scalar(self.b.cx)
    }

    pub fn lane_count(&self, ty: Type) -> usize {
        ty.element_count(self.b.cx).filter(|_| ty.is_vector(self.b.cx)).unwrap_or(1) as usize
    }

    pub fn check_size(&self, ty: Type, loc: Loc) -> Result {
        let cx = self.b.cx;
        ensure!(
            !ty.is_scalable(cx),
            loc,
            "{} is scalable, and SPIR-V has no such vectors",
            cx.show(ty)
        );
        let fits =
            !ty.is_vector(cx) || ty.element_count(cx).is_some_and(|count| count <= MOST_LANES);
        ensure!(fits, loc, "{} is too large: a vector may have {MOST_LANES} elements", cx.show(ty));
        Ok(())
    }

    pub fn check_sizes(&self, op: Op) -> Result {
        let op = self.b.op(op);
        op.operand_types().chain(op.result_types()).try_for_each(|ty| self.check_size(ty, op.loc()))
    }

    pub fn lanes(&mut self, value: Value) -> Lanes {
        let cx = self.b.cx;
        let ty = self.b.ty(value);
        let count = self.lane_count(ty);
        let scalar = ty.scalar(cx);
        if !ty.is_vector(cx) {
            Lanes::from_elem(value, 1)
        } else if self.is_native(ty) {
            (0..count).map(|lane| self.native_lane(value, lane)).collect()
        } else {
            let placeholders = || (0..count).map(|_| self.b.placeholder(scalar)).collect();
            let latest = |&lane: &Value| {
                successors(Some(lane), |old| self.replaced.get(old).copied()).last()
            };
            self.split.entry(value).or_insert_with(placeholders).iter().filter_map(latest).collect()
        }
    }

    fn native_lane(&mut self, value: Value, lane: usize) -> Value {
        let cx = self.b.cx;
        let scalar = self.scalar_type(value);
        if let Some(dense) = self.b.constant(value).and_then(|constant| constant.as_dense(cx)) {
            return arith::constant(&mut self.b, dense.element(cx, lane));
        }
        match self.b.defined_by::<vector::FromElements>(value) {
            Some(source) => source.elements()[lane],
            None => vector::Extract::build(&mut self.b, scalar, value, &[], &[lane as i64]),
        }
    }

    /// The lanes of all operands of `op`, end to end.
    pub fn all_operand_lanes(&mut self, op: Op) -> Lanes {
        let operands = Lanes::from_slice(self.b.op(op).operands());
        operands.into_iter().flat_map(|operand| self.lanes(operand)).collect()
    }

    /// A scalar or a native vector of the type `ty`, from its lanes.
    pub fn join(&mut self, ty: Type, lanes: &[Value]) -> Value {
        if ty.is_vector(self.b.cx) {
            vector::FromElements::build(&mut self.b, ty, lanes)
        } else {
            lanes[0]
        }
    }

    /// Has `lanes` stand for `old`.
    pub fn define(&mut self, old: Value, lanes: &[Value]) {
        let ty = self.b.ty(old);
        if self.is_native(ty) {
            let new = self.join(ty, lanes);
            self.replace(old, new);
        } else if let Some(placeholders) = self.split.insert(old, Lanes::from_slice(lanes)) {
            placeholders
                .into_iter()
                .zip(lanes)
                .for_each(|(early, &lane)| self.replace(early, lane));
        }
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        // In a block that never runs, a value may be defined by itself.
        if successors(Some(new), |value| self.replaced.get(value).copied())
            .all(|value| value != old)
        {
            self.b.replace_uses(old, new);
            self.replaced.insert(old, new);
        }
    }

    pub fn index(&mut self, number: i64) -> Value {
        arith::int_constant(&mut self.b, Type::INDEX, number)
    }

    /// `def` on two scalars of one type.
    pub fn binary(&mut self, def: &'static OpDef, lhs: Value, rhs: Value) -> Value {
        self.b.simple(def, self.b.ty(lhs), &[lhs, rhs])
    }

    /// Lanes that nothing may depend on, as many as `ty` has.
    pub fn poison(&mut self, ty: Type) -> Lanes {
        let scalar = ty.scalar(self.b.cx);
        Lanes::from_elem(ub::poison(&mut self.b, scalar), self.lane_count(ty))
    }
}
