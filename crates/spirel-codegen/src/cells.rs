//! Flat buffers that hold other numbers than those that a kernel accesses in them.
//!
//! A variable of SPIR-V has one element type. So a buffer that is seen in several types, or in one
//! that the target lacks, holds *cells*, and each number is put together from one or more of them.

use spirel_dialects::arith::{self, AtomicRMWKind};
use spirel_dialects::{Values, gpu, memref, vector};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::interfaces::Footprint;
use spirel_ir::{
    Body, Builder, Context, DYNAMIC, Op, OpRef, Result, Type, TypeData, Value, ensure,
};
use spirel_math::{Num, SharedBuilder};

/// The bits that a number takes in memory.
pub(crate) fn stored_bits(cx: &Context, scalar: Type) -> i64 {
    match scalar {
        Type::INDEX => 32,
        _ if let TypeData::Complex(part) = scalar.data(cx) => 2 * stored_bits(cx, *part),
        _ => scalar.bit_width(cx).map_or(0, |bits| bits.next_power_of_two().max(8).into()),
    }
}

pub(crate) fn element_bits(cx: &Context, element: Type) -> i64 {
    stored_bits(cx, element.scalar(cx)) * element.element_count(cx).unwrap_or(1)
}

/// Makes `buffer` one of `cell`s. Its accesses count in its old elements, but may have any type
/// whose numbers fill whole cells.
pub(crate) fn split_into_cells(cx: &Context, body: &mut Body, buffer: Value, cell: Type) -> Result {
    let memref = body.ty(buffer).as_memref(cx).expect("a buffer is a memref");
    let old_bits = element_bits(cx, memref.element);
    let cell_bits = element_bits(cx, cell);
    let length = match memref.shape[..] {
        [DYNAMIC] => DYNAMIC,
        [length] => (length * old_bits + cell_bits - 1) / cell_bits,
        _ => return Ok(()),
    };
    body.set_type(buffer, cx.memref_type(&[length], cell, None, memref.space));

    let lanes = memref.element.element_count(cx).unwrap_or(1);
    let users: Vec<Op> = body.users(buffer).map(|op| op.id).collect();
    for id in users {
        let op = body.op(id);
        let access = op.as_access().ok_or_else(|| op.error("is no access to a flat buffer"))?;
        let index = access.indices()[0];
        scale_lead_dimension(body, id, lanes);
        let b = &SharedBuilder::new(Builder::before(cx, body, id));
        let index = Num { b, value: index };
        let first = if old_bits >= cell_bits {
            index * (old_bits / cell_bits)
        } else {
            index >> i64::from((cell_bits / old_bits).ilog2())
        };
        Cells { buffer, cell, first }.rewrite(id)?;
    }
    Ok(())
}

/// Has `id`, if it moves a matrix, count the distance between rows in the `lanes` of vectors.
pub(crate) fn scale_lead_dimension(body: &mut Body, id: Op, lanes: i64) {
    const NAME: &str = "leadDimension";
    let cx = body.cx();
    if let Some(lead) = body.op(id).attr(NAME).and_then(|lead| lead.as_int(cx)) {
        let scaled = cx.int(Type::INDEX, lead.saturating_mul(lanes));
        body.set_attr(id, NAME, Some(scaled));
    }
}

/// The type of what an access loads, stores or updates; for a matrix, that of one element.
pub(crate) fn accessed_type(op: OpRef) -> Type {
    let ty = op.result_types().chain(op.operand_types()).next().expect("an access has operands");
    gpu::MMAMatrix::get(op.cx(), ty).map_or(ty, |matrix| matrix.element())
}

/// The cells from `first` on.
#[derive(Clone, Copy)]
struct Cells<'a, 'b> {
    buffer: Value,
    cell: Type,
    first: Num<'a, 'b>,
}

impl<'a, 'b> Cells<'a, 'b> {
    fn cx(self) -> &'b Context {
        self.first.b.borrow().cx
    }

    fn num(self, value: Value) -> Num<'a, 'b> {
        Num { value, ..self.first }
    }

    fn cell_bits(self) -> i64 {
        element_bits(self.cx(), self.cell)
    }

    fn count_for(self, ty: Type) -> i64 {
        element_bits(self.cx(), ty) / self.cell_bits()
    }

    fn after(self, count: i64) -> Self {
        Self { first: self.first + count, ..self }
    }

    fn rewrite(self, id: Op) -> Result {
        let shared = self.first.b;
        let b = shared.borrow();
        let op = b.op(id);
        let kind = op.kind();
        let ty = accessed_type(op);
        let access = op.as_access().expect("it is an access").def;
        let value = op.operand(0);
        let update = op.cast::<memref::AtomicRMW>().map(memref::AtomicRMW::kind);
        let is_matrix = matches!(access.footprint, Footprint::Address);
        let fits = ty == self.cell || is_matrix && self.count_for(ty) == 1;
        ensure!(
            fits || !is_matrix,
            op,
            "takes a matrix from memory that other views see as narrower numbers"
        );
        if !fits && !matches!(kind, memref::Load::KIND | memref::Store::KIND) {
            self.check_atomic(op, update)?;
        }
        drop(b);

        let results: Values = match kind {
            _ if fits => {
                access.redirect(&mut shared.borrow_mut(), id, self.buffer, &[self.first.value]);
                return Ok(());
            }
            memref::Load::KIND => [self.load(ty).value].into_iter().collect(),
            memref::Store::KIND => {
                self.store(self.num(value));
                Values::new()
            }
            _ if self.count_for(ty) == 1 => [self.update_as(id, ty).value].into_iter().collect(),
            _ => {
                self.update_in_parts(update.expect("it was checked"), self.num(value));
                Values::new()
            }
        };
        shared.borrow_mut().replace_op(id, &results);
        Ok(())
    }

    /// Atomics on single cells end with the right number only if they commute, and nobody looks.
    fn check_atomic(self, op: OpRef, kind: Option<AtomicRMWKind>) -> Result {
        use AtomicRMWKind::{AddI, AndI, OrI, XOrI};
        let ty = op.result_type();
        let commutes = matches!(kind, Some(AddI | AndI | OrI | XOrI)) && !op.is_used();
        ensure!(
            commutes || self.count_for(ty) == 1,
            op,
            "needs atomics on {} bits, but this memory has them only on {}; that is enough just \
             for `addi`, `andi`, `ori` and `xori` whose results are not used",
            element_bits(op.cx(), ty),
            self.cell_bits()
        );
        Ok(())
    }

    fn load(self, ty: Type) -> Num<'a, 'b> {
        let cx = self.cx();
        if let Some(lanes) = ty.element_count(cx) {
            let scalar = ty.scalar(cx);
            let lane = |at| self.after(at * self.count_for(scalar)).load(scalar).value;
            let lanes: Values = (0..lanes).map(lane).collect();
            return self.first.build(|b| vector::FromElements::build(b, ty, &lanes));
        }
        if ty == self.cell {
            let index = self.first;
            return index.build(|b| memref::Load::build(b, ty, self.buffer, &[index.value]));
        }
        let whole = cx.int_type(stored_bits(cx, ty) as u32);
        let part = |at: i64| {
            self.after(at).load(self.cell).cast(arith::ExtUI::DEF, whole) << (at * self.cell_bits())
        };
        let bits = (0..self.count_for(ty)).map(part).reduce(|low, high| low | high);
        from_stored(bits.expect("a number has a cell"), ty)
    }

    fn store(self, value: Num<'a, 'b>) {
        let scalar = value.scalar();
        for lane in 0..value.ty().element_count(self.cx()).unwrap_or(1) {
            let cells = self.after(lane * self.count_for(scalar));
            for (index, part) in cells.parts(value.lane(lane)) {
                let b = &mut self.first.b.borrow_mut();
                memref::Store::build(b, part.value, self.buffer, &[index.value]);
            }
        }
    }

    /// The index and the bits of each cell of a number, from the lowest on.
    fn parts(self, number: Num<'a, 'b>) -> Vec<(Num<'a, 'b>, Num<'a, 'b>)> {
        if number.ty() == self.cell {
            return vec![(self.first, number)];
        }
        let bits = to_stored(number);
        let part = |at: i64| (bits >> (at * self.cell_bits())).cast(arith::TruncI::DEF, self.cell);
        (0..self.count_for(number.ty())).map(|at| (self.after(at).first, part(at))).collect()
    }

    fn update_in_parts(self, kind: AtomicRMWKind, value: Num<'a, 'b>) {
        let mut carry = value.int(self.cell, 0);
        for (index, part) in self.parts(value) {
            let operand = part + carry;
            let before = index.build(|b| {
                let indices = [index.value];
                memref::AtomicRMW::build(b, self.cell, operand.value, self.buffer, &indices, kind)
            });
            if kind == AtomicRMWKind::AddI {
                let wraps =
                    operand.below_unsigned(part) | (before + operand).below_unsigned(before);
                carry = wraps.cast(arith::ExtUI::DEF, self.cell);
            }
        }
    }

    /// The atomic update `id` of a `ty`, as one of the cell that has its bits.
    fn update_as(self, id: Op, ty: Type) -> Num<'a, 'b> {
        let indices = [self.first.value];
        let before = self.first.build(|b| {
            let before = memref::GenericAtomicRMW::build(b, self.cell, self.buffer, &indices);
            b.fill_region(before, 0, &[self.cell], |b, cell| {
                let inner = &SharedBuilder::new(Builder { body: &mut *b.body, ..*b });
                let current = from_stored(Num { b: inner, value: cell[0] }, ty);
                let next = current.build(|b| inline_update(b, id, current.value));
                let bits = to_stored(next);
                memref::AtomicYield::build(&mut inner.borrow_mut(), bits.value);
            });
            before
        });
        from_stored(before, ty)
    }
}

/// Builds what the atomic op `id` makes of the element `current`.
fn inline_update(b: &mut Builder, id: Op, current: Value) -> Value {
    if let Some(update) = b.op(id).cast::<memref::AtomicRMW>() {
        let value = update.value();
        let combiner = update.kind().combiner();
        return combiner.map_or(value, |def| b.simple(def, b.ty(value), &[current, value]));
    }
    let block = b.op(id).region(0).block();
    let terminator = block.last().expect("a block has a terminator").id;
    let block = block.id;
    b.body.inline_block(block, b.position, &[current]);
    let next = memref::AtomicYield(b.op(terminator)).value();
    b.erase(terminator);
    next
}

/// The signless integer that memory holds for a number.
fn to_stored<'a, 'b>(number: Num<'a, 'b>) -> Num<'a, 'b> {
    let cx = number.b.borrow().cx;
    let ty = number.ty();
    let stored = cx.int_type(stored_bits(cx, ty) as u32);
    if ty == Type::INDEX {
        return number.cast(arith::IndexCast::DEF, stored);
    }
    let same_bits = if ty.is_int(cx) { UnrealizedCast::DEF } else { arith::Bitcast::DEF };
    number.cast(same_bits, cx.int_type(number.width())).cast(arith::ExtUI::DEF, stored)
}

fn from_stored<'a, 'b>(stored: Num<'a, 'b>, ty: Type) -> Num<'a, 'b> {
    let cx = stored.b.borrow().cx;
    if ty == Type::INDEX {
        return stored.cast(arith::IndexCast::DEF, ty);
    }
    let width = ty.bit_width(cx).expect("it is a number");
    let same_bits = if ty.is_int(cx) { UnrealizedCast::DEF } else { arith::Bitcast::DEF };
    stored.cast(arith::TruncI::DEF, cx.int_type(width)).cast(same_bits, ty)
}
