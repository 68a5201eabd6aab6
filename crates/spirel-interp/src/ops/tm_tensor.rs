//! The `tm_tensor` dialect: scans, scatters, sorts and attention.

use spirel_dialects::tm_tensor;
use spirel_ir::{OpRef, Result, Value};

use super::linalg::normalize_exponentials;
use crate::array::Array;
use crate::env::Env;
use crate::translate::{Subroutine, Translator, unsupported};
use crate::view::{Numbers, points};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let outputs = t.destinations(op);
    match op.kind() {
        tm_tensor::Scan::KIND => scan(t, tm_tensor::Scan(op), &outputs),
        tm_tensor::Scatter::KIND => scatter(t, tm_tensor::Scatter(op), outputs[0]),
        tm_tensor::Sort::KIND => sort(t, tm_tensor::Sort(op), &outputs),
        tm_tensor::TopK::KIND => top_k(t, tm_tensor::TopK(op), &outputs),
        tm_tensor::Attention::KIND => attention(t, tm_tensor::Attention(op), outputs[0]),
        _ => Err(unsupported(op)),
    }
}

fn without(list: &[i64], dim: usize) -> Numbers {
    let mut others = Numbers::from(list);
    others.remove(dim);
    others
}

fn scan<'a>(t: &mut Translator<'a, '_>, op: tm_tensor::Scan<'a>, outputs: &[Value]) -> Result {
    let arrays = [t.array(op.input())?, t.array(outputs[0])?, t.array(outputs[1])?];
    let combiner = t.subroutine(op.combiner())?;
    let dim = op.dimension() as usize;
    let is_inclusive = op.inclusive();
    t.act(move |env| {
        let [input, output, accumulator] = arrays.map(|array| array.get(env));
        output.expect_sizes(env, "the output", input.sizes())?;
        accumulator.expect_sizes(env, "the accumulator", &without(input.sizes(), dim))?;
        for first in input.lines(dim) {
            let elements = input.line(&first, dim);
            let totals = output.line(&first, dim);
            let line = without(&first, dim);
            let mut total = if is_inclusive {
                elements.read(env, &[0])?
            } else {
                accumulator.read(env, &line)?
            };
            totals.write(env, &[0], &total)?;
            for position in 1..elements.sizes()[0] {
                let element = elements.read(env, &[position - i64::from(!is_inclusive)])?;
                total = combiner.call(env, total.iter().chain(&element))?;
                totals.write(env, &[position], &total)?;
            }
            accumulator.write(env, &line, &total)?;
        }
        Ok(())
    });
    Ok(())
}

fn scatter<'a>(t: &mut Translator<'a, '_>, op: tm_tensor::Scatter<'a>, output: Value) -> Result {
    let arrays = [t.array(op.updates())?, t.array(op.indices())?, t.array(output)?];
    let combiner = t.subroutine(op.combiner())?;
    let indexed_dims = op.indexed_dims();
    t.act(move |env| {
        let [updates, indices, output] = arrays.map(|array| array.get(env));
        indices.expect_sizes(
            env,
            "the list of indices",
            &[updates.sizes()[0], indexed_dims.len() as i64],
        )?;
        for point in points(updates.sizes()) {
            let (&row, within) = point.split_first().expect("a dimension counts the updates");
            let mut index = Numbers::from_elem(0, output.sizes().len() - within.len());
            index.extend_from_slice(within);
            for (column, &dim) in (0..).zip(&indexed_dims) {
                index[dim] = index[dim].saturating_add(indices.read(env, &[row, column])?[0]);
            }
            let update = updates.read(env, &point)?;
            let old = output.read(env, &index)?;
            let new = combiner.call(env, update.iter().chain(&old))?;
            output.write(env, &index, &new)?;
        }
        Ok(())
    });
    Ok(())
}

/// An element of each of the arrays that are sorted together.
type Row = Vec<Numbers>;

/// The rows of lines of one length.
fn read_rows(env: &mut Env, lines: &[Array]) -> Result<Vec<Row>> {
    let row = |position| lines.iter().map(|line| line.read(env, &[position])).collect();
    (0..lines[0].sizes()[0]).map(row).collect()
}

/// Writes as many of `rows` as `lines` have room for.
fn write_rows(env: &mut Env, lines: &[Array], rows: &[Row]) -> Result {
    for (position, row) in (0..lines[0].sizes()[0]).zip(rows) {
        for (line, element) in lines.iter().zip(row) {
            line.write(env, &[position], element)?;
        }
    }
    Ok(())
}

/// Whether `first` comes strictly before `second`, which are elements of `lines`. A NaN that the
/// comparator does not order counts as greater than all numbers, as in PyTorch.
fn precedes(
    env: &mut Env,
    comparator: &Subroutine,
    lines: &[Array],
    first: &[Numbers],
    second: &[Numbers],
) -> Result<bool> {
    if let Some(is_first) = decide(env, comparator, first, second)? {
        return Ok(is_first);
    }
    let first = mark_nans(lines, first);
    let second = mark_nans(lines, second);
    Ok(decide(env, comparator, &first, &second)? == Some(true))
}

/// A comparator may say either of equals, so it decides only if its answers for the two ways round differ.
fn decide(
    env: &mut Env,
    comparator: &Subroutine,
    first: &[Numbers],
    second: &[Numbers],
) -> Result<Option<bool>> {
    let mut holds = |first: &[Numbers], second: &[Numbers]| {
        let pairs = first.iter().zip(second).flat_map(|(first, second)| first.iter().chain(second));
        Result::Ok(comparator.call(env, pairs)?[0] != 0)
    };
    let forward = holds(first, second)?;
    Ok((forward != holds(second, first)?).then_some(forward))
}

/// Each float becomes 1 if it is a NaN, and else 0.
fn mark_nans(lines: &[Array], row: &[Numbers]) -> Row {
    let mut marked = row.to_vec();
    for (line, element) in lines.iter().zip(&mut marked) {
        let number = line.element.number;
        for bits in element.iter_mut().filter(|_| number.float.is_some()) {
            *bits = number.encode(number.decode(*bits).is_nan().into());
        }
    }
    marked
}

/// A stable merge sort. The standard one takes no comparison that can fail, and may panic on one
/// that is no total order.
fn merge_sort(
    mut rows: Vec<Row>,
    precedes: &mut impl FnMut(&Row, &Row) -> Result<bool>,
) -> Result<Vec<Row>> {
    if rows.len() < 2 {
        return Ok(rows);
    }
    let mut merged = Vec::with_capacity(rows.len());
    let mut later = merge_sort(rows.split_off(rows.len() / 2), precedes)?.into_iter().peekable();
    for earlier in merge_sort(rows, precedes)? {
        while later.peek().map(|row| precedes(row, &earlier)).transpose()? == Some(true) {
            merged.extend(later.next());
        }
        merged.push(earlier);
    }
    merged.extend(later);
    Ok(merged)
}

fn sort<'a>(t: &mut Translator<'a, '_>, op: tm_tensor::Sort<'a>, outputs: &[Value]) -> Result {
    let outputs = t.arrays(outputs)?;
    let comparator = t.subroutine(op.comparator())?;
    let dim = op.dimension() as usize;
    t.act(move |env| {
        let outputs: Vec<_> = outputs.iter().map(|output| output.get(env)).collect();
        for output in &outputs[1..] {
            output.expect_sizes(env, "an output", outputs[0].sizes())?;
        }
        for first in outputs[0].lines(dim) {
            let lines: Vec<_> = outputs.iter().map(|output| output.line(&first, dim)).collect();
            let rows = read_rows(env, &lines)?;
            let sorted = merge_sort(rows, &mut |first, second| {
                precedes(env, &comparator, &lines, first, second)
            })?;
            write_rows(env, &lines, &sorted)?;
        }
        Ok(())
    });
    Ok(())
}

fn top_k<'a>(t: &mut Translator<'a, '_>, op: tm_tensor::TopK<'a>, outputs: &[Value]) -> Result {
    let inputs = t.arrays(op.inputs())?;
    let outputs = [t.array(outputs[0])?, t.array(outputs[1])?];
    let comparator = t.subroutine(op.comparator())?;
    let dim = op.dimension() as usize;
    t.act(move |env| {
        let inputs: Vec<_> = inputs.iter().map(|input| input.get(env)).collect();
        let outputs = outputs.map(|output| output.get(env));
        let mut sizes = Numbers::from(inputs[0].sizes());
        inputs[inputs.len() - 1].expect_sizes(env, "the list of indices", &sizes)?;
        sizes[dim] = outputs[0].sizes()[dim];
        outputs.iter().try_for_each(|output| output.expect_sizes(env, "an output", &sizes))?;

        for first in outputs[0].lines(dim) {
            let best = outputs.each_ref().map(|output| output.line(&first, dim));
            let offered: Vec<_> = inputs.iter().map(|input| input.line(&first, dim)).collect();
            // Each row is a value and its index.
            let mut rows = read_rows(env, &best)?;
            for (position, mut row) in (0..).zip(read_rows(env, &offered)?) {
                row.resize(2, Numbers::from_elem(position, 1));
                rows.push(row);
            }
            let sorted = merge_sort(rows, &mut |first, second| {
                let (first_value, first_index) = first.split_at(1);
                let (second_value, second_index) = second.split_at(1);
                Ok(precedes(env, &comparator, &best, first_value, second_value)?
                    || first_index < second_index
                        && !precedes(env, &comparator, &best, second_value, first_value)?)
            })?;
            write_rows(env, &best, &sorted)?;
        }
        Ok(())
    });
    Ok(())
}

fn attention(t: &mut Translator, op: tm_tensor::Attention, output: Value) -> Result {
    let arrays = [t.array(op.query())?, t.array(op.key())?, t.array(op.value())?, t.array(output)?];
    let mask = op.mask().map(|mask| t.array(mask)).transpose()?;
    let scale = op.scale().and_then(|scale| scale.as_float(t.cx));
    t.act(move |env| {
        let [query, key, value, output] = arrays.map(|array| array.get(env));
        let (&[ref batch @ .., queries, depth], &[.., keys, width]) =
            (query.sizes(), value.sizes())
        else {
            unreachable!("the op is verified")
        };
        let batch_of = |rows, columns| [batch, &[rows, columns]].concat();
        key.expect_sizes(env, "the key", &batch_of(keys, depth))?;
        value.expect_sizes(env, "the value", &batch_of(keys, width))?;
        output.expect_sizes(env, "the output", &batch_of(queries, width))?;
        let biases = match mask.map(|mask| mask.get(env)) {
            Some(mask) => {
                mask.expect_sizes(env, "the mask", &batch_of(queries, keys))?;
                Some(read_biases(env, &mask)?)
            }
            None => None,
        };

        let scale = scale.unwrap_or(1.0 / (depth as f64).sqrt());
        let rows = (batch.iter().product::<i64>() * queries) as usize;
        let [queries, keys, depth, width] = [queries, keys, depth, width].map(|size| size as usize);
        let query = query.read_floats(env)?;
        let key = key.read_floats(env)?;
        let value = value.read_floats(env)?;
        let mut results = vec![0.0; rows * width];
        for row in 0..rows {
            let first_key = row / queries * keys;
            let score = |column: usize| {
                let pairs =
                    query[row * depth..][..depth].iter().zip(&key[(first_key + column) * depth..]);
                let bias = biases.as_ref().map_or(0.0, |biases| biases[row * keys + column]);
                pairs.map(|(query, key)| query * key).sum::<f64>() * scale + bias
            };
            let mut weights: Vec<_> = (0..keys).map(score).collect();
            if weights.iter().all(|&score| score == f64::NEG_INFINITY) {
                continue;
            }
            normalize_exponentials(&mut weights);
            for (column, weight) in weights.into_iter().enumerate() {
                let terms = results[row * width..][..width]
                    .iter_mut()
                    .zip(&value[(first_key + column) * width..]);
                terms.for_each(|(result, value)| *result += weight * value);
            }
        }
        output.write_floats(env, &results)
    });
    Ok(())
}

/// What a mask adds to each score.
fn read_biases(env: &mut Env, mask: &Array) -> Result<Vec<f64>> {
    let mut biases = mask.read_floats(env)?;
    if mask.element.number.float.is_none() {
        biases
            .iter_mut()
            .for_each(|bias| *bias = if *bias == 0.0 { f64::NEG_INFINITY } else { 0.0 });
    }
    Ok(biases)
}
