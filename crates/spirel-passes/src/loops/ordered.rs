//! `scf.parallel` as loops that run in order.

use spirel_dialects::{Emit, Values, scf};
use spirel_ir::{Block, Builder, Op, Value};

/// Replaces `op` by a nest of `scf.for`s, which carry its reductions.
pub(super) fn parallel_to_for(b: &mut Builder, op: Op) {
    b.go_before(op);
    let parallel = scf::Parallel(b.op(op));
    let range = |dim: usize| {
        [parallel.lower_bound()[dim], parallel.upper_bound()[dim], parallel.step()[dim]]
    };
    let ranges: Vec<_> = (0..parallel.step().len()).map(range).collect();
    let inits = Values::from_slice(parallel.init_vals());
    let block = parallel.contents().block().id;
    let reduce = parallel.reduce_op();
    let combiners: Vec<Block> = reduce.reductions().map(|region| region.block().id).collect();

    let results = b.loop_nest(&ranges, &inits, |b, counters, totals| {
        // The combiners leave `scf.reduce` before that goes.
        let region = b.new_region();
        combiners.iter().for_each(|&combiner| b.place_block(combiner, region, None));
        let terms = splice(b, block, counters);
        let combine = |((&combiner, &total), term)| splice(b, combiner, &[total, term])[0];
        combiners.iter().zip(totals).zip(terms).map(combine).collect()
    });
    b.replace_op(op, &results);
}

/// Moves the ops of `block` to the builder, but for its terminator, whose operands it returns.
pub(super) fn splice(b: &mut Builder, block: Block, arguments: &[Value]) -> Values {
    let terminator = b.block(block).last().expect("a block has a terminator").id;
    b.body.inline_block(block, b.position, arguments);
    let operands = Values::from_slice(b.op(terminator).operands());
    b.erase(terminator);
    operands
}
