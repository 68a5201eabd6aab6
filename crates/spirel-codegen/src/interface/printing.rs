//! `gpu.printf` as records in a buffer, which the host turns into text.
//! [`Printing`] has the layout.

use spirel_dialects::arith::{self, AtomicRMWKind};
use spirel_dialects::gpu::Dimension;
use spirel_dialects::{Values, gpu, memref};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Attr, Body, Builder, Context, Op, Result, Type, Value, ensure};
use spirel_math::{Num, SharedBuilder};
use spirel_words::describe;
use spirel_words::reflect::Printing;

pub(super) fn find(body: &Body) -> Vec<Op> {
    body.all_of::<gpu::Printf>().map(|op| op.id).collect()
}

/// Has the `prints` write to `buffer`, which is at `binding`. Returns what [`describe`] reads.
pub(super) fn lower(body: &mut Body, prints: &[Op], buffer: Value, binding: u32) -> Result<Attr> {
    let cx = &body.cx().clone();
    let mut formats = Vec::with_capacity(prints.len());
    for (number, &id) in (0..).zip(prints) {
        let print = gpu::Printf(body.op(id));
        let fits = |ty: Type| ty.bit_width(cx).is_none_or(|bits| bits <= 64);
        ensure!(print.operand_types().all(fits), print, "cannot print a number of over 64 bits");
        let values = Values::from_slice(print.operands());
        let mut format = vec![print.format()];

        let b = &SharedBuilder::new(Builder::before(cx, body, id));
        let value = arith::int_constant(&mut b.borrow_mut(), Type::I32, number);
        let first = Num { b, value };
        let mut words = vec![first];
        for axis in [Dimension::X, Dimension::Y, Dimension::Z] {
            words.push(printable(first.build(|b| gpu::BlockId::build(b, Type::INDEX, axis))));
        }
        for value in values {
            let value = printable(Num { b, value });
            format.push(cx.type_attr(value.ty()));
            let bits = if value.is_float() { value.to_bits() } else { value };
            let high = (bits.width() > 32).then(|| bits >> 32);
            let halves = [bits].into_iter().chain(high);
            words.extend(halves.map(|half| half.resize(Type::I32, arith::ExtUI::DEF)));
        }
        append(buffer, &words);
        b.borrow_mut().erase(id);
        formats.push(cx.array(format));
    }
    let binding = cx.int(Type::I64, binding.into());
    Ok(cx.dict([cx.named("binding", binding), cx.named("formats", cx.array(formats))]))
}

/// The same number as a signless integer, an `f32` or an `f64`.
fn printable<'a, 'b>(value: Num<'a, 'b>) -> Num<'a, 'b> {
    match value.ty() {
        Type::INDEX => value.cast(arith::IndexCast::DEF, Type::I32),
        Type::F32 | Type::F64 => value,
        _ if value.is_float() => value.cast(arith::ExtF::DEF, Type::F32),
        ty => value.build(|b| match b.cx.int_type(ty.bit_width(b.cx).unwrap_or(32)) {
            signless if signless == ty => value.value,
            signless => b.simple(UnrealizedCast::DEF, signless, &[value.value]),
        }),
    }
}

fn append(buffer: Value, words: &[Num]) {
    let first = words[0];
    let [used, room] = [0, 1].map(|at| first.int(Type::INDEX, at).value);
    let length = first.int(Type::I32, words.len() as i64).value;
    let start = first.build(|b| {
        memref::AtomicRMW::build(b, Type::I32, length, buffer, &[used], AtomicRMWKind::AddI)
    });
    let room = first.build(|b| memref::Load::build(b, Type::I32, buffer, &[room]));
    let store = || {
        for (at, word) in (2_i64..).zip(words) {
            let index = (start + at).cast(arith::IndexCast::DEF, Type::INDEX);
            memref::Store::build(&mut first.b.borrow_mut(), word.value, buffer, &[index.value]);
        }
        []
    };
    start.below_unsigned(room).branch(store, []);
}

pub(super) fn describe(cx: &Context, attr: Attr) -> Option<Printing> {
    let format = |format: &Attr| {
        let (text, types) = format.as_array(cx)?.split_first()?;
        let names = types.iter().map(|ty| Some(cx.show(ty.as_type(cx)?)));
        let text = String::from_utf8_lossy(text.as_bytes(cx)?).into_owned();
        Some(describe::format(text, names.collect::<Option<_>>()?))
    };
    let formats = attr.entry(cx, "formats")?.as_array(cx)?.iter().map(format);
    let binding = attr.entry(cx, "binding")?.as_int(cx)?.try_into().ok()?;
    Some(describe::printing(binding, formats.collect::<Option<_>>()?))
}
