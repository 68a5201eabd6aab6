//! Transfers of vectors as transfers of their rows, or as accesses of their elements.

use smallvec::SmallVec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::vector::{self, BoolList, Transfer};
use spirel_dialects::{Emit, Mixed, ToValue, Values, memref, tensor};
use spirel_ir::affine::AffineMap;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::types::{Shape, row_major_strides};
use spirel_ir::{Builder, DYNAMIC, Op, OpRef, Result, Type, Value, ensure};

/// The most parts that one transfer is unrolled into.
const MOST_PARTS: i64 = 1 << 16;

pub static VECTOR_TO_SCF: Pass = Pass {
    options: &[
        PassOption::new(
            "target-rank",
            OptionKind::Number,
            "1",
            "The greatest rank of a transfer that stays.",
        ),
        PassOption::new(
            "lower-tensors",
            OptionKind::Flag,
            "false",
            "Transfers on tensors are split too.",
        ),
        PassOption::new(
            "full-unroll",
            OptionKind::Flag,
            "false",
            "Has no effect: the parts are always unrolled.",
        ),
        PassOption::new(
            "lower-scalable",
            OptionKind::Flag,
            "false",
            "Has no effect: scalable vectors stay.",
        ),
    ],
    ..Pass::new(
        "convert-vector-to-scf",
        "Splits `vector.transfer_read` and `transfer_write` into those of rows, each under an `scf.if` where it may be out of bounds. A row whose elements are not adjacent is split too.",
        |run| {
            let most_rank = run.options.number("target-rank").max(0) as usize;
            let takes_tensors = run.options.flag("lower-tensors");
            let wanted = |op: OpRef| {
                let is_allowed = |it: &Transfer| takes_tensors || op.ty(it.base).is_memref(op.cx());
                Transfer::of(op).filter(is_allowed).is_some() && part_rank(op, most_rank).is_some()
            };
            run.rewrite_each(wanted, |b, op| {
                let rank = part_rank(b.op(op), most_rank).expect("the transfer is to be split");
                Splitter::new(b, op, rank).split(b, op)
            })
        },
    )
};

/// The rank of the parts of a transfer; none if it stays whole.
fn part_rank(op: OpRef, most_rank: usize) -> Option<usize> {
    let cx = op.cx();
    let transfer = Transfer::of(op)?;
    let base = op.ty(transfer.base);
    let is_plain = !transfer.vector_type.is_scalable(cx)
        && base.element(cx) == transfer.vector_type.element(cx)
        && op.parent().is_none_or(|parent| parent.kind() != vector::Mask::KIND);
    let last = transfer.map.results.last()?.as_dim(cx);
    let is_adjacent = last.is_some_and(|dim| dim as usize + 1 == transfer.indices.len())
        && base.as_memref(cx).is_none_or(|memref| memref::has_adjacent_elements(cx, memref));
    let own_rank = transfer.map.results.len();
    let rank = match own_rank.min(most_rank) {
        1 if !is_adjacent => 0,
        rank => rank,
    };
    (is_plain && rank < own_rank).then_some(rank)
}

struct Splitter {
    origin: Values,
    /// The leading dimensions of the vector, along which it is split.
    outer_shape: Shape,
    /// For each of those: the dimension of the base that it runs along, with the size of that if it
    /// may be left. None where an element is repeated.
    axes: Vec<Option<(usize, Option<Value>)>>,
    part_type: Type,
    part_map: AffineMap,
    part_in_bounds: BoolList,
    /// Its first dimensions are the outer ones, and the others are as a part takes them.
    mask: Option<Value>,
}

impl Splitter {
    fn new(b: &mut Builder, op: Op, part_rank: usize) -> Self {
        let cx = b.cx;
        let transfer = Transfer::of(b.op(op)).expect("the op is a transfer");
        let mask_dims = transfer.mask_dims(cx);
        let origin = Values::from_slice(transfer.indices);
        let mut part_map = transfer.map.clone();
        let Transfer { base, mask, vector_type, in_bounds, .. } = transfer;
        let shape = vector_type.shape(cx).expect("a vector has a shape");
        let outer_rank = shape.len() - part_rank;
        let (outer_shape, part_shape) = shape.split_at(outer_rank);

        let outer_dims: Vec<_> =
            part_map.results.drain(..outer_rank).map(|it| it.as_dim(cx)).collect();
        let axis = |(dim, &is_inside): (Option<u32>, &bool)| {
            let dim = dim? as usize;
            Some((dim, (!is_inside).then(|| size_of(b, base, dim))))
        };
        let axes = outer_dims.into_iter().zip(&in_bounds).map(axis).collect();
        let mut order: SmallVec<[usize; 4]> = (0..mask_dims.len()).collect();
        order.sort_by_key(|&position| mask_dims[position].min(outer_rank));
        let element = vector_type.scalar(cx);
        Self {
            origin,
            outer_shape: outer_shape.into(),
            axes,
            part_type: if part_rank == 0 { element } else { cx.vector_type(part_shape, element) },
            part_map,
            part_in_bounds: in_bounds[outer_rank..].into(),
            mask: mask.map(|mask| transpose(b, mask, &order)),
        }
    }

    fn split(&self, b: &mut Builder, op: Op) -> Result {
        let count = self.outer_shape.iter().fold(1, |count: i64, &size| count.saturating_mul(size));
        ensure!(
            count <= MOST_PARTS,
            b.op(op),
            "has {count} parts, but at most {MOST_PARTS} are unrolled"
        );
        let strides = row_major_strides(&self.outer_shape);
        let point = |number: i64| -> Shape {
            self.outer_shape
                .iter()
                .zip(&strides)
                .map(|(size, stride)| number / stride % size)
                .collect()
        };
        let points = (0..count).map(point);
        let result = match b.op(op).kind() {
            vector::TransferRead::KIND => Some(self.read(b, op, points)),
            _ => self.write(b, op, points),
        };
        b.replace_op(op, result.as_slice());
        Ok(())
    }

    fn read(&self, b: &mut Builder, op: Op, points: impl Iterator<Item = Shape>) -> Value {
        let read = vector::TransferRead(b.op(op));
        let ty = read.result_type();
        let base = read.base();
        let padding = read.padding();
        let mut whole = vector::Broadcast::build(b, ty, padding);
        for point in points {
            let part = self.locate(b, &point);
            let with_part = |b: &mut Builder| {
                let part = self.read_part(b, base, padding, &part);
                Some(vector::Insert::build(b, ty, part, whole, &[], &point))
            };
            whole =
                guarded(b, part.condition, Some(whole), with_part).expect("it gives the vector");
        }
        whole
    }

    /// Returns the new tensor, if it writes to one.
    fn write(&self, b: &mut Builder, op: Op, points: impl Iterator<Item = Shape>) -> Option<Value> {
        let write = vector::TransferWrite(b.op(op));
        let whole = write.value_to_store();
        let base = write.base();
        let mut tensor = write.result().map(|_| base);
        for point in points {
            let part = self.locate(b, &point);
            tensor = guarded(b, part.condition, tensor, |b| {
                let value = vector::Extract::build(b, self.part_type, whole, &[], &point);
                self.write_part(b, tensor.unwrap_or(base), value, &part)
            });
        }
        tensor
    }

    fn locate(&self, b: &mut Builder, point: &[i64]) -> Part {
        let mut indices = self.origin.clone();
        let mut conditions = Values::new();
        let mut mask_position = Shape::new();
        for (axis, &step) in self.axes.iter().zip(point) {
            let Some((dim, size)) = *axis else { continue };
            indices[dim] = b.add(Mixed::Dynamic(indices[dim]), Mixed::Static(step)).to_value(b);
            conditions
                .extend(size.map(|size| arith::cmpi(b, CmpIPredicate::Ult, indices[dim], size)));
            mask_position.push(step);
        }
        let mut mask = self.mask.map(|mask| extract(b, mask, &mask_position));
        if !self.part_type.is_vector(b.cx) {
            // Where all dimensions repeat one element, the mask still has one.
            mask =
                mask.map(|mask| if b.ty(mask) == Type::I1 { mask } else { extract(b, mask, &[0]) });
        }
        conditions.extend(mask.take_if(|mask| b.ty(*mask) == Type::I1));
        let condition =
            conditions.into_iter().reduce(|all, next| b.binary(arith::AndI::DEF, all, next));
        Part { indices, mask, condition }
    }

    fn read_part(&self, b: &mut Builder, base: Value, padding: Value, part: &Part) -> Value {
        let ty = self.part_type;
        if ty.is_vector(b.cx) {
            let in_bounds = self.part_in_bounds.clone();
            vector::TransferRead::build(
                b,
                ty,
                base,
                &part.indices,
                padding,
                part.mask,
                &self.part_map,
                in_bounds,
            )
        } else if b.ty(base).is_tensor(b.cx) {
            tensor::Extract::build(b, ty, base, &part.indices)
        } else {
            memref::Load::build(b, ty, base, &part.indices)
        }
    }

    fn write_part(&self, b: &mut Builder, base: Value, value: Value, part: &Part) -> Option<Value> {
        let tensor_type = Some(b.ty(base)).filter(|ty| ty.is_tensor(b.cx));
        if self.part_type.is_vector(b.cx) {
            let in_bounds = self.part_in_bounds.clone();
            let op = vector::TransferWrite::build(
                b,
                tensor_type,
                value,
                base,
                &part.indices,
                part.mask,
                &self.part_map,
                in_bounds,
            );
            b.op(op).results().next()
        } else if let Some(ty) = tensor_type {
            Some(tensor::Insert::build(b, ty, value, base, &part.indices))
        } else {
            memref::Store::build(b, value, base, &part.indices);
            None
        }
    }
}

struct Part {
    indices: Values,
    mask: Option<Value>,
    /// Whether any of it is touched, unless that is sure.
    condition: Option<Value>,
}

/// Runs what `build` adds only where `condition` holds. Gives its value there, and else `otherwise`.
fn guarded(
    b: &mut Builder,
    condition: Option<Value>,
    otherwise: Option<Value>,
    build: impl Fn(&mut Builder) -> Option<Value>,
) -> Option<Value> {
    let Some(condition) = condition else { return build(b) };
    let types = b.types_of(otherwise.as_slice());
    let arm =
        |b: &mut Builder, holds| if holds { build(b) } else { otherwise }.into_iter().collect();
    b.if_else(condition, &types, arm).first().copied()
}

fn size_of(b: &mut Builder, base: Value, dim: usize) -> Value {
    let ty = b.ty(base);
    let size = ty.shape(b.cx).expect("the base is ranked")[dim];
    if size != DYNAMIC {
        return b.index(size);
    }
    let def = if ty.is_tensor(b.cx) { tensor::Dim::DEF } else { memref::Dim::DEF };
    let dim = b.index(dim as i64);
    b.simple(def, Type::INDEX, &[base, dim])
}

fn transpose(b: &mut Builder, mask: Value, order: &[usize]) -> Value {
    if order.is_sorted() {
        return mask;
    }
    let shape = b.ty(mask).shape(b.cx).expect("a mask is a vector");
    let shape: Shape = order.iter().map(|&dim| shape[dim]).collect();
    let order: Shape = order.iter().map(|&dim| dim as i64).collect();
    vector::Transpose::build(b, b.cx.vector_type(&shape, Type::I1), mask, &order)
}

fn extract(b: &mut Builder, mask: Value, position: &[i64]) -> Value {
    let ty = match &b.ty(mask).shape(b.cx).expect("a mask is a vector")[position.len()..] {
        _ if position.is_empty() => return mask,
        [] => Type::I1,
        rest => b.cx.vector_type(rest, Type::I1),
    };
    vector::Extract::build(b, ty, mask, &[], position)
}
