//! Constants, ops that treat each lane alike, and reading bits as other elements.

use smallvec::SmallVec;
use spirel_dialects::{arith, math, vector};
use spirel_ir::prelude::*;

use super::lanes::{Lanes, Scalarizer};

impl Scalarizer<'_> {
    pub(super) fn constant(&mut self, op: Op) -> Result<Lanes> {
        let cx = self.b.cx;
        let this = arith::Constant(self.b.op(op));
        let dense = this
            .value()
            .as_dense(cx)
            .ok_or_else(|| this.error("needs its elements written out"))?;
        let count = self.lane_count(dense.ty());
        let mut lane = |at| arith::constant(&mut self.b, dense.element(cx, at));
        Ok(if dense.is_splat() {
            Lanes::from_elem(lane(0), count)
        } else {
            (0..count).map(lane).collect()
        })
    }

    pub(super) fn step(&mut self, op: Op) -> Lanes {
        (0..self.shape(vector::Step(self.b.op(op)).result())[0])
            .map(|number| self.index(number))
            .collect()
    }

    /// Repeats `op` for each lane. A scalar operand is shared, and a scalar result is the first
    /// lane's.
    pub(super) fn elementwise(&mut self, op: Op) -> Lanes {
        let cx = self.b.cx;
        let old = self.b.op(op);
        let mut state = match old.kind() {
            vector::FMA::KIND => OpState::new(math::Fma::DEF, old.loc()),
            _ => OpState::of(old),
        };
        state.results = old.result_types().map(|ty| ty.scalar(cx)).collect();
        let counts: SmallVec<[_; 2]> = old.result_types().map(|ty| self.lane_count(ty)).collect();
        let operands = Lanes::from_slice(old.operands());
        let operands: Vec<_> = operands.into_iter().map(|operand| self.lanes(operand)).collect();
        let copy = |lane: usize| {
            state.operands = operands.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
            self.b.insert(&mut state)
        };
        let copies: Vec<_> = (0..counts[0]).map(copy).collect();
        let body = &*self.b.body;
        let lanes_of =
            |(index, count)| copies[..count].iter().map(move |&copy| body.op(copy).result(index));
        counts.into_iter().enumerate().flat_map(lanes_of).collect()
    }

    /// The lanes lie end to end, the first in the lowest bits; each result takes its stretch of
    /// them.
    pub(super) fn bitcast(&mut self, op: Op) -> Result<Lanes> {
        let cx = self.b.cx;
        let this = vector::BitCast(self.b.op(op));
        let source = this.source();
        let from = self.scalar_type(source);
        let to = self.scalar_type(this.result());
        ensure!(
            from != Type::INDEX && to != Type::INDEX,
            this,
            "cannot use the bits of `index`, whose width varies"
        );
        let [from_width, to_width] =
            [from, to].map(|ty| ty.bit_width(cx).unwrap_or(0).max(1) as usize);
        let count = self.lane_count(this.result_type());
        let [from_bits, to_bits] = [from_width, to_width].map(|width| cx.int_type(width as u32));
        let source: Lanes =
            self.lanes(source).into_iter().map(|lane| self.same_bits(lane, from_bits)).collect();
        let lane = |at: usize| {
            let start = at * to_width;
            let mut joined = None;
            for part in start / from_width..(start + to_width).div_ceil(from_width) {
                let lowered = self.shifted(
                    arith::ShRUI::DEF,
                    source[part],
                    start.saturating_sub(part * from_width),
                );
                let resized = self.resized(lowered, to_bits);
                let placed = self.shifted(
                    arith::ShLI::DEF,
                    resized,
                    (part * from_width).saturating_sub(start),
                );
                joined =
                    Some(joined.map_or(placed, |low| self.binary(arith::OrI::DEF, low, placed)));
            }
            joined.map(|bits| self.same_bits(bits, to))
        };
        Ok((0..count).filter_map(lane).collect())
    }

    fn same_bits(&mut self, value: Value, ty: Type) -> Value {
        if self.b.ty(value) == ty { value } else { arith::Bitcast::build(&mut self.b, ty, value) }
    }

    fn shifted(&mut self, shift: &'static OpDef, value: Value, bits: usize) -> Value {
        if bits == 0 {
            return value;
        }
        let ty = self.b.ty(value);
        let amount = arith::int_constant(&mut self.b, ty, bits as i64);
        self.binary(shift, value, amount)
    }

    fn resized(&mut self, value: Value, ty: Type) -> Value {
        match self.b.ty(value).bit_width(self.b.cx).cmp(&ty.bit_width(self.b.cx)) {
            std::cmp::Ordering::Less => arith::ExtUI::build(&mut self.b, ty, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => arith::TruncI::build(&mut self.b, ty, value),
        }
    }
}
