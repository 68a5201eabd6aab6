//! The results of a run as text, for when they go to no file.

use spirel::run::{Array, Scalar};
use spirel_ir::FloatKind;

/// An array with more numbers than this shows only the ends of each dimension, as in NumPy.
const MOST_NUMBERS: usize = 1000;
const EDGE_ITEMS: usize = 3;

/// Each result starts on a line of its own.
pub fn render(results: &[Array]) -> String {
    results.iter().map(|array| part(array, 0, 0) + "\n").collect()
}

/// The part of `array` that has the dimensions from `dim` on, and starts at the number `first`.
fn part(array: &Array, dim: usize, first: usize) -> String {
    let shape = array.shape();
    let Some((&size, inner)) = shape[dim..].split_first() else { return number(array, first) };
    let stride: usize = inner.iter().product();
    // An empty array may still have any number of rows.
    let is_large = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size.max(1)))
        > MOST_NUMBERS;
    let item = |index: usize| part(array, dim + 1, first + index * stride);
    let items: Vec<String> = if is_large && size > 2 * EDGE_ITEMS {
        let start = (0..EDGE_ITEMS).map(item);
        start.chain(["...".to_owned()]).chain((size - EDGE_ITEMS..size).map(item)).collect()
    } else {
        (0..size).map(item).collect()
    };
    let separator =
        if inner.is_empty() { ", ".to_owned() } else { format!(",\n{}", " ".repeat(dim + 1)) };
    format!("[{}]", items.join(&separator))
}

fn number(array: &Array, position: usize) -> String {
    let size = array.scalar().bytes();
    let mut bytes = [0; 8];
    bytes[..size].copy_from_slice(&array.bytes()[position * size..][..size]);
    let bits = u64::from_le_bytes(bytes);
    match array.scalar() {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::Signed(width) => (bits.cast_signed() << (64 - width) >> (64 - width)).to_string(),
        Scalar::Float(16) => format!("{:?}", FloatKind::F16.decode(bits.into()) as f32),
        Scalar::Float(32) => format!("{:?}", f32::from_bits(bits as u32)),
        Scalar::Float(_) => format!("{:?}", f64::from_bits(bits)),
        _ => bits.to_string(),
    }
}
