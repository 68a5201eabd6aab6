//! Loads and stores of one element type, through a buffer of another.

use crate::{self as spirv, AccessChain, Load, Store, types};
use smallvec::SmallVec;
use spirel_ir::grammar::MemoryAccess;
use spirel_ir::prelude::*;

use super::Buffer;

type Values = SmallVec<[Value; 4]>;

/// The size of a number or a vector.
pub(super) fn bits(cx: &Context, ty: Type) -> u32 {
    ty.scalar(cx).bit_width(cx).unwrap_or(0) * types::component_count(cx, ty)
}

/// How a value divides into consecutive pieces of the buffer that stays.
#[derive(Clone, Copy)]
struct Split {
    value: Type,
    /// An element of that buffer, or a component of one.
    piece: Type,
    count: u32,
    /// What a piece is cast to, so that all of them make up `whole`.
    part: Type,
    /// A vector with the bits of the value.
    whole: Type,
}

impl Split {
    fn new(cx: &Context, value: Type, element: Type) -> Option<Self> {
        let is_within = !value.is_vector(cx) && bits(cx, value) <= bits(cx, element);
        let piece = if is_within { element.scalar(cx) } else { element };
        let count = bits(cx, value) / bits(cx, piece);
        let lanes = bits(cx, piece) / bits(cx, value.scalar(cx));
        let (part, whole) = match lanes {
            _ if count == 1 => (value, value),
            0 => {
                let part = if piece.is_vector(cx) { cx.int_type(bits(cx, piece)) } else { piece };
                (part, cx.vector_type(&[(count <= 4).then_some(count)?.into()], part))
            }
            1 => (value.scalar(cx), value),
            _ => (cx.vector_type(&[lanes.into()], value.scalar(cx)), value),
        };
        Some(Self { value, piece, count, part, whole })
    }

    /// The split of what `chain` points to, if that is an element or a component of one.
    fn of(chain: AccessChain, kept: Buffer) -> Option<Self> {
        let cx = chain.cx();
        Self::new(
            cx,
            chain.result_type().pointee(cx).filter(|_| chain.indices().len() >= 2)?,
            kept.element,
        )
    }
}

/// Whether all that is done with an address is to load and store elements or their components.
pub(super) fn can_redirect(address: OpRef, kept: Buffer) -> bool {
    let body = address.body;
    let is_access = |used: spirel_ir::Use| {
        used.index == 0 && matches!(body.op(used.op).kind(), Load::KIND | Store::KIND)
    };
    body.users(address.result(0)).all(|user| {
        user.cast::<AccessChain>().is_some_and(|chain| {
            Split::of(chain, kept).is_some() && body.uses(chain.component_ptr()).all(is_access)
        })
    })
}

/// Replaces each access through `address`, of `buffer`, by accesses to `kept`.
pub(super) fn redirect(cx: &Context, body: &mut Body, address: Op, buffer: Buffer, kept: Buffer) {
    let base =
        spirv::AddressOf::build(&mut Builder::before(cx, body, address), kept.pointer, kept.name);
    for chain in users(body, address) {
        let old = AccessChain(body.op(chain));
        let split = Split::of(old, kept).expect("the chain was checked");
        let indices = Values::from_slice(old.indices());
        let pointers = piece_pointers(
            &mut Builder::before(cx, body, chain),
            base,
            &indices,
            [buffer, kept],
            split,
        );
        for access in users(body, chain) {
            let b = &mut Builder::before(cx, body, access);
            if b.op(access).kind() == Load::KIND {
                load(b, access, &pointers, split)
            } else {
                store(b, access, &pointers, split)
            }
        }
        body.erase(chain);
    }
    body.erase(address);
}

fn users(body: &Body, op: Op) -> Vec<Op> {
    body.users(body.op(op).result(0)).map(|user| user.id).collect()
}

fn with_constant(b: &mut Builder, def: &'static OpDef, index: Value, number: u32) -> Value {
    let ty = b.ty(index);
    let constant = spirv::Constant::build(b, ty, b.cx.int(ty, number.into()));
    b.simple(def, ty, &[index, constant])
}

fn scaled(b: &mut Builder, index: Value, factor: u32) -> Value {
    if factor == 1 { index } else { with_constant(b, spirv::IMul::DEF, index, factor) }
}

/// The pointers to the pieces of what `indices` lead to in `buffer`.
fn piece_pointers(
    b: &mut Builder,
    base: Value,
    indices: &[Value],
    [buffer, kept]: [Buffer; 2],
    split: Split,
) -> Values {
    let cx = b.cx;
    let mut index = indices[1];
    if let Some(&(mut lane)) = indices.get(2) {
        let first = scaled(b, index, types::component_count(cx, buffer.element));
        let ty = b.ty(index);
        if b.ty(lane) != ty {
            let resizes = b.ty(lane).int_width(cx) != ty.int_width(cx);
            lane = b.simple(
                if resizes { spirv::SConvert::DEF } else { spirv::Bitcast::DEF },
                ty,
                &[lane],
            );
        }
        index = spirv::IAdd::build(b, ty, first, lane);
    }
    let mut path = Values::from_slice(&indices[..1]);
    if split.piece == kept.element {
        path.push(scaled(b, index, split.count));
    } else {
        let in_element = bits(cx, kept.element) / bits(cx, split.value);
        path.push(with_constant(b, spirv::SDiv::DEF, index, in_element));
        let place = with_constant(b, spirv::SMod::DEF, index, in_element);
        path.push(if in_element == 1 { place } else { scaled(b, place, split.count) });
    }
    let last = path.len() - 1;
    let pointer = |at| {
        if at > 0 {
            path[last] = with_constant(b, spirv::IAdd::DEF, path[last], 1);
        }
        AccessChain::build(b, cx.pointer_type(split.piece, kept.class), base, &path)
    };
    (0..split.count).map(pointer).collect()
}

fn cast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if b.ty(value) == ty { value } else { spirv::Bitcast::build(b, ty, value) }
}

/// The flags of a load or a store that hold for each piece too.
fn flags_of(access: OpRef) -> Option<MemoryAccess> {
    let flags = access.attr("memory_access")?.as_enum::<MemoryAccess>(access.cx())?;
    Some(MemoryAccess(flags.0 & !MemoryAccess::Aligned.0)).filter(|flags| flags.0 != 0)
}

fn load(b: &mut Builder, access: Op, pointers: &[Value], split: Split) {
    let flags = flags_of(b.op(access));
    let mut parts = Values::new();
    for &pointer in pointers {
        let piece = Load::build(b, split.piece, pointer);
        b.set(piece, Load::PROPS.memory_access, flags);
        parts.push(cast(b, piece, split.part));
    }
    let whole = if let [only] = parts[..] {
        only
    } else {
        spirv::CompositeConstruct::build(b, split.whole, &parts)
    };
    let value = cast(b, whole, split.value);
    b.replace_op(access, &[value]);
}

fn store(b: &mut Builder, access: Op, pointers: &[Value], split: Split) {
    let flags = flags_of(b.op(access));
    let value = b.op(access).operand(1);
    let lanes = types::component_count(b.cx, split.part);
    let whole = cast(b, value, split.whole);
    for (at, &pointer) in (0..).zip(pointers) {
        let picks = (at * lanes..(at + 1) * lanes).collect();
        let part = match lanes {
            _ if split.count == 1 => whole,
            1 => spirv::CompositeExtract::build(b, split.part, whole, picks),
            _ => spirv::VectorShuffle::build(b, split.part, whole, whole, picks),
        };
        let piece = cast(b, part, split.piece);
        let stored = Store::build(b, pointer, piece);
        b.set(stored, Store::PROPS.memory_access, flags);
    }
    b.erase(access);
}
