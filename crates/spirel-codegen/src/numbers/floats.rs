//! Floats that are held in an `f32`: the narrow ones that a target lacks, and `f64` on request.
//!
//! A narrow one is rounded after each op. Memory holds each number's own bits, as an integer.

use smallvec::SmallVec;
use spirel_dialects::arith::{self, RoundingMode};
use spirel_dialects::{Values, gpu, math, memref, vector};
use spirel_ir::grammar::StorageClass;
use spirel_ir::{Attr, Body, Builder, Context, Op, OpRef, Position, Trait, Type, Value};
use spirel_math::{NarrowFormat, Num, SharedBuilder};

use super::Widths;
use super::retype::retype;
use crate::views::storage_class;

/// What an `f32` stands for.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Narrow(NarrowFormat),
    Double,
}

pub(crate) fn emulate_narrow_floats(cx: &Context, body: &mut Body, widths: Widths) {
    let held = |scalar| widths.emulated_float(cx, scalar).map(NarrowFormat).map(Held::Narrow);
    hold_in_singles(cx, body, &held);
}

pub(crate) fn demote_doubles(cx: &Context, body: &mut Body) {
    hold_in_singles(cx, body, &|scalar| (scalar == Type::F64).then_some(Held::Double));
}

impl Held {
    fn bits_type(self, cx: &Context) -> Type {
        match self {
            Self::Narrow(format) => cx.int_type(format.0.width()),
            Self::Double => Type::I64,
        }
    }

    fn to_bits<'a, 'b>(self, x: Num<'a, 'b>) -> Num<'a, 'b> {
        match self {
            Self::Narrow(format) => format.to_bits(x),
            Self::Double => x.single_to_double_bits(),
        }
    }

    fn value_of<'a, 'b>(self, bits: Num<'a, 'b>) -> Num<'a, 'b> {
        match self {
            Self::Narrow(format) => format.value_of(bits),
            Self::Double => bits.double_bits_to_single(),
        }
    }

    fn round<'a, 'b>(self, x: Num<'a, 'b>, mode: RoundingMode) -> Num<'a, 'b> {
        match self {
            Self::Narrow(format) => format.round(x, mode),
            Self::Double => x,
        }
    }
}

/// `held` says which scalar types are meant.
fn hold_in_singles(cx: &Context, body: &mut Body, held: &impl Fn(Type) -> Option<Held>) {
    let holder = |ty: Type| match ty.as_memref(cx) {
        // The device converts texels itself.
        Some(_) if is_image(cx, ty) => ty,
        Some(memref) => held(memref.element.scalar(cx)).map_or(ty, |held| {
            ty.with_element(cx, memref.element.with_element(cx, held.bits_type(cx)))
        }),
        None => held(ty.scalar(cx)).map_or(ty, |_| ty.with_element(cx, Type::F32)),
    };
    if !body.has_type(|ty| holder(ty) != ty) {
        return;
    }
    let Some(entry) = body.entry().map(|entry| entry.id) else { return };
    // No instruction combines the bits of such floats, so a region has to say how.
    crate::atomics::generalize(cx, body, |update| held(update.result_type()).is_some());
    let Some(original) = retype(body, holder) else { return };

    // Noted before any repair, since those make values that `original` does not know.
    let held_in = |value: Value| held(original[value.index()].scalar(cx));
    let note = |id| {
        let op = body.op(id);
        let retyped = Retyped {
            op: id,
            operands: op.operands().iter().map(|&operand| held_in(operand)).collect(),
            results: op.results().map(held_in).collect(),
        };
        let is_affected = retyped.operands.iter().chain(&retyped.results).any(Option::is_some);
        is_affected.then_some(retyped)
    };
    let affected: Vec<_> = body.all_ops().into_iter().filter_map(note).collect();
    let parameters = Values::from_slice(body.block(entry).arguments());

    let b = &SharedBuilder::new(Builder::at_end(cx, body, entry));
    for value in parameters {
        if let Some(held) = held_in(value) {
            receive_bits(Num { b, value }, held);
        }
    }
    for retyped in affected {
        b.borrow_mut().go_before(retyped.op);
        retyped.repair(b);
    }
}

fn is_image(cx: &Context, ty: Type) -> bool {
    ty.as_memref(cx).and_then(|memref| storage_class(cx, memref.space)) == Some(StorageClass::Image)
}

/// An op that has `f32` where it had other floats, with what each operand and result stands for.
struct Retyped {
    op: Op,
    operands: SmallVec<[Option<Held>; 4]>,
    results: SmallVec<[Option<Held>; 2]>,
}

impl Retyped {
    fn repair(&self, b: &SharedBuilder) {
        let builder = b.borrow();
        let op = builder.op(self.op);
        let kind = op.kind();
        let computes = computes(op);
        let touches_image = op.operand_types().any(|ty| is_image(op.cx(), ty));
        let mode = op.cast::<arith::TruncF>().and_then(arith::TruncF::roundingmode);
        drop(builder);
        match kind {
            arith::Constant::KIND => convert_constant(&mut b.borrow_mut(), self.op),
            arith::ExtF::KIND | arith::TruncF::KIND => self.resize(b, mode),
            arith::SIToFP::KIND | arith::UIToFP::KIND => {
                self.shorten_integer(b, kind == arith::SIToFP::KIND);
                self.round_results(b);
            }
            arith::Bitcast::KIND => self.bitcast(b),
            math::IsNormal::KIND => self.is_normal(b),
            _ if touches_image => self.pass_texel(b),
            memref::GenericAtomicRMW::KIND => {
                let current = b.borrow().op(self.op).region(0).arguments()[0];
                let held = self.results[0].expect("the element is what was retyped");
                receive_bits(Num { b, value: current }, held);
                self.pass_bits(b);
            }
            memref::Load::KIND
            | memref::Store::KIND
            | memref::AtomicRMW::KIND
            | memref::AtomicYield::KIND
            | vector::BitCast::KIND => self.pass_bits(b),
            _ if computes => self.round_results(b),
            _ => {}
        }
    }

    fn operand<'a, 'b>(&self, b: &'a SharedBuilder<'b>, at: usize) -> Num<'a, 'b> {
        Num { b, value: b.borrow().op(self.op).operand(at) }
    }

    fn result<'a, 'b>(&self, b: &'a SharedBuilder<'b>, at: usize) -> Num<'a, 'b> {
        Num { b, value: b.borrow().op(self.op).result(at) }
    }

    fn replace_by(&self, new: Num) {
        new.b.borrow_mut().replace_op(self.op, &[new.value]);
    }

    fn round_results(&self, b: &SharedBuilder) {
        for (at, held) in self.results.iter().enumerate() {
            if let Some(held) = held {
                adjust_uses(self.result(b, at), |x| held.round(x, RoundingMode::ToNearestEven));
            }
        }
    }

    /// `arith.extf` or `arith.truncf`.
    fn resize(&self, b: &SharedBuilder, mode: Option<RoundingMode>) {
        let input = self.operand(b, 0);
        let to = self.result(b, 0).scalar();
        let resized = match self.results[0] {
            Some(held) => {
                let single = if input.is_double() {
                    input.double_to_odd_single()
                } else {
                    input.cast(arith::ExtF::DEF, Type::F32)
                };
                held.round(single, mode.unwrap_or(RoundingMode::ToNearestEven))
            }
            // From an `f64` that is an `f32` now, it still narrows.
            None if self.operands[0] == Some(Held::Double) && to != Type::F32 => return,
            None if to == Type::F16 => input.cast(arith::TruncF::DEF, to),
            None => input.cast(arith::ExtF::DEF, to),
        };
        self.replace_by(resized);
    }

    /// An integer that `f32` cannot hold would be rounded twice on its way through that.
    fn shorten_integer(&self, b: &SharedBuilder, is_signed: bool) {
        let integer = self.operand(b, 0);
        // In the other formats, such a number overflows.
        let has_the_range = matches!(
            self.results[0],
            Some(Held::Narrow(format)) if format.is_prefix() || format.is_scale()
        );
        if has_the_range && integer.width() > f32::MANTISSA_DIGITS {
            let magnitude = if is_signed { integer.apply(math::AbsI::DEF) } else { integer };
            let short = integer.integer_to_odd(magnitude);
            b.borrow_mut().set_operand(self.op, 0, short.value);
        }
    }

    fn bitcast(&self, b: &SharedBuilder) {
        let input = self.operand(b, 0);
        let bits = self.operands[0].map_or_else(|| input.to_bits(), |held| held.to_bits(input));
        self.replace_by(match self.results[0] {
            Some(held) => held.value_of(bits),
            None => bits.cast(arith::Bitcast::DEF, self.result(b, 0).scalar()),
        });
    }

    fn is_normal(&self, b: &SharedBuilder) {
        if let Some(Held::Narrow(format)) = self.operands[0] {
            let magnitude = self.operand(b, 0).abs();
            let is_large = magnitude.at_least(format.least_normal());
            self.replace_by(is_large & magnitude.below(f64::INFINITY));
        }
    }

    /// Has the op take and give bits.
    fn pass_bits(&self, b: &SharedBuilder) {
        b.borrow_mut().go_before(self.op);
        for (at, held) in self.operands.iter().enumerate() {
            if let Some(held) = held {
                let bits = held.to_bits(self.operand(b, at));
                b.borrow_mut().set_operand(self.op, at, bits.value);
            }
        }
        for (at, held) in self.results.iter().enumerate() {
            if let Some(held) = *held {
                receive_bits(self.result(b, at), held);
            }
        }
    }

    /// Has an access to an image keep its `f16`. The conversion holds that in an `f32` too, so
    /// these casts cost nothing.
    fn pass_texel(&self, b: &SharedBuilder) {
        if self.results.is_empty() {
            let texel = self.operand(b, 0).cast(arith::TruncF::DEF, Type::F16);
            b.borrow_mut().set_operand(self.op, 0, texel.value);
        } else {
            let texel = self.result(b, 0);
            set_scalar(texel, Type::F16);
            adjust_uses(texel, |texel| texel.cast(arith::ExtF::DEF, Type::F32));
        }
    }
}

fn set_scalar(x: Num, scalar: Type) {
    let ty = x.ty().with_element(x.b.borrow().cx, scalar);
    x.b.borrow_mut().set_type(x.value, ty);
}

/// Makes `x` the bits of a number, and has its users take that number.
fn receive_bits(x: Num, held: Held) {
    let cx = x.b.borrow().cx;
    set_scalar(x, held.bits_type(cx));
    adjust_uses(x, |bits| held.value_of(bits));
}

/// Has the users of `x` take what `adjust` makes of it.
fn adjust_uses<'a, 'b>(x: Num<'a, 'b>, adjust: impl FnOnce(Num<'a, 'b>) -> Num<'a, 'b>) {
    let mut b = x.b.borrow_mut();
    let first_new = b.op_bound();
    b.position = match b.defining_op(x.value) {
        Some(op) => Position::after(op),
        None => Position::start(&b, b.defining_block(x.value).expect("it is an argument").id),
    };
    drop(b);
    let adjusted = adjust(x).value;
    x.b.borrow_mut().replace_uses_if(x.value, adjusted, |user| user.id.index() < first_new);
}

/// Whether the op can give a number that its type lacks, as against moving one.
fn computes(op: OpRef) -> bool {
    match op.kind() {
        arith::Select::KIND | gpu::SubgroupBroadcast::KIND => false,
        vector::Reduction::KIND | gpu::SubgroupReduce::KIND | gpu::AllReduce::KIND => true,
        _ => op.has(Trait::Elementwise),
    }
}

fn convert_constant(b: &mut Builder, op: Op) {
    let cx = b.cx;
    let ty = b.op(op).result_type();
    let value = arith::Constant(b.op(op)).value();
    let convert = |number: Attr| cx.float(Type::F32, number.as_float(cx).expect("it is a float"));
    let single = match value.as_dense(cx).zip(ty.element_count(cx)) {
        Some((dense, lanes)) => {
            cx.dense(ty, (0..lanes as usize).map(|lane| convert(dense.element(cx, lane))))
        }
        None if value.as_float(cx).is_some() => convert(value),
        // The conversion refuses elements that are not written out.
        None => return,
    };
    b.set_prop(op, arith::Constant::PROPS.value, single);
}
