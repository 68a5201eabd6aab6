//! Parts of tensors, which are copied out and in.

use spirel_dialects::tensor;
use spirel_ir::interfaces::DimList;
use spirel_ir::{OpRef, Result, Value};

use super::create::NewTensor;
use crate::array::{Array, ArraySlot};
use crate::code::Slot;
use crate::env::Env;
use crate::translate::Translator;
use crate::view::{Numbers, points};

/// The part of a tensor that a slice op names.
struct Slice {
    whole: ArraySlot,
    /// The offsets, the sizes and the strides.
    lists: [Vec<Slot>; 3],
    kept: DimList,
}

impl Slice {
    fn of(t: &mut Translator, op: OpRef, whole: Value, part: Value) -> Result<Self> {
        let slice = tensor::slice_of(op, part);
        let lists = [&slice.offsets, &slice.sizes, &slice.strides].map(|list| t.mixed(list));
        Ok(Self { whole: t.array(whole)?, lists, kept: slice.kept })
    }

    fn get(&self, env: &Env) -> Result<Array> {
        let [offsets, sizes, strides] = self.lists.each_ref().map(|list| env.values(list));
        Ok(self.whole.get(env).slice(env, &offsets, &sizes, &strides)?.keeping(&self.kept))
    }
}

pub(super) fn extract_slice(t: &mut Translator, op: tensor::ExtractSlice) -> Result {
    let slice = Slice::of(t, op.0, op.source(), op.result())?;
    let result = NewTensor::of(t, op.result())?;
    t.act(move |env| {
        let slice = slice.get(env)?;
        result.allocate(env, slice.sizes())?.copy_from(env, &slice)
    });
    Ok(())
}

/// Writes `part` where the slice op `op` says, in `whole`, which no other tensor shares.
pub(in crate::ops) fn insert_slice(
    t: &mut Translator,
    op: OpRef,
    part: Value,
    whole: Value,
) -> Result {
    let slice = Slice::of(t, op, whole, part)?;
    let part = t.array(part)?;
    t.act(move |env| slice.get(env)?.copy_from(env, &part.get(env)));
    Ok(())
}

/// The slices that `tensor.gather` reads and `tensor.scatter` writes.
struct Lookup<'a> {
    whole: ArraySlot,
    indices: ArraySlot,
    dims: &'a [i64],
    /// Whether the tensor of all slices has a dimension of size 1 for each of `dims`.
    keeps_dims: bool,
}

impl<'a> Lookup<'a> {
    fn new(
        t: &Translator,
        whole: Value,
        indices: Value,
        slices: Value,
        dims: &'a [i64],
    ) -> Result<Self> {
        let keeps_dims = t.shape(slices).len() == t.shape(indices).len() - 1 + t.shape(whole).len();
        Ok(Self { whole: t.array(whole)?, indices: t.array(indices)?, dims, keeps_dims })
    }

    fn is_indexed(&self, dim: usize) -> bool {
        self.dims.contains(&(dim as i64))
    }

    /// The sizes of the tensor of all slices.
    fn sizes(&self, env: &Env) -> Numbers {
        let mut sizes = Numbers::from(env.view(self.indices.slot).sizes());
        sizes.pop();
        for (dim, &size) in env.view(self.whole.slot).sizes().iter().enumerate() {
            if !self.is_indexed(dim) {
                sizes.push(size);
            } else if self.keeps_dims {
                sizes.push(1);
            }
        }
        sizes
    }

    /// Visits each index of the tensor of all slices, with the index that it has in the whole.
    fn for_each(
        &self,
        env: &mut Env,
        mut visit: impl FnMut(&mut Env, &[i64], &[i64]) -> Result,
    ) -> Result {
        let indices = self.indices.get(env);
        let batch_rank = indices.sizes().len() - 1;
        let rank = env.view(self.whole.slot).sizes().len();
        for point in points(&self.sizes(env)) {
            let (batch, mut within) = point.split_at(batch_rank);
            let mut coordinate = Numbers::from(batch);
            coordinate.push(0);
            let mut index = Numbers::new();
            for dim in 0..rank {
                if self.is_indexed(dim) {
                    index.push(indices.read(env, &coordinate)?[0]);
                    coordinate[batch_rank] += 1;
                } else {
                    index.push(within[0]);
                }
                if self.keeps_dims || !self.is_indexed(dim) {
                    within = &within[1..];
                }
            }
            visit(env, &point, &index)?;
        }
        Ok(())
    }
}

pub(super) fn gather<'a>(t: &mut Translator<'a, '_>, op: tensor::Gather<'a>) -> Result {
    let lookup = Lookup::new(t, op.source(), op.indices(), op.result(), op.gather_dims())?;
    let result = NewTensor::of(t, op.result())?;
    t.act(move |env| {
        let source = lookup.whole.get(env);
        let result = result.allocate(env, &lookup.sizes(env))?;
        lookup.for_each(env, |env, point, index| {
            let element = source.read(env, index)?;
            result.write(env, point, &element)
        })
    });
    Ok(())
}

pub(super) fn scatter<'a>(t: &mut Translator<'a, '_>, op: tensor::Scatter<'a>) -> Result {
    t.destinations(op.0);
    let lookup = Lookup::new(t, op.result(), op.indices(), op.source(), op.scatter_dims())?;
    let source = t.array(op.source())?;
    t.act(move |env| {
        let source = source.get(env);
        let result = lookup.whole.get(env);
        source.expect_sizes(env, "the source", &lookup.sizes(env))?;
        lookup.for_each(env, |env, point, index| {
            let element = source.read(env, point)?;
            result.write(env, index, &element)
        })
    });
    Ok(())
}
