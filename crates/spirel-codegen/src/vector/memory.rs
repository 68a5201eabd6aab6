//! Loads and stores of vectors, as one access for each element of the memref.

use smallvec::SmallVec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Mixed, memref, vector};
use spirel_ir::interfaces::Footprint;
use spirel_ir::prelude::*;
use spirel_ir::types::{MemRefType, Shape};

use super::guard::Guard;
use super::lanes::{Lanes, Scalarizer, points, position_of};

type Indices = SmallVec<[Value; 4]>;
/// A dimension of a memref and some indices along it; none where one element is repeated.
type Axis = Option<(usize, Indices)>;

/// A box of elements of a memref.
struct Window {
    base: Value,
    element: Type,
    origin: Indices,
    shape: Shape,
    /// What each dimension of the box runs along.
    axes: Vec<Axis>,
}

impl Window {
    fn indices_at(&self, point: &[i64]) -> Indices {
        let mut indices = self.origin.clone();
        for (axis, &step) in self.axes.iter().zip(point) {
            if let Some((dim, along)) = axis {
                indices[*dim] = along[step as usize];
            }
        }
        indices
    }

    /// The position of the first point that is the same element as this one.
    fn first_alike(&self, point: &[i64]) -> usize {
        position_of(
            &self.shape,
            self.axes.iter().zip(point).map(|(axis, &step)| if axis.is_some() { step } else { 0 }),
        )
    }
}

/// Where the bit for `point` is in a mask that has these dimensions of `shape`.
fn mask_position(shape: &[i64], dims: &[usize], point: &[i64]) -> usize {
    dims.iter().fold(0, |position, &dim| position * shape[dim] + point[dim]) as usize
}

/// Which way elements move.
#[derive(Clone, Copy)]
enum Direction {
    /// The value is what an access that is not made gives.
    Read(Option<Value>),
    Write(Value),
}

impl<'a> Scalarizer<'a> {
    /// The type of `base`, if `vector` is made of its elements.
    fn memref_for(&self, op: Op, base: Value, vector: Type) -> Result<&'a MemRefType> {
        let cx = self.b.cx;
        let op = self.b.op(op);
        let ty = self.b.ty(base);
        let fits = |memref: &&MemRefType| {
            let inner = memref.element.shape(cx).unwrap_or_default();
            let outer = vector.shape(cx).unwrap_or_default();
            self.is_native(memref.element)
                && memref.element.scalar(cx) == vector.scalar(cx)
                && outer.ends_with(inner)
        };
        ty.as_memref(cx).filter(fits).ok_or_else(|| {
            let vector = cx.show(vector);
            let ty = cx.show(ty);
            op.error(format!(
                "needs a memref of the scalars or the native rows of {vector}, not {ty}"
            ))
        })
    }

    fn offset(&mut self, index: Value, step: i64) -> Value {
        match (self.b.constant_int(index), step) {
            (_, 0) => index,
            (Some(start), _) => self.index(start.wrapping_add(step)),
            (None, _) => {
                let step = self.index(step);
                self.binary(arith::AddI::DEF, index, step)
            }
        }
    }

    /// The box at `origin` that holds a vector. It runs along `dims`, or else the trailing
    /// dimensions.
    fn window(
        &mut self,
        op: Op,
        base: Value,
        origin: Indices,
        vector: Type,
        dims: Option<&[Option<u32>]>,
    ) -> Result<Window> {
        let cx = self.b.cx;
        let element = self.memref_for(op, base, vector)?.element;
        let shape = vector.shape(cx).unwrap_or_default();
        let shape = Shape::from_slice(&shape[..shape.len() - element.rank(cx).unwrap_or(0)]);
        let fits = dims.is_some() || shape.len() <= origin.len();
        ensure!(fits, self.b.op(op), "has a vector of higher rank than its memref");
        let axis = |(at, &length): (usize, &i64)| {
            let dim = dims.map_or_else(
                || Some(origin.len() - shape.len() + at),
                |dims| Some(dims[at]? as usize),
            )?;
            Some((dim, (0..length).map(|step| self.offset(origin[dim], step)).collect()))
        };
        let axes = shape.iter().enumerate().map(axis).collect();
        Ok(Window { base, element, origin, shape, axes })
    }

    /// Reads or writes one element where `guard` holds.
    fn access(
        &mut self,
        base: Value,
        indices: &[Value],
        guard: Guard,
        direction: Direction,
    ) -> Option<Value> {
        match direction {
            Direction::Read(otherwise) => self.guarded(guard, otherwise, |b| {
                Some(memref::Load::build(b, b.ty(base).element(b.cx)?, base, indices))
            }),
            Direction::Write(value) => self.guarded(guard, None, |b| {
                memref::Store::build(b, value, base, indices);
                None
            }),
        }
    }

    /// Writes `stored` to a window, or else reads it. `guard_at` says which elements take part.
    fn access_window(
        &mut self,
        window: &Window,
        stored: Option<Value>,
        padding: Option<Value>,
        mut guard_at: impl FnMut(&mut Self, &[i64]) -> Guard,
    ) -> Lanes {
        let width = self.lane_count(window.element);
        let mut read = Lanes::new();
        let whole = stored.filter(|&stored| self.b.ty(stored) == window.element);
        let lanes = stored.filter(|_| whole.is_none()).map(|stored| self.lanes(stored));
        for (at, point) in points(&window.shape).enumerate() {
            let first = window.first_alike(&point);
            if first < at {
                (0..width).for_each(|lane| read.push(read[first * width + lane]));
                continue;
            }
            let part = lanes
                .as_ref()
                .map(|lanes| self.join(window.element, &lanes[at * width..][..width]));
            let direction = whole.or(part).map_or(Direction::Read(padding), Direction::Write);
            let guard = guard_at(self, &point);
            if let Some(element) =
                self.access(window.base, &window.indices_at(&point), guard, direction)
            {
                read.extend(self.lanes(element));
            }
        }
        read
    }

    /// `vector.load` and `vector.store`.
    pub(super) fn unmasked_access(&mut self, op: Op) -> Result<Lanes> {
        let this = self.b.op(op);
        let stored = this.cast::<vector::Store>().map(vector::Store::value_to_store);
        let vector_type = stored.map_or_else(|| this.result_type(), |stored| this.ty(stored));
        let access = this.as_access().expect("the op is an access");
        let origin = Indices::from_slice(access.indices());
        let window = self.window(op, access.memref(), origin, vector_type, None)?;
        Ok(self.access_window(&window, stored, None, |_, _| Guard::ALWAYS))
    }

    /// For each dimension of a window, whether each of its indices is inside the memref.
    fn bounds_guards(&mut self, window: &Window, in_bounds: &[bool]) -> Vec<Vec<Guard>> {
        let sizes = self.b.ty(window.base).shape(self.b.cx).unwrap_or_default();
        let along = |((axis, &length), &is_inside): ((&Axis, &i64), &bool)| {
            let Some((dim, indices)) = axis.as_ref().filter(|_| !is_inside) else {
                return vec![Guard::ALWAYS; length as usize];
            };
            let size = if sizes[*dim] == DYNAMIC {
                let dim = self.index(*dim as i64);
                Mixed::Dynamic(memref::Dim::build(&mut self.b, Type::INDEX, window.base, dim))
            } else {
                Mixed::Static(sizes[*dim])
            };
            indices
                .iter()
                .map(|&index| self.compare(CmpIPredicate::Ult, Mixed::of(&self.b, index), size))
                .collect()
        };
        window.axes.iter().zip(&window.shape).zip(in_bounds).map(along).collect()
    }

    pub(super) fn transfer(&mut self, op: Op, outer_mask: Option<&[Value]>) -> Result<Lanes> {
        let cx = self.b.cx;
        let this = self.b.op(op);
        let transfer = vector::Transfer::of(this).expect("the op is a transfer");
        let padding = this.cast::<vector::TransferRead>().map(vector::TransferRead::padding);
        let stored =
            this.cast::<vector::TransferWrite>().map(vector::TransferWrite::value_to_store);
        let dims: Vec<_> = transfer.map.results.iter().map(|result| result.as_dim(cx)).collect();
        let mask_dims = transfer.mask_dims(cx);
        let origin = Indices::from_slice(transfer.indices);
        let vector::Transfer { base, mask, vector_type, in_bounds, .. } = transfer;
        let window = self.window(op, base, origin, vector_type, Some(&dims))?;
        let bounds = self.bounds_guards(&window, &in_bounds);
        let mask = mask.map(|mask| self.lanes(mask));
        Ok(self.access_window(&window, stored, padding, |s, point| {
            let inside = s.all_hold(&bounds, point);
            let bit = mask_position(&window.shape, &mask_dims, point);
            [mask.as_deref(), outer_mask]
                .into_iter()
                .fold(inside, |all, mask| s.both(all, s.lane_guard(mask, bit)))
        }))
    }

    /// For each lane that `op` reads, its bit of `mask`. That of a transfer is in the order of
    /// memory.
    pub(super) fn mask_of_result(&self, op: Op, mask: Lanes) -> Lanes {
        let Some(transfer) = vector::Transfer::of(self.b.op(op)) else { return mask };
        let shape = self.shape(self.b.op(op).result(0));
        let dims = transfer.mask_dims(self.b.cx);
        points(shape).map(|point| mask[mask_position(shape, &dims, &point)]).collect()
    }

    /// The accesses whose last operands are a mask, and a vector to store or to fall back on.
    pub(super) fn masked_access(&mut self, op: Op, outer_mask: Option<&[Value]>) -> Result<Lanes> {
        let this = self.b.op(op);
        let &[.., mask, vector] = this.operands() else { unreachable!("the op is well formed") };
        let access = this.as_access().expect("the op is an access");
        let base = access.memref();
        let is_read = this.has(Reads);
        let origin = Indices::from_slice(access.indices());
        let same_shape = self.shape(mask) == self.shape(vector) && !origin.is_empty();
        ensure!(
            same_shape,
            this,
            "needs a memref of rank 1 or more, and a bit of its mask for each element"
        );
        self.memref_for(op, base, self.b.ty(vector))?;
        let mask = self.lanes(mask);
        let lanes = self.lanes(vector);
        let mut read = Lanes::new();
        for (at, indices) in self.lane_addresses(op, origin, &mask)?.into_iter().enumerate() {
            let guard = self.both(self.guard_of(mask[at]), self.lane_guard(outer_mask, at));
            let direction = if is_read {
                Direction::Read(Some(lanes[at]))
            } else {
                Direction::Write(lanes[at])
            };
            read.extend(self.access(base, &indices, guard, direction));
        }
        Ok(read)
    }

    /// The indices that each lane of such an op uses.
    fn lane_addresses(&mut self, op: Op, origin: Indices, mask: &[Value]) -> Result<Vec<Indices>> {
        let this = self.b.op(op);
        let last = origin.len() - 1;
        let access = this.as_access().expect("the op is an access");
        if let Footprint::Vector(vector_type) = access.def.footprint {
            let window = self.window(op, access.memref(), origin, vector_type(this), None)?;
            return Ok(points(&window.shape).map(|point| window.indices_at(&point)).collect());
        }
        let stated = match this.kind() {
            vector::Gather::KIND => Some(vector::Gather(this).indices()),
            vector::Scatter::KIND => Some(vector::Scatter(this).indices()),
            _ => None,
        };
        let distances: Lanes = match stated {
            Some(stated) => self.lanes(stated).into_iter().map(|it| self.as_index(it)).collect(),
            // An expanding load or a compressing store moves on only past lanes that are set.
            None => self.counts_before(mask),
        };
        let address = |distance| {
            let mut indices = origin.clone();
            indices[last] = self.binary(arith::AddI::DEF, origin[last], distance);
            indices
        };
        Ok(distances.into_iter().map(address).collect())
    }

    fn as_index(&mut self, number: Value) -> Value {
        match self.b.ty(number) {
            Type::INDEX => number,
            _ => arith::IndexCast::build(&mut self.b, Type::INDEX, number),
        }
    }

    /// For each lane of a mask, how many before it are set.
    fn counts_before(&mut self, mask: &[Value]) -> Lanes {
        let mut count = self.index(0);
        let advance = |&bit: &Value| {
            let next = self.offset(count, 1);
            let next = self.choose(self.guard_of(bit), next, count);
            std::mem::replace(&mut count, next)
        };
        mask.iter().map(advance).collect()
    }
}
