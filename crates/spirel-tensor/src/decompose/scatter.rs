//! Both kinds of scatter, as updates of single elements.

use smallvec::smallvec;
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, arith, tensor, tm_tensor};
use spirel_ir::interfaces::DimList;
use spirel_ir::{Builder, Op, Result, Type, Value};

use super::build::{extract, index_cast, inline_region, insert, shape_of, sizes_of};
use super::gather::Slices;
use super::slices::{Place, element_at, update_slices};

/// `tensor.scatter`. Its indices are unique, so each element is written on its own.
pub fn replace_slices(b: &mut Builder, op: Op) -> Result<Values> {
    let scatter = tensor::Scatter(b.op(op));
    let source = scatter.source();
    let dest = scatter.dest();
    let slices = Slices::new(b, source, dest, scatter.indices(), scatter.scatter_dims());
    let grid = sizes_of(b, source);
    Ok(update_slices(
        b,
        &grid,
        [dest],
        |b, point| [element_at(&slices.locate(b, point))],
        |b, point, [slice]| {
            let element = extract(b, source, point);
            smallvec![insert(b, element, slice, &[])]
        },
    ))
}

/// `tm_tensor.scatter`.
pub fn combine_slices(b: &mut Builder, op: Op) -> Result<Values> {
    let it = tm_tensor::Scatter(b.op(op));
    let has_unique_indices = it.unique_indices();
    let scatter = Scatter {
        op,
        updates: it.updates(),
        indices: it.indices(),
        original: it.original(),
        indexed: it.indexed_dims(),
        leading: shape_of(b, it.original()).len() + 1 - shape_of(b, it.updates()).len(),
    };
    Ok(if has_unique_indices { scatter.at_once(b) } else { scatter.in_order(b) })
}

struct Scatter {
    op: Op,
    updates: Value,
    indices: Value,
    original: Value,
    indexed: DimList,
    /// How many dimensions of the original an update lacks. They are the first, and all indexed.
    leading: usize,
}

impl Scatter {
    /// Where no two updates meet, each of their elements has a thread.
    fn at_once(&self, b: &mut Builder) -> Values {
        let grid = sizes_of(b, self.updates);
        update_slices(
            b,
            &grid,
            [self.original],
            |b, point| [element_at(&self.locate(b, point))],
            |b, point, [slice]| smallvec![self.combine(b, point, slice, &[])],
        )
    }

    /// Updates can meet only along the indexed dimensions, so one thread runs through all of those.
    fn in_order(&self, b: &mut Builder) -> Values {
        let sizes = sizes_of(b, self.updates);
        // The first dimension of the updates counts them.
        let is_sequential =
            |dim: usize| dim == 0 || self.indexed.contains(&(self.leading + dim - 1));
        let (sequential, parallel): (DimList, DimList) =
            (0..sizes.len()).partition(|&dim| is_sequential(dim));
        let grid: MixedList = parallel.iter().map(|&dim| sizes[dim]).collect();
        let rank = shape_of(b, self.original).len();
        let locate = |_: &mut Builder, thread: &[Value]| {
            let mut place = Place::from_elem(None, rank);
            for (&dim, &index) in parallel.iter().zip(thread) {
                place[self.leading + dim - 1] = Some(index);
            }
            [place]
        };
        update_slices(b, &grid, [self.original], locate, |b, thread, [slice]| {
            let zero = b.index(0);
            let one = b.index(1);
            let loops: DimList =
                sequential.into_iter().filter(|&dim| sizes[dim] != Mixed::Static(1)).collect();
            let ranges: Vec<_> =
                loops.iter().map(|&dim| [zero, sizes[dim].to_value(b), one]).collect();
            b.loop_nest(&ranges, &[slice], |b, counters, carried| {
                let mut point = Values::from_elem(zero, sizes.len());
                for (&dim, &index) in parallel.iter().zip(thread).chain(loops.iter().zip(counters))
                {
                    point[dim] = index;
                }
                // The slice has only the indexed dimensions.
                let target = self.locate(b, &point).into_iter().enumerate();
                let within: Values = target
                    .filter(|(dim, _)| self.indexed.contains(dim))
                    .map(|(_, index)| index)
                    .collect();
                smallvec![self.combine(b, &point, carried[0], &within)]
            })
        })
    }

    /// The indices in the original of the element of the updates at `point`.
    fn locate(&self, b: &mut Builder, point: &[Value]) -> Values {
        let (&update, within) = point.split_first().expect("the updates have a dimension");
        let mut target = Values::from_elem(b.index(0), self.leading);
        target.extend_from_slice(within);
        for (column, &dim) in self.indexed.iter().enumerate() {
            let column = b.index(column as i64);
            let start = extract(b, self.indices, &[update, column]);
            let start = index_cast(b, start, Type::INDEX);
            target[dim] = if dim < self.leading {
                start
            } else {
                b.binary(arith::AddI::DEF, start, target[dim])
            };
        }
        target
    }

    /// `slice`, with the element of the updates at `point` combined into it at `indices`.
    fn combine(&self, b: &mut Builder, point: &[Value], slice: Value, indices: &[Value]) -> Value {
        let update = extract(b, self.updates, point);
        let old = extract(b, slice, indices);
        let new = inline_region(b, self.op, &[update, old]);
        insert(b, new, slice, indices)
    }
}
