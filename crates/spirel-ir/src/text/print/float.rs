//! Floats: six digits if those read back exactly, else all digits, else the bits in hex.

use std::sync::Arc;

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};

use super::Printer;
use crate::{Context, FloatKind};

/// MLIR's digits are those of APFloat, which are not always the nearest ones.
fn decimal<F: Float>(
    value: F,
    kind: FloatKind,
    reads_back: impl Fn(&str) -> bool,
) -> Option<String> {
    if !value.is_finite() {
        return None;
    }
    let short = format!("{value:#width$.6}", width = 0);
    if reads_back(&short) {
        return Some(short);
    }
    let digits = 2 + kind.precision() as usize * 59 / 196;
    Some(format!("{value:.digits$}")).filter(|long| long.contains('.'))
}

fn wide<F: Float>(kind: FloatKind, bits: u128) -> Option<String> {
    decimal(F::from_bits(bits), kind, |text| {
        text.parse::<F>().is_ok_and(|read| read.to_bits() == bits)
    })
}

fn float_text(kind: FloatKind, bits: u128) -> String {
    let text = match kind {
        // A decimal is read as an `f64`, here and in MLIR.
        FloatKind::F80 | FloatKind::F128 if kind.encode(kind.decode(bits)) != bits => None,
        FloatKind::F80 => wide::<X87DoubleExtended>(kind, bits),
        FloatKind::F128 => wide::<Quad>(kind, bits),
        _ => {
            let value = Double::from_bits(kind.decode(bits).to_bits().into());
            decimal(value, kind, |text| text.parse().is_ok_and(|read| kind.encode(read) == bits))
        }
    };
    text.unwrap_or_else(|| format!("0x{bits:X}"))
}

fn shared_float_text(cx: &Context, kind: FloatKind, bits: u128) -> Arc<str> {
    let known = cx.0.float_texts.read().ok().and_then(|all| all.get(&(kind, bits)).cloned());
    known.unwrap_or_else(|| {
        let text = Arc::from(float_text(kind, bits));
        _ = cx.0.float_texts.write().map(|mut all| all.insert((kind, bits), Arc::clone(&text)));
        text
    })
}

impl Printer<'_> {
    /// Writes a float, and says whether that was in decimal.
    pub(super) fn float(&mut self, kind: FloatKind, bits: u128) -> bool {
        let (text, is_decimal) = *self.written_floats.entry((kind, bits)).or_insert_with(|| {
            let text = shared_float_text(self.cx, kind, bits);
            (self.written.add([text.as_bytes()]), !text.starts_with("0x"))
        });
        self.written.write(text, &mut self.out);
        is_decimal
    }
}
