//! Counting bits. Vulkan does that in 32-bit integers only, so other widths go through words.

use crate::emit::low_bits;
use crate::prelude::*;
use crate::types::width;

const WORD: u32 = 32;

#[derive(Clone, Copy)]
pub enum BitCount {
    LeadingZeros,
    TrailingZeros,
    Ones,
}

/// Counts in the old value `operand`.
pub fn count(lw: &mut Lowering, operand: Value, kind: BitCount) -> Value {
    let x = lw.extended(operand, Extension::Zero);
    let ty = lw.ty(x);
    let bits = lw.emulated_width(lw.old.ty(operand), ty).unwrap_or(width(lw.cx, ty));
    let word = lw.shaped_like(x, Type::I32);
    let low = lw.resize(x, word, Extension::Zero);
    let in_low = count_in_word(lw, kind, low, bits.min(WORD));
    if bits <= WORD {
        return lw.resize(in_low, ty, Extension::Zero);
    }
    let high = lw.emit_with(spirv::ShiftRightLogical::DEF, x, WORD.into());
    let high = lw.resize(high, word, Extension::Zero);
    let in_high = count_in_word(lw, kind, high, bits - WORD);
    let sum = lw.emit(spirv::IAdd::DEF, [in_low, in_high]);
    // A run of zeros goes on into the second word only if it fills the first.
    let mut run_from = |in_first, first_bits: u32| {
        let is_full = lw.compare_with(spirv::IEqual::DEF, in_first, first_bits.into());
        lw.select(is_full, sum, in_first)
    };
    let total = match kind {
        BitCount::LeadingZeros => run_from(in_high, bits - WORD),
        BitCount::TrailingZeros => run_from(in_low, WORD),
        BitCount::Ones => sum,
    };
    lw.resize(total, ty, Extension::Zero)
}

/// The count for the low `bits` of `word`, whose other bits are clear.
fn count_in_word(lw: &mut Lowering, kind: BitCount, word: Value, bits: u32) -> Value {
    match kind {
        BitCount::Ones => lw.emit(spirv::BitCount::DEF, [word]),
        BitCount::TrailingZeros => trailing_zeros(lw, word, bits),
        BitCount::LeadingZeros if lw.is_opencl() => leading_zeros_by_smearing(lw, word, bits),
        BitCount::LeadingZeros => leading_zeros(lw, word, bits),
    }
}

/// `(x - 1) & ~x` has a one for each trailing zero.
fn trailing_zeros(lw: &mut Lowering, word: Value, bits: u32) -> Value {
    let lesser = lw.emit_with(spirv::ISub::DEF, word, 1);
    let inverse = lw.emit(spirv::Not::DEF, [word]);
    let mut below = lw.emit(spirv::BitwiseAnd::DEF, [lesser, inverse]);
    if bits < WORD {
        below = lw.emit_with(spirv::BitwiseAnd::DEF, below, low_bits(bits));
    }
    lw.emit(spirv::BitCount::DEF, [below])
}

fn leading_zeros(lw: &mut Lowering, word: Value, bits: u32) -> Value {
    let ty = lw.ty(word);
    let top = lw.int(ty, i64::from(bits) - 1);
    let highest = lw.emit(spirv::GLFindUMsb::DEF, [word]);
    let count = lw.emit(spirv::ISub::DEF, [top, highest]);
    // Some drivers get the highest bit of 0 wrong.
    let all = lw.int(ty, bits.into());
    let of_small = lw.emit(spirv::ISub::DEF, [all, word]);
    let is_small = lw.compare_with(spirv::ULessThanEqual::DEF, word, 1);
    lw.select(is_small, of_small, count)
}

/// The dialect lacks OpenCL's `clz`: sets all bits below the highest, and counts the others.
fn leading_zeros_by_smearing(lw: &mut Lowering, word: Value, bits: u32) -> Value {
    let mut smeared = word;
    for distance in [1, 2, 4, 8, 16] {
        let moved = lw.emit_with(spirv::ShiftRightLogical::DEF, smeared, distance);
        smeared = lw.emit(spirv::BitwiseOr::DEF, [smeared, moved]);
    }
    let all = lw.int(lw.ty(word), bits.into());
    let ones = lw.emit(spirv::BitCount::DEF, [smeared]);
    lw.emit(spirv::ISub::DEF, [all, ones])
}
