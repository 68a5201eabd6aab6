//! A parallel loop that reduces: each thread leaves its share in a buffer, for the host to combine.

use spirel_dialects::{Emit, Mixed, ToValue, Values, arith, memref, scf};
use spirel_ir::{Attr, Block, Builder, Mapping, Op, OpRef, Trait, Value};

use crate::buffers::{load, parallel_loop};
use crate::marks;

/// The host combines one value for each thread, so there are few.
const MOST_THREADS: i64 = 4096;

/// Replaces a normalized loop of `count` iterations, and returns the loop that is launched instead.
pub(super) fn split_among_threads(b: &mut Builder, op: Op, count: Mixed) -> Op {
    b.go_before(op);
    let nest = scf::Parallel(b.op(op));
    let inits = Values::from_slice(nest.init_vals());
    let iterations = Iterations {
        lengths: Values::from_slice(nest.upper_bound()),
        block: nest.contents().block().id,
        reduce: nest.reduce_op().id,
    };
    let count = count.to_value(b);
    let threads = b.binary_with(arith::MinSI::DEF, count, MOST_THREADS);
    let shares = allocate_each(b, &inits, &[MOST_THREADS]);
    let [zero, one] = [0, 1].map(|number| b.index(number));

    // A thread takes the iterations that lie `threads` apart. It starts from its first one, as no
    // neutral value is known, and counts rounds, so that no number exceeds `count`.
    let launched = parallel_loop(b, &[Mixed::Dynamic(threads)], |b, point| {
        let thread = point[0];
        let first = iterations.run(b, thread);
        let remaining = b.binary(arith::SubI::DEF, count, thread);
        let rounds = b.binary(arith::CeilDivUI::DEF, remaining, threads);
        let share = b.for_loop([one, rounds, one], &first, |b, round, so_far| {
            let skipped = b.binary(arith::MulI::DEF, round, threads);
            let number = b.binary(arith::AddI::DEF, skipped, thread);
            let values = iterations.run(b, number);
            iterations.combine(b, so_far, &values)
        });
        for (value, &buffer) in share.into_iter().zip(&shares) {
            memref::Store::build(b, value, buffer, &[thread]);
        }
    });
    b.set_attr(launched, marks::LAUNCH, Some(Attr::UNIT));

    let results = b.for_loop([zero, threads, one], &inits, |b, thread, so_far| {
        let values: Values = shares.iter().map(|&buffer| load(b, buffer, &[thread])).collect();
        iterations.combine(b, so_far, &values)
    });
    for buffer in shares {
        memref::Dealloc::build(b, buffer);
    }
    b.replace_op(op, &results);
    b.go_before(launched);
    launched
}

/// A buffer of this shape for the type of each value.
pub(super) fn allocate_each(b: &mut Builder, values: &[Value], shape: &[i64]) -> Values {
    let allocate = |&value: &Value| {
        memref::Alloc::build(b, b.cx.memref_type(shape, b.ty(value), None, None), &[], &[])
    };
    values.iter().map(allocate).collect()
}

/// The iterations of a parallel loop, numbered in row-major order.
struct Iterations {
    lengths: Values,
    block: Block,
    reduce: Op,
}

impl Iterations {
    /// Copies the body for the iteration `number`, and returns what that hands to the reductions.
    fn run(&self, b: &mut Builder, mut number: Value) -> Values {
        let mut mapping = Mapping::default();
        for dim in (1..self.lengths.len()).rev() {
            let index = b.binary(arith::RemUI::DEF, number, self.lengths[dim]);
            mapping.values.insert(b.block(self.block).arguments()[dim], index);
            number = b.binary(arith::DivUI::DEF, number, self.lengths[dim]);
        }
        mapping.values.insert(b.block(self.block).arguments()[0], number);
        copy_block(b, self.block, mapping)
    }

    fn combine(&self, b: &mut Builder, left: &[Value], right: &[Value]) -> Values {
        let combine = |(position, (&left, &right))| {
            let block = b.op(self.reduce).region(position).block();
            let mut mapping = Mapping::default();
            mapping.values.extend(block.arguments().iter().copied().zip([left, right]));
            copy_block(b, block.id, mapping)[0]
        };
        left.iter().zip(right).enumerate().map(combine).collect()
    }
}

/// Copies a block but for its terminator, and returns the copies of that one's operands.
fn copy_block(b: &mut Builder, block: Block, mut mapping: Mapping) -> Values {
    let ops = b.block(block).ops().filter(|op| !op.has(Trait::Terminator));
    let ops: Vec<Op> = ops.map(|op| op.id).collect();
    for op in ops {
        b.body.copy_op(None, op, b.position, &mut mapping);
    }
    let yielded = b.block(block).last().into_iter().flat_map(OpRef::operands);
    yielded.map(|&value| mapping.value(value)).collect()
}
