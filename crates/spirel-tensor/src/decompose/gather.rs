//! `tensor.gather` and `tensor.bitcast`, as a formula for each element of the result.

use spirel_dialects::{Emit, MixedList, Values, arith, tensor};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::interfaces::DimList;
use spirel_ir::{Builder, Op, Result, Type, Value};

use super::build::{
    element_of, extract, generate, index_cast, shape_of, size_of, sizes_of, with_index,
};

/// Where the slices that `tensor.gather` gives, or that `tensor.scatter` takes, lie in the whole.
pub struct Slices {
    coordinates: Value,
    /// The dimensions of the whole that the coordinates are along.
    indexed: DimList,
    /// For each dimension of one slice, which one of the whole it is.
    kept: DimList,
}

impl Slices {
    pub fn new(
        b: &Builder,
        slices: Value,
        whole: Value,
        coordinates: Value,
        indexed: &[i64],
    ) -> Self {
        let indexed: DimList = indexed.iter().map(|&dim| dim as usize).collect();
        let rank = shape_of(b, whole).len();
        let batch_rank = shape_of(b, coordinates).len() - 1;
        let keeps_all = shape_of(b, slices).len() == batch_rank + rank;
        let kept = (0..rank).filter(|dim| keeps_all || !indexed.contains(dim)).collect();
        Self { coordinates, indexed, kept }
    }

    /// The indices in the whole of the element of the slices at `point`.
    pub fn locate(&self, b: &mut Builder, point: &[Value]) -> Values {
        let (batch, within) = point.split_at(point.len() - self.kept.len());
        let not_indexed =
            self.kept.iter().zip(within).filter(|(dim, _)| !self.indexed.contains(dim));
        let mut indices: Values = not_indexed.map(|(_, &index)| index).collect();
        // The dimensions ascend, so each index lands in its final place.
        for (column, &dim) in self.indexed.iter().enumerate() {
            let column = b.index(column as i64);
            let coordinate = extract(b, self.coordinates, &with_index(batch, batch.len(), column));
            indices.insert(dim, index_cast(b, coordinate, Type::INDEX));
        }
        indices
    }
}

pub fn gather(b: &mut Builder, op: Op) -> Result<Values> {
    let gather = tensor::Gather(b.op(op));
    let source = gather.source();
    let ty = gather.result_type();
    let slices = Slices::new(b, gather.result(), source, gather.indices(), gather.gather_dims());
    let mut sizes: MixedList = sizes_of(b, slices.coordinates);
    sizes.pop();
    // An indexed dimension has the static size 1 in the result, so what stands for it is not read.
    sizes.extend(slices.kept.iter().map(|&dim| size_of(b, source, dim)));
    let result = generate(b, ty, &sizes, |b, point| {
        let indices = slices.locate(b, point);
        extract(b, source, &indices)
    });
    Ok(Values::from_elem(result, 1))
}

pub fn bitcast(b: &mut Builder, op: Op) -> Result<Values> {
    let cx = b.cx;
    let bitcast = tensor::Bitcast(b.op(op));
    let source = bitcast.source();
    let ty = bitcast.result_type();
    let to = element_of(b, bitcast.dest());
    if b.ty(source).rank(cx).and(ty.rank(cx)).is_none() {
        return Err(bitcast.error("needs ranked tensors to be run"));
    }
    let signless = |ty: Type| ty.int_width(cx).map_or(ty, |width| cx.int_type(width));
    let sizes = sizes_of(b, source);
    let result = generate(b, ty, &sizes, |b, point| {
        let mut value = extract(b, source, point);
        // `arith` takes no integer that has a sign, so casts take that off and put it on.
        let steps = [
            (UnrealizedCast::DEF, signless(b.ty(value))),
            (arith::Bitcast::DEF, signless(to)),
            (UnrealizedCast::DEF, to),
        ];
        for (def, ty) in steps {
            if b.ty(value) != ty {
                value = b.simple(def, ty, &[value]);
            }
        }
        value
    });
    Ok(Values::from_elem(result, 1))
}
