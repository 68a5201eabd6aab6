//! `builtin.unrealized_conversion_cast`, where it has a meaning: the same bits as another type.

use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{DYNAMIC, OpRef, Result, Type, Value};

use super::views::derive;
use crate::translate::{Translator, unsupported};
use crate::{Descriptor, Element, Side, View};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    if op.kind() != UnrealizedCast::KIND {
        return Err(unsupported(op));
    }
    if let Some(originals) = UnrealizedCast(op).originals() {
        t.copy(t.results(op), t.all(originals));
        return Ok(());
    }
    if let (&[source], 1) = (op.operands(), op.results().len()) {
        if keeps_bits(t, op.ty(source), op.result_type()) {
            t.copy(t.results(op), t.slots(source));
            return Ok(());
        }
        if op.ty(source).as_memref(t.cx).is_some() && is_bytes(t, op.result_type()) {
            return bytes_of(t, op, source);
        }
    }
    // Its results need no value if they are only cast back.
    let is_undone = |user: OpRef<'a>| {
        user.cast::<UnrealizedCast>().and_then(UnrealizedCast::originals).is_some()
    };
    if op.results().all(|result| op.body.users(result).all(is_undone)) {
        return Ok(());
    }
    Err(op.error("cannot be run: its two sides are not the same bits, and no cast undoes it"))
}

/// Whether the slots of a value of one type are also those of a value of the other.
fn keeps_bits(t: &Translator, from: Type, to: Type) -> bool {
    let cx = t.cx;
    let same_integers = |from, to, side| {
        Element::of(cx, from, side).is_some_and(|element| {
            element.number.float.is_none() && Element::of(cx, to, side) == Some(element)
        })
    };
    match (from.as_memref(cx), to.as_memref(cx)) {
        (Some(from), Some(to)) => {
            from.shape == to.shape
                && from.strides(cx) == to.strides(cx)
                && (from.element == to.element
                    || same_integers(from.element, to.element, Side::Host))
        }
        _ => from.shape(cx) == to.shape(cx) && same_integers(from, to, t.side),
    }
}

fn is_bytes(t: &Translator, ty: Type) -> bool {
    let memref = ty.as_memref(t.cx);
    memref.is_some_and(|ty| ty.rank() == 1 && ty.element == Type::I8 && ty.layout.is_none())
}

/// Gives the bytes of a packed memref.
fn bytes_of<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>, source: Value) -> Result {
    let element = t.element(source)?;
    let stated = t.shape(op.result(0))[0];
    derive(t, op, move |env, source| {
        let slots = source.slots();
        let view = View(&slots);
        let bytes = match view.contiguous_bytes(element) {
            Some(bytes) => bytes,
            None if view.count() == 0 => 0..0,
            None => return Err(env.fault("only a packed memref can be cast to its bytes")),
        };
        let size = bytes.len() as i64;
        if stated != DYNAMIC && stated != size {
            return Err(env.fault(format!("the memref has {size} bytes, not {stated}")));
        }
        Ok(Descriptor { base: bytes.start as i64, ..Descriptor::packed(source.buffer, &[size]) })
    });
    Ok(())
}
