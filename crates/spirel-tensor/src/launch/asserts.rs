//! A kernel cannot stop the program, so it leaves the number of a failed `cf.assert` in a buffer.
//!
//! The host looks there before anything that could show a result. Until then it goes on recording
//! launches, so that a model with lookups waits for the device only once.

use rustc_hash::FxHashMap;
use spirel_dialects::arith::{self, AtomicRMWKind, CmpIPredicate};
use spirel_dialects::{Values, cf, memref, scf};
use spirel_ir::interfaces::EffectKind;
use spirel_ir::{Attr, Block, Body, Builder, Context, Loc, Op, OpRef, Position, Type, Value};

use crate::nest::{is_marked, ops_of};

#[derive(Default)]
pub(super) struct Checks {
    by_nest: FxHashMap<Op, Check>,
    blocks: Vec<Block>,
}

struct Check {
    /// Holds 0, or the number of a failure. The first assertion has the highest.
    status: Value,
    messages: Vec<(Attr, Loc)>,
}

impl Checks {
    /// Takes the assertions out of `nest`.
    pub fn move_to_host(&mut self, b: &mut Builder, nest: Op) {
        let mut asserts = ops_of(b.op(nest));
        asserts.retain(|&op| b.op(op).kind() == cf::Assert::KIND);
        if asserts.is_empty() {
            return;
        }
        b.go_before(nest);
        let status =
            memref::Alloc::build(b, b.cx.memref_type(&[], Type::I32, None, None), &[], &[]);
        let zero = arith::int_constant(b, Type::I32, 0);
        memref::Store::build(b, zero, status, &[]);

        let mut messages = Vec::new();
        for (number, assert) in (1..).zip(asserts.into_iter().rev()) {
            messages.push((cf::Assert(b.op(assert)).msg(), b.op(assert).loc()));
            guard_rest(b, assert, status, number);
        }
        self.by_nest.insert(nest, Check { status, messages });
        self.blocks.extend(b.op(nest).block().map(|block| block.id));
    }

    /// Puts each check before the first op after its nest that could show what that computed.
    pub fn place(mut self, cx: &Context, body: &mut Body) {
        self.blocks.dedup();
        for block in self.blocks {
            let ops: Vec<Op> = body.block(block).ops().map(|op| op.id).collect();
            let mut pending = Vec::new();
            for op in ops {
                if !pending.is_empty() && !can_go_ahead(body.op(op), &self.by_nest) {
                    let b = &mut Builder::before(cx, body, op);
                    pending.drain(..).for_each(|check: Check| check.build(b));
                }
                pending.extend(self.by_nest.remove(&op));
            }
        }
    }
}

fn can_go_ahead(op: OpRef, checks: &FxHashMap<Op, Check>) -> bool {
    let clears_status = op.kind() == memref::Store::KIND
        && op.next().is_some_and(|next| checks.contains_key(&next.id));
    let only_frees = op.def().has_known_effects()
        && !op.has_regions()
        && op
            .effects()
            .all(|effect| matches!(effect.kind, EffectKind::Free | EffectKind::Allocate));
    op.next().is_some()
        && (is_marked(op) || only_frees || clears_status || op.kind() == cf::Assert::KIND)
}

impl Check {
    fn build(self, b: &mut Builder) {
        let failed = memref::Load::build(b, Type::I32, self.status, &[]);
        memref::Dealloc::build(b, self.status);
        for (number, (message, loc)) in (1..).zip(self.messages) {
            b.loc = loc;
            let number = arith::int_constant(b, Type::I32, number);
            let holds = arith::cmpi(b, CmpIPredicate::Ne, failed, number);
            cf::Assert::build(b, holds, message);
        }
    }
}

/// Replaces an assertion by a branch around the rest of its block, which may be out of bounds.
fn guard_rest(b: &mut Builder, assert: Op, status: Value, number: i64) {
    let condition = cf::Assert(b.op(assert)).arg();
    let mut rest: Vec<Op> =
        std::iter::successors(b.op(assert).next(), |op| op.next()).map(|op| op.id).collect();
    let terminator = rest.pop().expect("a block has a terminator");
    let yielded = Values::from_slice(b.op(terminator).operands());
    let types: Vec<Type> = yielded.iter().map(|&value| b.ty(value)).collect();

    b.go_before(assert);
    let branch = scf::If::build(b, &types, condition);
    b.fill_region(branch, 0, &[], |b, _| {
        let end = scf::Yield::build(b, &yielded);
        let end = Position::before(b.op(end));
        rest.into_iter().for_each(|op| b.place(op, end));
    });
    b.fill_region(branch, 1, &[], |b, _| {
        let number = arith::int_constant(b, Type::I32, number);
        memref::AtomicRMW::build(b, Type::I32, number, status, &[], AtomicRMWKind::MaxU);
        let zero = |&ty: &Type| {
            if ty.is_float(b.cx) {
                arith::float_constant(b, ty, 0.0)
            } else {
                arith::int_constant(b, ty, 0)
            }
        };
        let zeros: Values = types.iter().map(zero).collect();
        scf::Yield::build(b, &zeros);
    });
    let results: Values = b.op(branch).results().collect();
    b.set_operands(terminator, &results);
    b.erase(assert);
}
