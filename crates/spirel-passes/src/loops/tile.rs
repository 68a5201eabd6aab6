//! Tiling of parallel loops.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, ToValue, Values, affine, scf};
use spirel_ir::affine::AffineMap;
use spirel_ir::interfaces::LoopRange;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::types::TypeList;
use spirel_ir::{Builder, Op, OpRef, Position, Type, Value};

use super::launch::enter_if;
use super::ordered::splice;

pub static TILE: Pass = Pass {
    options: &[
        PassOption::new(
            "parallel-loop-tile-sizes",
            OptionKind::List,
            "",
            "The iterations of a tile along each dimension. Those left out are 1.",
        ),
        PassOption::new(
            "no-min-max-bounds",
            OptionKind::Flag,
            "false",
            "Tiles at the edge have the full size too, and test each iteration.",
        ),
    ],
    ..Pass::new(
        "scf-parallel-loop-tiling",
        "Splits each innermost `scf.parallel` that has no reduction into one over tiles and one within a tile.",
        |run| {
            let size =
                |text: &str| text.parse::<i32>().ok().filter(|&size| size > 0).map(i64::from);
            let sizes: Option<Vec<_>> =
                run.options.list("parallel-loop-tile-sizes").map(size).collect();
            let sizes = sizes.ok_or_else(|| {
                run.op().loc().error("a tile size must be a positive 32-bit number")
            })?;
            let keeps_full_size = run.options.flag("no-min-max-bounds");
            run.rewrite_each(is_innermost, |b, op| {
                tile(b, op, &sizes, keeps_full_size);
                Ok(())
            })
        },
    )
};

fn is_innermost(op: OpRef) -> bool {
    if op.kind() != scf::Parallel::KIND || op.results().len() > 0 {
        return false;
    }
    let mut holds_another = false;
    op.region(0).walk(&mut |inner| holds_another |= inner.kind() == scf::Parallel::KIND);
    !holds_another
}

/// One dimension of the loop.
struct Tiled {
    upper: Value,
    /// From the start of one tile to that of the next.
    stride: Value,
    /// Whether the last tile may reach past the end.
    is_ragged: bool,
}

fn tile(b: &mut Builder, op: Op, sizes: &[i64], keeps_full_size: bool) {
    let parallel = scf::Parallel(b.op(op));
    let lower = Values::from_slice(parallel.lower_bound());
    let upper = Values::from_slice(parallel.upper_bound());
    let steps = Values::from_slice(parallel.step());
    let block = parallel.contents().block().id;
    let mut dims = Vec::new();
    for (dim, range) in parallel.ranges().into_iter().enumerate() {
        let size = sizes.get(dim).copied().unwrap_or(1);
        let stride = b.mul(range.step.folded(b), Mixed::Static(size));
        let is_ragged = size > 1 && !divides(b, stride, range);
        dims.push(Tiled { upper: upper[dim], stride: stride.to_value(b), is_ragged });
    }

    let strides: Values = dims.iter().map(|dim| dim.stride).collect();
    let zeros = Values::from_elem(b.index(0), dims.len());
    let origin = enter_parallel(b, &lower, &upper, &strides);
    let extent = |(dim, &start): (&Tiled, &Value)| {
        if dim.is_ragged && !keeps_full_size { clipped_extent(b, dim, start) } else { dim.stride }
    };
    let extents: Values = dims.iter().zip(&origin).map(extent).collect();
    let offsets = enter_parallel(b, &zeros, &extents, &steps);

    let counters = origin
        .iter()
        .zip(offsets)
        .map(|(&start, offset)| b.binary(arith::AddI::DEF, offset, start));
    let counters: Values = counters.collect();
    let tested = dims.iter().zip(&counters).filter(|(dim, _)| dim.is_ragged && keeps_full_size);
    let conditions: Values = tested
        .map(|(dim, &counter)| arith::cmpi(b, CmpIPredicate::Slt, counter, dim.upper))
        .collect();
    enter_if(b, &conditions);
    splice(b, block, &counters);
    b.erase(op);
}

/// Whether whole tiles are known to cover `range`.
fn divides(b: &Builder, stride: Mixed, range: LoopRange) -> bool {
    let numbers = [range.lower, range.upper, stride].map(|bound| bound.folded(b).as_static());
    let [Some(lower), Some(upper), Some(stride)] = numbers else { return false };
    upper.checked_sub(lower).and_then(|length| length.checked_rem(stride)) == Some(0)
}

/// `min(stride, upper - start)`, in the form in which the mapping to threads finds its bound.
fn clipped_extent(b: &mut Builder, dim: &Tiled, start: Value) -> Value {
    let cx = b.cx;
    let rest = cx.affine_sub(cx.affine_dim(1), cx.affine_dim(2));
    let map =
        AffineMap { dims: 3, symbols: 0, results: [cx.affine_dim(0), rest].into_iter().collect() };
    affine::Min::build(b, Type::INDEX, &[dim.stride, dim.upper, start], &map)
}

/// Builds an `scf.parallel`, moves into it, and returns its counters.
fn enter_parallel(b: &mut Builder, lower: &[Value], upper: &[Value], steps: &[Value]) -> Values {
    let op = scf::Parallel::build(b, &[], lower, upper, steps, &[]);
    let types = TypeList::from_elem(Type::INDEX, steps.len());
    let (counters, terminator) =
        b.fill_region(op, 0, &types, |b, counters| (counters.into(), scf::Reduce::build(b, &[])));
    b.position = Position::before(b.op(terminator));
    counters
}
