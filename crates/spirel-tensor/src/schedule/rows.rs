//! In a softmax or a norm, all results of a row need the same reductions. So a row becomes one
//! iteration, which reduces once and then has a loop over its results.

use spirel_dialects::{Emit, Values, scf};
use spirel_ir::{Attr, Builder, Op, Position, Trait};

use super::Dims;
use super::shape::Shape;
use crate::device::Device;
use crate::marks;

/// Moves the dimensions that no reduction depends on into the body, and returns them.
pub(super) fn sink_inner_dims(
    b: &mut Builder,
    nest: Op,
    shape: &Shape,
    device: &Device,
) -> Option<Dims> {
    let rows = shape.loops.iter().fold(0, |dims, inner| dims | inner.dims);
    let inner = shape.long_dims() & !rows;
    if shape.loops.is_empty() || inner == 0 || !shape.is_formula {
        return None;
    }
    let is_dynamic = |dim: usize| inner >> dim & 1 != 0 && shape.lengths[dim].is_none();
    if device.caps_loops && (0..shape.lengths.len()).any(is_dynamic) {
        return None;
    }
    let parallel = scf::Parallel(b.op(nest));
    let block = parallel.contents().block();
    let terminator = parallel.reduce_op().id;
    let counters = Values::from_slice(block.arguments());
    let mut lengths = Values::from_slice(parallel.upper_bound());
    let is_moved = |op: &spirel_ir::OpRef| {
        !op.has(Trait::Terminator) && (shape.dims_of(*op) & inner != 0 || op.may_write())
    };
    let moved: Vec<Op> = block.ops().filter(is_moved).map(|op| op.id).collect();

    b.go_before(nest);
    let [zero, one] = [0, 1].map(|number| b.index(number));
    let dims: Vec<usize> = (0..counters.len()).filter(|dim| inner >> dim & 1 != 0).collect();
    let ranges: Vec<_> = dims.iter().map(|&dim| [zero, lengths[dim], one]).collect();
    b.position = Position::before(b.op(terminator));
    b.loop_nest(&ranges, &[], |b, inner_counters, _| {
        for (&dim, &counter) in dims.iter().zip(inner_counters) {
            b.replace_uses(counters[dim], counter);
            let owner = b.defining_block(counter).and_then(|block| block.parent());
            let owner = owner.expect("it counts a loop").id;
            b.set_attr(owner, marks::INDEPENDENT, Some(Attr::UNIT));
            lengths[dim] = one;
        }
        moved.into_iter().for_each(|op| b.body.place(op, b.position));
        Values::new()
    });
    b.set_operand_group(nest, 1, &lengths);
    Some(inner)
}
