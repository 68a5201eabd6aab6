//! Attention as two contractions with a softmax between them.

use spirel_dialects::{Emit, Mixed, Values, arith, math, tm_tensor};
use spirel_ir::{Builder, Op, Result, Type, Value};

use super::build::{Indexed, element_of, empty, fill, generic, index_cast, size_of, sizes_of};
use super::softmax::{MaskedRow, accumulator_type, convert_float, softmax};

pub fn decompose(b: &mut Builder, op: Op) -> Result<Values> {
    let cx = b.cx;
    let attention = tm_tensor::Attention(b.op(op));
    let query = attention.query();
    let key = attention.key();
    let value = attention.value();
    let mask = attention.mask();
    let output = attention.output();
    let stated_scale = attention.scale().and_then(|scale| scale.as_float(cx));
    let element = element_of(b, query);
    let wide = accumulator_type(cx, element);

    // Both contractions have the loops of the batch, and then these three.
    let mut score_sizes = sizes_of(b, query);
    let rows = score_sizes.len() - 2;
    let columns = rows + 1;
    let summed = rows + 2;
    let matrices = |tensor, loops: [usize; 2]| Indexed::new(tensor, (0..rows).chain(loops));

    let depth = score_sizes[columns];
    let scale = match stated_scale {
        Some(scale) => arith::float_constant(b, wide, scale),
        None => inverse_root(b, depth, wide),
    };
    score_sizes[columns] = size_of(b, key, rows);
    let blank = empty(b, &score_sizes, wide);
    let factors = [matrices(query, [rows, summed]), matrices(key, [columns, summed])];
    let products = contract(b, &factors, blank);
    let scores = scale_and_mask(b, products, scale, mask, blank);
    let masked_row = if mask.is_some() { MaskedRow::Zeros } else { MaskedRow::NaN };
    let weights = softmax(b, scores, columns, blank, masked_row);

    let factors = [matrices(weights, [rows, summed]), matrices(value, [summed, columns])];
    if wide == element {
        return Ok(Values::from_elem(contract(b, &factors, output), 1));
    }
    let output_sizes = sizes_of(b, output);
    let sums = empty(b, &output_sizes, wide);
    let sums = contract(b, &factors, sums);
    let result =
        generic(b, &[Indexed::plain(b, sums)], Indexed::plain(b, output), |b, elements| {
            convert_float(b, elements[0], element)
        });
    Ok(Values::from_elem(result, 1))
}

fn inverse_root(b: &mut Builder, size: Mixed, ty: Type) -> Value {
    match size {
        Mixed::Static(size) => arith::float_constant(b, ty, (size as f64).sqrt().recip()),
        Mixed::Dynamic(size) => {
            let size = index_cast(b, size, Type::I32);
            let size = b.simple(arith::SIToFP::DEF, ty, &[size]);
            b.simple(math::Rsqrt::DEF, ty, &[size])
        }
    }
}

/// `destination`, updated to hold the sums of the products of `factors`.
fn contract(b: &mut Builder, factors: &[Indexed; 2], destination: Value) -> Value {
    let ty = element_of(b, destination);
    let zeros = fill(b, destination, 0.0);
    generic(b, factors, Indexed::plain(b, zeros), |b, elements| {
        let left = convert_float(b, elements[0], ty);
        let right = convert_float(b, elements[1], ty);
        let product = b.binary(arith::MulF::DEF, left, right);
        b.binary(arith::AddF::DEF, elements[2], product)
    })
}

fn scale_and_mask(
    b: &mut Builder,
    products: Value,
    scale: Value,
    mask: Option<Value>,
    destination: Value,
) -> Value {
    let ty = b.ty(scale);
    let inputs: Vec<_> =
        [products].into_iter().chain(mask).map(|input| Indexed::plain(b, input)).collect();
    generic(b, &inputs, Indexed::plain(b, destination), |b, elements| {
        let score = b.binary(arith::MulF::DEF, elements[0], scale);
        match mask.map(|_| elements[1]) {
            None => score,
            Some(is_kept) if b.ty(is_kept) == Type::I1 => {
                let left_out = arith::float_constant(b, ty, f64::NEG_INFINITY);
                arith::select(b, is_kept, score, left_out)
            }
            Some(bias) => {
                let bias = convert_float(b, bias, ty);
                b.binary(arith::AddF::DEF, score, bias)
            }
        }
    })
}
