//! Between two halves, the vector of both, and the whole number.

use spirel_dialects::{arith, vector};
use spirel_ir::types::Shape;
use spirel_ir::{Context, Type, Value};
use spirel_math::{Num, Wide};

use super::Splitter;

/// Which integers are split.
#[derive(Clone, Copy)]
pub(super) struct Splitting {
    pub half: Type,
    /// A kernel's `index` is no wider than a half, and it has no width between one half and two.
    pub is_kernel: bool,
}

impl Splitting {
    pub fn half_width(self, cx: &Context) -> u32 {
        self.half.int_width(cx).expect("a half is an integer")
    }

    /// Whether its numbers are too wide, whatever holds them.
    pub fn has_wide_numbers(self, cx: &Context, ty: Type) -> bool {
        let half = self.half_width(cx);
        let least = if self.is_kernel { half + 1 } else { 2 * half };
        ty.scalar(cx).int_width(cx).is_some_and(|width| (least..=2 * half).contains(&width))
    }

    /// Whether values of this type are split.
    pub fn is_wide(self, cx: &Context, ty: Type) -> bool {
        let has_rows = ty.is_vector(cx) && ty.rank(cx) != Some(0) && !ty.is_scalable(cx);
        self.has_wide_numbers(cx, ty) && (has_rows || ty.is_int(cx))
    }

    /// `ty`, with a last dimension of two halves if it is wide.
    pub fn packed_type(self, cx: &Context, ty: Type) -> Type {
        if !self.is_wide(cx, ty) {
            return ty;
        }
        cx.vector_type(&[ty.shape(cx).unwrap_or_default(), &[2]].concat(), self.half)
    }
}

impl<'a, 'b> Splitter<'a, 'b> {
    pub(super) fn num(&self, value: Value) -> Num<'a, 'b> {
        Num { b: self.b, value }
    }

    /// The halves of an old value that is wide.
    pub(super) fn wide(&self, old: Value) -> Wide<'a, 'b> {
        if let Some(halves) = self.halves.get(&old) {
            let [low, high] = halves.map(|half| self.num(half));
            return Wide { low, high };
        }
        let ty = self.original[old.index()];
        let value = self.num(old);
        if value.ty() == ty {
            return take_apart(value, self.splitting.half);
        }
        if ty.is_vector(self.cx) {
            let rows = paired_rows(self.cx, ty, self.splitting.half);
            return deinterleave(value.build(|b| vector::ShapeCast::build(b, rows, old)), ty);
        }
        Wide { low: value.lane(0), high: value.lane(1) }
    }
}

/// A vector of the shape of `like`, with two halves for each number of its rows.
fn paired_rows(cx: &Context, like: Type, half: Type) -> Type {
    let mut shape = Shape::from_slice(like.shape(cx).unwrap_or(&[1]));
    *shape.last_mut().expect("the vector has rows") *= 2;
    cx.vector_type(&shape, half)
}

fn deinterleave<'a, 'b>(rows: Num<'a, 'b>, like: Type) -> Wide<'a, 'b> {
    let ty = like.with_element(rows.b.borrow().cx, rows.scalar());
    let op = vector::Deinterleave::build(&mut rows.b.borrow_mut(), ty, ty, rows.value);
    let [low, high] = [0, 1].map(|at| Num { value: rows.b.borrow().op(op).result(at), ..rows });
    Wide { low, high }
}

/// The halves in turn, along the last dimension.
fn interleave<'a, 'b>(Wide { low, high }: Wide<'a, 'b>) -> Num<'a, 'b> {
    let ty = low.ty();
    let half = low.scalar();
    low.build(|b| {
        let rows = paired_rows(b.cx, ty, half);
        if ty == half {
            vector::FromElements::build(b, rows, &[low.value, high.value])
        } else {
            vector::Interleave::build(b, rows, low.value, high.value)
        }
    })
}

pub(super) fn pack<'a, 'b>(wide: Wide<'a, 'b>) -> Num<'a, 'b> {
    let cx = wide.low.b.borrow().cx;
    let rows = interleave(wide);
    let Some(shape) = wide.low.ty().shape(cx) else { return rows };
    let packed = cx.vector_type(&[shape, &[2]].concat(), rows.scalar());
    rows.build(|b| vector::ShapeCast::build(b, packed, rows.value))
}

/// The integer or float of the type `ty` that has the bits of both halves.
pub(super) fn join<'a, 'b>(wide: Wide<'a, 'b>, ty: Type) -> Num<'a, 'b> {
    let cx = wide.low.b.borrow().cx;
    if !fills_both(cx, ty, wide.low.scalar()) {
        let widen = |half: Num<'a, 'b>| half.cast(arith::ExtUI::DEF, ty.scalar(cx));
        return widen(wide.low) | (widen(wide.high) << i64::from(wide.low.width()));
    }
    let rows = interleave(wide);
    if ty.is_vector(cx) {
        return rows.build(|b| vector::BitCast::build(b, ty, rows.value));
    }
    rows.build(|b| vector::BitCast::build(b, cx.vector_type(&[1], ty), rows.value)).lane(0)
}

/// The reverse.
pub(super) fn take_apart<'a, 'b>(whole: Num<'a, 'b>, half: Type) -> Wide<'a, 'b> {
    let cx = whole.b.borrow().cx;
    let ty = whole.ty();
    if !fills_both(cx, ty, half) {
        let low = whole.cast(arith::TruncI::DEF, half);
        let high = (whole >> i64::from(low.width())).cast(arith::TruncI::DEF, half);
        return Wide { low, high };
    }
    let rows = paired_rows(cx, ty, half);
    if ty.is_vector(cx) {
        return deinterleave(whole.build(|b| vector::BitCast::build(b, rows, whole.value)), ty);
    }
    let both = whole.build(|b| {
        let single = vector::Broadcast::build(b, cx.vector_type(&[1], ty), whole.value);
        vector::BitCast::build(b, rows, single)
    });
    Wide { low: both.lane(0), high: both.lane(1) }
}

fn fills_both(cx: &Context, ty: Type, half: Type) -> bool {
    ty.scalar(cx).bit_width(cx) == half.bit_width(cx).map(|width| 2 * width)
}
