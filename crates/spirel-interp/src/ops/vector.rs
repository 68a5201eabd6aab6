//! The `vector` dialect. A vector is its numbers in row-major order, so most ops are copies.

use spirel_dialects::Mixed;
use spirel_dialects::vector::{self, PrintPunctuation};
use spirel_ir::{OpRef, Result, Type, Value};

use super::runtime::show;
use super::{reduce, transfer};
use crate::Descriptor;
use crate::code::Slot;
use crate::translate::{Translator, unsupported};
use crate::view::{Numbers, packed_strides, points, position};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.kind() {
        vector::Load::KIND
        | vector::Store::KIND
        | vector::MaskedLoad::KIND
        | vector::MaskedStore::KIND
        | vector::ExpandLoad::KIND
        | vector::CompressStore::KIND
        | vector::Gather::KIND
        | vector::Scatter::KIND
        | vector::TransferRead::KIND
        | vector::TransferWrite::KIND => transfer::translate(t, op)?,
        vector::Reduction::KIND => reduce::reduction(t, vector::Reduction(op))?,
        vector::MultiDimReduction::KIND => {
            reduce::multi_reduction(t, vector::MultiDimReduction(op))?
        }
        vector::Scan::KIND => reduce::scan(t, vector::Scan(op))?,
        vector::Contraction::KIND => reduce::contraction(t, vector::Contraction(op))?,
        vector::OuterProduct::KIND => reduce::outer_product(t, vector::OuterProduct(op))?,
        vector::FMA::KIND => super::arithmetic::ternary(t, op, t.number(op.result(0))?)?,
        vector::Extract::KIND => {
            part(t, op.operand(0), &vector::Extract(op).position(), op.result(0), false)
        }
        vector::Insert::KIND => {
            t.copy(t.results(op), t.slots(op.operand(1)));
            part(t, op.result(0), &vector::Insert(op).position(), op.operand(0), true);
        }
        vector::InsertStridedSlice::KIND => {
            let offsets = vector::InsertStridedSlice(op).offsets();
            let shape = t.shape(op.operand(0));
            t.copy(t.results(op), t.slots(op.operand(1)));
            t.copy(window(t, op.result(0), &offsets, shape), t.slots(op.operand(0)));
        }
        vector::BitCast::KIND => bitcast(t, op)?,
        vector::Step::KIND => {
            let element = t.element(op.result(0))?;
            t.set(
                t.slot(op.result(0)),
                (0..element.lanes as i64).map(|lane| element.number.wrap(lane)).collect(),
            );
        }
        vector::CreateMask::KIND => create_mask(t, op.result(0), t.all(op.operands())),
        vector::ConstantMask::KIND => {
            let sizes = vector::ConstantMask(op)
                .mask_dim_sizes()
                .iter()
                .map(|&size| t.constant(size))
                .collect();
            create_mask(t, op.result(0), sizes);
        }
        vector::Mask::KIND => masked(t, vector::Mask(op))?,
        vector::TypeCast::KIND => type_cast(t, op)?,
        vector::Print::KIND => print(t, vector::Print(op))?,
        _ => t.copy(t.results(op), rearranged(t, op).ok_or_else(|| unsupported(op))?),
    }
    Ok(())
}

/// For an op that only moves numbers, the slot that each slot of its results comes from.
fn rearranged(t: &Translator, op: OpRef) -> Option<Vec<Slot>> {
    let source = *op.operands().first()?;
    let all = t.all(op.operands());
    let from = t.shape(source);
    let to = t.shape(op.results().next()?);
    let at = |point: &mut dyn Iterator<Item = i64>| t.slot(source) + position(from, point);
    Some(match op.kind() {
        vector::FromElements::KIND | vector::ToElements::KIND | vector::ShapeCast::KIND => all,
        vector::Broadcast::KIND => {
            let stretch = |point: Numbers| {
                at(&mut point[to.len() - from.len()..]
                    .iter()
                    .zip(from)
                    .map(|(index, size)| index % size))
            };
            points(to).map(stretch).collect()
        }
        vector::Transpose::KIND => {
            let mut dims: Vec<_> = (0..to.len()).collect();
            dims.sort_by_key(|&dim| vector::Transpose(op).permutation()[dim]);
            points(to).map(|point| at(&mut dims.iter().map(|&dim| point[dim]))).collect()
        }
        vector::Shuffle::KIND => {
            let rows: Vec<_> = all.chunks(to[1..].iter().product::<i64>() as usize).collect();
            // Any row will do for poison.
            vector::Shuffle(op)
                .mask()
                .iter()
                .flat_map(|&row| rows[row.max(0) as usize])
                .copied()
                .collect()
        }
        vector::Interleave::KIND => {
            t.slots(source).zip(t.slots(op.operand(1))).flat_map(<[Slot; 2]>::from).collect()
        }
        vector::Deinterleave::KIND => {
            all.iter().step_by(2).chain(all[1..].iter().step_by(2)).copied().collect()
        }
        vector::ExtractStridedSlice::KIND => {
            window(t, source, &vector::ExtractStridedSlice(op).offsets(), to)
        }
        _ => return None,
    })
}

/// The slots of the block of `shape`, in the last dimensions of `whole`, that starts at `offsets`.
fn window(t: &Translator, whole: Value, offsets: &[i64], shape: &[i64]) -> Vec<Slot> {
    let start = t.slot(whole)
        + position(t.shape(whole), offsets.iter().copied().chain(std::iter::repeat(0)));
    let inner = &t.shape(whole)[t.shape(whole).len() - shape.len()..];
    points(shape).map(|point| start + position(inner, point)).collect()
}

/// Copies between `part` and its place in `whole`. A position that is out of range gives poison.
fn part(t: &mut Translator, whole: Value, position: &[Mixed], part: Value, inserts: bool) {
    let shape = t.shape(whole).to_vec();
    let indices = t.mixed(position);
    let whole = t.slot(whole);
    let part = t.slots(part);
    t.compute(move |slots| {
        let indices = indices.iter().map(|&slot| slots[slot]);
        if indices.clone().zip(&shape).all(|(index, &size)| (0..size).contains(&index)) {
            let start = whole + crate::view::position(&shape, indices) * part.len();
            if inserts {
                slots.copy_within(part.clone(), start)
            } else {
                slots.copy_within(start..start + part.len(), part.start)
            }
        }
    });
}

/// The first lane holds the lowest bits.
pub(super) fn bitcast(t: &mut Translator, op: OpRef) -> Result {
    let from = t.number(op.operand(0))?;
    let to = t.number(op.result(0))?;
    let source = t.slot(op.operand(0));
    let result = t.slots(op.result(0));
    let from_width = from.width as usize;
    let to_width = to.width as usize;
    t.compute(move |slots| {
        for (lane, slot) in result.clone().enumerate() {
            let bit = |at: usize| slots[source + at / from_width] >> (at % from_width) & 1;
            slots[slot] =
                to.wrap((0..to_width).rfold(0, |bits, at| bits << 1 | bit(lane * to_width + at)));
        }
    });
    Ok(())
}

fn create_mask<'a>(t: &mut Translator<'a, '_>, result: Value, sizes: Vec<Slot>) {
    let shape = t.shape(result);
    let result = t.slots(result);
    t.compute(move |slots| {
        // A mask of rank 0 has one size.
        for (slot, point) in result.clone().zip(points(if shape.is_empty() { &[1] } else { shape }))
        {
            slots[slot] =
                -i64::from(point.iter().zip(&sizes).all(|(&index, &size)| index < slots[size]));
        }
    });
}

fn masked<'a>(t: &mut Translator<'a, '_>, this: vector::Mask<'a>) -> Result {
    let op = this.0;
    t.mask = Some(this.mask());
    t.inline_into(op.region(0), t.results(op))?;
    t.mask = None;
    if let Some(passthru) =
        this.passthru().filter(|&value| t.slots(value).len() == t.slots(this.mask()).len())
    {
        t.map(
            op.result(0),
            [this.mask(), op.result(0), passthru],
            |[on, a, b]| if on != 0 { a } else { b },
        );
    }
    Ok(())
}

fn type_cast(t: &mut Translator, op: OpRef) -> Result {
    let bytes = t.element(op.operand(0))?.bytes() as i64;
    let sizes = Numbers::from(t.shape(op.result(0)));
    super::views::derive(t, op, move |_, source| {
        let base = source.offset.saturating_mul(bytes).saturating_add(source.base);
        Ok(Descriptor {
            base,
            offset: 0,
            strides: packed_strides(&sizes),
            sizes: sizes.clone(),
            ..source
        })
    });
    Ok(())
}

fn print<'a>(t: &mut Translator<'a, '_>, this: vector::Print<'a>) -> Result {
    if let Some(text) = this.string_literal().and_then(|text| text.as_bytes(t.cx)) {
        t.act(move |env| env.print(text));
        return Ok(());
    }
    if let Some(value) = this.source() {
        let scalar = t.ty(value).scalar(t.cx);
        let number = t.number(value)?;
        let slots = t.slots(value);
        let unsigned = scalar == Type::INDEX || scalar.is_unsigned_int(t.cx);
        let shape = if t.ty(value).rank(t.cx) == Some(0) { &[1] } else { t.shape(value) };
        t.act(move |env| {
            env.keep_printed(number, |frame| frame[slots.clone()].to_vec());
            let mut texts: Vec<_> =
                env.slots[slots.clone()].iter().map(|&bits| show(number, bits, unsigned)).collect();
            for &size in shape.iter().rev() {
                texts = texts
                    .chunks(size as usize)
                    .map(|row| format!("( {} )", row.join(", ")))
                    .collect();
            }
            env.print(texts.join(", "))
        });
    }
    let punctuation = match this.punctuation() {
        PrintPunctuation::NoPunctuation => "",
        PrintPunctuation::NewLine => "\n",
        PrintPunctuation::Comma => ", ",
        PrintPunctuation::Open => "( ",
        PrintPunctuation::Close => " )",
    };
    t.act(move |env| env.print(punctuation));
    Ok(())
}
