//! An `scf.for` as an `scf.while`, whose counter is a value like any other.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Values, scf};
use spirel_ir::{Builder, Op};

/// Replaces the `scf.for` that `b` stands before, and returns the new loop.
pub(crate) fn count_in_while(b: &mut Builder, id: Op) -> Op {
    let op = scf::For(b.op(id));
    let less = if op.unsigned_cmp() { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let end = op.upper_bound();
    let step = op.step();
    let block = op.body().id;
    let terminator = op.body().last().expect("a block has a terminator").id;
    let inits: Values = [op.lower_bound()].iter().chain(op.init_args()).copied().collect();
    let results = b.while_loop(
        &inits,
        |b, carried| arith::cmpi(b, less, carried[0], end),
        |b, carried| {
            b.body.inline_block(block, b.position, carried);
            let mut next = Values::from_slice(b.op(terminator).operands());
            b.erase(terminator);
            next.insert(0, b.binary(arith::AddI::DEF, carried[0], step));
            next
        },
    );
    b.replace_op(id, &results[1..]);
    b.defining_op(results[0]).expect("the loop gives its counter").id
}
