//! Applies a schedule by unroll-and-jam: one thread runs the iterations of its tile in lockstep.
//!
//! Each op is repeated only along the tiled dimensions that it depends on. In a matrix product an
//! element of the left factor is thus loaded once for a whole row of the tile.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::arith::{self, CmpIPredicate, FastMath};
use spirel_dialects::{Emit, Mixed, ToValue, Values, gpu, memref, scf};
use spirel_ir::{Block, Builder, Mapping, Op, OpRef, OpState, Position, Trait, Type, Value};

use super::combiner::Reduction;
use super::factors::Factors;
use super::grid::{Grid, is_below};
use super::shape::Shape;
use super::{Schedule, Sharing, Tile};
use crate::launch::lengths_of;
use crate::marks;

/// A nest of loops with no more iterations than this is unrolled whole: a 3 by 3 window is.
const MOST_UNROLLED_WHOLE: u64 = 9;
/// The ops that unrolling may make of the body of one loop. A driver's time to compile grows
/// faster than they do.
const MOST_UNROLLED_OPS: u64 = 1400;

/// A set of the tiles of the schedule, with a bit for each.
pub(super) type Tiled = usize;
/// An iteration in the tile.
pub(super) type Point = [usize; 2];

/// What stands for one value in all iterations of the tile.
#[derive(Clone)]
pub(super) struct Replicas {
    pub tiled: Tiled,
    pub values: Values,
}

/// Values that a loop carries, each with the tiles along which it differs.
pub(super) type Carried = SmallVec<[Tiled; 4]>;

pub(super) struct Jammer<'a, 'b> {
    pub b: &'a mut Builder<'b>,
    pub schedule: &'a Schedule,
    optimize: bool,
    pub sizes: [usize; 2],
    pub replicas: FxHashMap<Value, Replicas>,
    /// For each tile and each iteration along it: whether that is this thread's own, unless it always is.
    pub is_own: [SmallVec<[Option<Value>; 8]>; 2],
    /// The number of this thread in its workgroup, along each axis.
    pub thread: [Value; 2],
    /// The loop whose iterations the threads are sharing out.
    shared_loop: Option<Op>,
}

/// Replaces `nest`, before which `b` stands, by the work of one thread.
pub(super) fn apply(b: &mut Builder, nest: Op, shape: &Shape, schedule: &Schedule, optimize: bool) {
    let lengths = lengths_of(b.op(nest));
    let block = scf::Parallel(b.op(nest)).contents().block().id;
    let place = Grid::new(b, schedule, &lengths).place(b);
    let is_staged = matches!(schedule.sharing, Sharing::Factors { .. });
    if let Some(is_active) = place.is_active.filter(|_| !is_staged) {
        b.position = guarded(b, is_active);
    }
    let mut jammer = Jammer {
        b,
        schedule,
        optimize,
        sizes: [0, 1].map(|number| schedule.tiles.get(number).map_or(1, |tile| tile.size as usize)),
        replicas: FxHashMap::default(),
        is_own: [0, 1].map(|_| SmallVec::from_slice(&[None])),
        thread: place.thread,
        shared_loop: None,
    };
    let counters = Values::from_slice(jammer.b.block(block).arguments());
    for (&counter, &tile) in counters.iter().zip(&place.tile) {
        jammer.define_once(counter, tile);
    }
    for (number, &tile) in schedule.tiles.iter().enumerate() {
        let values =
            jammer.iterations_of_tile(number, tile, place.tile[tile.dim], lengths[tile.dim]);
        jammer.replicas.insert(counters[tile.dim], Replicas { tiled: 1 << number, values });
    }
    let mut ops = jammer.ops_of(block);
    if is_staged {
        let product = shape.loops[0].op;
        let factors = Factors::of(jammer.b.op(product), shape, schedule.axes.map(|axis| axis.dims));
        let position = ops.iter().position(|&op| op == product).expect("it is in the body");
        jammer.run(&ops[..position], true);
        jammer.stage(&factors.expect("the schedule was chosen for them"));
        // Every thread had to come to the barriers.
        if let Some(is_active) = place.is_active {
            jammer.b.position = guarded(jammer.b, is_active);
        }
        jammer.run(&ops[position + 1..], true);
    } else if schedule.rolls_epilogue {
        let position =
            ops.iter().position(|&op| op == shape.loops[0].op).expect("it is in the body");
        jammer.run(&ops[..=position], true);
        let sums = ops.remove(position);
        jammer.roll_epilogue(sums, &ops, &counters, &place.tile, &lengths);
    } else {
        jammer.run(&ops, true);
    }
    b.erase(nest);
}

/// Adds an `scf.if` with no `else`, and returns the place for what is in it.
pub(super) fn guarded(b: &mut Builder, condition: Value) -> Position {
    let branch = scf::If::build(b, &[], condition);
    let terminator = b.fill_region(branch, 0, &[], |b, _| scf::Yield::build(b, &[]));
    Position::before(b.op(terminator))
}

impl Jammer<'_, '_> {
    /// The last tile of a dimension may stick out. It then repeats other iterations, and stores
    /// only its own.
    fn iterations_of_tile(
        &mut self,
        number: usize,
        tile: Tile,
        index: Value,
        length: Mixed,
    ) -> Values {
        let b = &mut *self.b;
        let first = b.binary_with(arith::MulI::DEF, index, tile.size);
        let from = |b: &mut Builder, start: Value| -> Values {
            (0..tile.size)
                .map(|step| b.add(Mixed::Dynamic(start), Mixed::Static(step)).to_value(b))
                .collect()
        };
        let nominal = from(b, first);
        self.is_own[number] = SmallVec::from_elem(None, tile.size as usize);
        match length {
            Mixed::Static(length) if length % tile.size == 0 => nominal,
            // Moved back as a whole, its iterations stay neighbours.
            Mixed::Static(length) if length > tile.size => {
                let start = b.binary_with(arith::MinUI::DEF, first, length - tile.size);
                let is_whole = arith::cmpi(b, CmpIPredicate::Eq, start, first);
                let repeated = (tile.size - length % tile.size) as usize;
                self.is_own[number][..repeated].fill(Some(is_whole));
                from(b, start)
            }
            _ => {
                let last = b.add(length, Mixed::Static(-1)).to_value(b);
                for (is_own, &index) in self.is_own[number].iter_mut().zip(&nominal).skip(1) {
                    *is_own = Some(is_below(b, index, length));
                }
                nominal.iter().map(|&index| b.binary(arith::MinUI::DEF, index, last)).collect()
            }
        }
    }

    pub fn define_once(&mut self, original: Value, value: Value) {
        self.replicas.insert(original, Replicas { tiled: 0, values: Values::from_slice(&[value]) });
    }

    /// The iterations that differ along `tiled`, in the order in which replicas are kept.
    pub fn points(&self, tiled: Tiled) -> impl Iterator<Item = Point> + use<> {
        let [outer, inner] =
            [0, 1].map(|number| if tiled >> number & 1 != 0 { self.sizes[number] } else { 1 });
        (0..outer).flat_map(move |row| (0..inner).map(move |column| [row, column]))
    }

    pub fn at(&self, original: Value, [row, column]: Point) -> Value {
        let Some(Replicas { tiled, values }) = self.replicas.get(&original) else {
            return original;
        };
        match tiled {
            0 => values[0],
            0b01 => values[row],
            0b10 => values[column],
            _ => values[row * self.sizes[1] + column],
        }
    }

    /// What `op` and all in it depend on from outside it.
    fn tiled_of(&self, op: OpRef) -> Tiled {
        let mut tiled = 0;
        op.walk_deep(&mut |op| {
            let replicas = op.operands().iter().filter_map(|operand| self.replicas.get(operand));
            tiled |= replicas.fold(0, |tiled, replicas| tiled | replicas.tiled);
        });
        tiled
    }

    /// The number of this thread among those that share the loops of one iteration.
    fn lane(&self) -> Option<Value> {
        (self.schedule.sharing == Sharing::Loops).then_some(self.thread[0])
    }

    fn ops_of(&self, block: Block) -> Vec<Op> {
        let ops = self.b.block(block).ops().filter(|op| !op.has(Trait::Terminator));
        ops.map(|op| op.id).collect()
    }

    /// `is_outermost` says that threads that cooperate all run them.
    pub fn run(&mut self, ops: &[Op], is_outermost: bool) {
        for &id in ops {
            let op = self.b.op(id);
            let has_even_bounds = op.cast::<scf::For>().is_some_and(|repeated| {
                let bounds = [repeated.lower_bound(), repeated.upper_bound(), repeated.step()];
                bounds.iter().all(|bound| self.replicas.get(bound).is_none_or(|it| it.tiled == 0))
            });
            let is_ours = op.attr(marks::UNORDERED).or(op.attr(marks::INDEPENDENT)).is_some();
            self.b.loc = op.loc();
            if has_even_bounds && is_ours && is_outermost && self.lane().is_some() {
                self.share_loop(id);
            } else if has_even_bounds && is_ours {
                self.jam_loop(id, None);
            } else if self.b.op(id).kind() == memref::Store::KIND {
                self.store(id, is_outermost);
            } else {
                self.replicate(id);
            }
        }
    }

    pub fn replicate(&mut self, op: Op) {
        let tiled = self.tiled_of(self.b.op(op));
        let results = self.b.results_of(op);
        let mut copies: SmallVec<[Values; 1]> = SmallVec::from_elem(Values::new(), results.len());
        for point in self.points(tiled) {
            let copy = self.copy(op, point);
            for (values, result) in copies.iter_mut().zip(self.b.op(copy).results()) {
                values.push(result);
            }
        }
        for (result, values) in results.into_iter().zip(copies) {
            self.replicas.insert(result, Replicas { tiled, values });
        }
    }

    fn copy(&mut self, id: Op, point: Point) -> Op {
        let cx = self.b.cx;
        let op = self.b.op(id);
        if op.has_regions() {
            let mut mapping = Mapping::default();
            op.walk_deep(&mut |inner| {
                let replaced = inner.operands().iter().filter(|it| self.replicas.contains_key(it));
                mapping.values.extend(replaced.map(|&operand| (operand, self.at(operand, point))));
            });
            let position = self.b.position;
            let copy = self.b.copy_op(None, id, position, &mut mapping);
            for inner in crate::nest::ops_of(self.b.op(copy)) {
                self.b.set_attr(inner, marks::IN_RANGE, None);
            }
            return copy;
        }
        let mut state = OpState::of(op);
        for operand in &mut state.operands {
            *operand = self.at(*operand, point);
        }
        if op.attr(marks::IN_RANGE).is_some() {
            state.attrs = state.attrs.with_entry(cx, marks::IN_RANGE, None);
        }
        if self.optimize && is_part_of_sum(op) {
            let flags =
                op.attr("fastmath").and_then(|flags| flags.as_enum(cx)).unwrap_or(FastMath::NONE);
            state.set_named(cx, "fastmath", cx.enum_attr(FastMath(flags.0 | FastMath::CONTRACT.0)));
        }
        self.b.insert(&mut state)
    }

    fn store(&mut self, op: Op, is_outermost: bool) {
        let outside = self.b.position;
        if let Some(lane) = self.lane().filter(|_| is_outermost) {
            let zero = self.b.index(0);
            let is_first = arith::cmpi(self.b, CmpIPredicate::Eq, lane, zero);
            self.b.position = guarded(self.b, is_first);
        }
        // Neighbours with one condition share its branch, so that their stores can be joined.
        let mut open: [Option<(Value, Position)>; 2] = [None; 2];
        let base = self.b.position;
        for point in self.points(0b11) {
            self.b.position = base;
            for number in 0..2 {
                let condition = self.is_own[number].get(point[number]).copied().flatten();
                if open[number].map(|(open, _)| open) != condition {
                    open[number..].fill(None);
                    open[number] =
                        condition.map(|condition| (condition, guarded(self.b, condition)));
                }
                self.b.position = open[number].map_or(self.b.position, |(_, inside)| inside);
            }
            self.copy(op, point);
        }
        self.b.position = outside;
    }

    /// A nest of loops that all cooperating threads come to. Each takes a share of its longest loop.
    fn share_loop(&mut self, op: Op) {
        if self.b.op(op).attr(marks::INDEPENDENT).is_some() {
            let inner = |op: &OpRef<'_>| {
                scf::For(*op)
                    .body()
                    .ops()
                    .find(|inner| inner.attr(marks::INDEPENDENT).is_some())
                    .map(|inner| inner.id)
            };
            self.shared_loop = std::iter::successors(Some(op), |&op| inner(&self.b.op(op))).last();
            return self.jam_loop(op, None);
        }
        // What cannot be shared, each thread works out for itself.
        let Some(reduction) = Reduction::of(self.b.op(op)) else { return self.jam_loop(op, None) };
        let inits = self.b.op(op).entry_operands().expect("it is a loop");
        let inits: Values = inits.iter().map(|&init| self.at(init, [0, 0])).collect();
        let starts =
            reduction.combiners.iter().zip(&inits).map(|(it, &init)| it.start(self.b, init));
        let starts: Values = starts.collect();
        self.shared_loop = Some(reduction.longest.0);
        self.jam_loop(op, Some(starts));
        for ((result, init), combiner) in
            self.b.op(op).results().zip(inits).zip(reduction.combiners)
        {
            let share = self.at(result, [0, 0]);
            let ty = self.b.ty(share);
            let total = gpu::AllReduce::build(self.b, ty, share);
            self.b.set(total, gpu::AllReduce::PROPS.op, Some(combiner.across_threads));
            self.b.set(total, gpu::AllReduce::PROPS.uniform, true);
            let whole = self.b.binary(combiner.def, init, total);
            self.define_once(result, whole);
        }
    }

    /// One loop that carries the values of all iterations of the tile. It counts from 0 by 1.
    fn jam_loop(&mut self, op: Op, starts: Option<Values>) {
        let repeated = scf::For(self.b.op(op));
        let tiled = &self.carried_by(repeated);
        let trips = Mixed::of(self.b, self.at(repeated.upper_bound(), [0, 0]));
        let inits = repeated.entry_operands().expect("it is a loop");
        let mut carried = starts.unwrap_or_else(|| self.flatten(inits, tiled));
        let is_shared = self.shared_loop == Some(op);
        let threads = if is_shared { self.schedule.axes[0].threads } else { 1 };
        let unroll = self.unroll_factor(repeated, threads);

        // The rounds that do `unroll` iterations each, and then those that are left.
        let counter_type = self.b.ty(repeated.induction_var());
        let number = |b: &mut Builder, number: i64| arith::int_constant(b, counter_type, number);
        let whole =
            trips.as_static().map_or(trips, |trips| Mixed::Static(trips.max(0) / unroll * unroll));
        let end = match whole {
            Mixed::Static(whole) => number(self.b, whole),
            Mixed::Dynamic(whole) => whole,
        };
        let start = match self.lane().filter(|_| is_shared) {
            Some(lane) => self.b.binary_with(arith::MulI::DEF, lane, unroll),
            None => number(self.b, 0),
        };
        if !is_shared && whole == Mixed::Static(unroll) {
            carried = self.iterate(op, tiled, start, unroll, carried);
        } else {
            let step = number(self.b, unroll * threads);
            carried = self.repeat([start, end, step], &carried, |this, first, carried| {
                this.iterate(op, tiled, first, unroll, Values::from_slice(carried))
            });
        }
        if let Some(trips) = trips.as_static() {
            carried = self.iterate(op, tiled, end, trips.max(0) % unroll, carried);
        }
        let results = self.b.results_of(op);
        self.unflatten(&results, tiled, &carried);
    }

    /// An `scf.for` over a lower bound, an upper bound and a step.
    pub fn repeat(
        &mut self,
        [lower, upper, step]: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Values,
    ) -> Values {
        let types = self.b.types_of(inits);
        let repeated = scf::For::build(self.b, &types, lower, upper, step, inits);
        let region = self.b.op(repeated).region(0).id;
        let block = self.b.block_with(region, [self.b.ty(lower)].into_iter().chain(types));
        let arguments = Values::from_slice(self.b.block(block).arguments());
        let outside = std::mem::replace(&mut self.b.position, Position::end(block));
        let yielded = body(self, arguments[0], &arguments[1..]);
        scf::Yield::build(self.b, &yielded);
        self.b.position = outside;
        self.b.results_of(repeated)
    }

    /// Builds `count` iterations of the loop `op`, from `first` on.
    fn iterate(
        &mut self,
        op: Op,
        tiled: &[Tiled],
        first: Value,
        count: i64,
        mut carried: Values,
    ) -> Values {
        let repeated = scf::For(self.b.op(op));
        let ops = self.ops_of(repeated.body().id);
        let counter = repeated.induction_var();
        let arguments = Values::from_slice(repeated.iter_args());
        let yielded = Values::from_slice(repeated.yielded());
        for step in 0..count {
            let index =
                if step == 0 { first } else { self.b.binary_with(arith::AddI::DEF, first, step) };
            self.define_once(counter, index);
            self.unflatten(&arguments, tiled, &carried);
            self.run(&ops, false);
            carried = self.flatten(&yielded, tiled);
        }
        carried
    }

    fn unroll_factor(&self, repeated: scf::For, threads: i64) -> i64 {
        let Some(trips) = repeated.trip_count().filter(|&trips| self.optimize && trips > 0) else {
            return 1;
        };
        let Some((inner_trips, inner_ops)) = self.size_if_unrolled_whole(repeated.body().id) else {
            return 1;
        };
        let fits = |factor: u64| inner_ops * factor <= MOST_UNROLLED_OPS;
        let unroll = self.schedule.unroll;
        if threads > 1 {
            // No iteration may be left over, since every thread would run it.
            return if trips % unroll as u64 == 0 && inner_trips == 1 { unroll } else { 1 };
        }
        if trips * inner_trips <= MOST_UNROLLED_WHOLE && fits(trips) {
            trips as i64
        } else if inner_trips == 1 && trips >= unroll as u64 && fits(unroll as u64) {
            unroll
        } else {
            1
        }
    }

    /// The iterations and the ops of a block, if all loops in it vanish.
    fn size_if_unrolled_whole(&self, block: Block) -> Option<(u64, u64)> {
        let mut trips = 1;
        let mut ops = 0;
        let tile = self.points(0b11).count() as u64;
        for op in self.b.block(block).ops() {
            let Some(inner) = op.cast::<scf::For>() else {
                // Index arithmetic folds away, and most loads are shared.
                let is_counted = op.result_types().any(|ty| ty != Type::INDEX)
                    && op.kind() != memref::Load::KIND;
                ops += if is_counted { tile } else { 0 };
                continue;
            };
            let count = inner.trip_count().filter(|_| self.shared_loop != Some(inner.id))?;
            let (inner_trips, inner_ops) = self.size_if_unrolled_whole(inner.body().id)?;
            (self.unroll_factor(inner, 1) as u64 == count).then_some(())?;
            trips = trips.max(count * inner_trips);
            ops += count * inner_ops;
        }
        Some((trips, ops))
    }

    /// Along which tiles each value that a loop carries differs. In attention, all sums of a row
    /// have one maximum.
    fn carried_by(&self, repeated: scf::For) -> Carried {
        let mut inside = FxHashMap::<Value, Tiled>::default();
        let tiled = |inside: &FxHashMap<Value, Tiled>, value: &Value| {
            let outside = self.replicas.get(value).map_or(0, |replicas| replicas.tiled);
            inside.get(value).copied().unwrap_or(outside)
        };
        let inits = repeated.entry_operands().expect("it is a loop");
        let mut carried: Carried = inits.iter().map(|init| tiled(&inside, init)).collect();
        loop {
            inside.extend(repeated.iter_args().iter().copied().zip(carried.iter().copied()));
            for op in repeated.body().ops() {
                let mut of_op = 0;
                op.walk_deep(&mut |op| {
                    of_op |= op.operands().iter().fold(0, |all, it| all | tiled(&inside, it));
                });
                inside.extend(op.results().map(|result| (result, of_op)));
            }
            let yielded = repeated.yielded().iter().map(|value| tiled(&inside, value));
            let grown: Carried = yielded.zip(&carried).map(|(new, old)| new | old).collect();
            if grown == carried {
                return carried;
            }
            carried = grown;
        }
    }

    /// The replicas of each of `originals` in turn.
    pub fn flatten(&self, originals: &[Value], tiled: &[Tiled]) -> Values {
        let replicas = |(&value, &tiled)| self.points(tiled).map(move |it| self.at(value, it));
        originals.iter().zip(tiled).flat_map(replicas).collect()
    }

    pub fn unflatten(&mut self, originals: &[Value], tiled: &[Tiled], values: &[Value]) {
        let mut values = values.iter().copied();
        for (&original, &tiled) in originals.iter().zip(tiled) {
            let values = values.by_ref().take(self.points(tiled).count()).collect();
            self.replicas.insert(original, Replicas { tiled, values });
        }
    }
}

/// Whether `op` adds to a value that an unordered loop carries, or is a product that only such an op
/// uses. The two may then be fused.
fn is_part_of_sum(op: OpRef) -> bool {
    let accumulates = |op: OpRef| {
        let repeated = op.parent().filter(|it| it.attr(marks::UNORDERED).is_some());
        op.kind() == arith::AddF::KIND
            && repeated.is_some_and(|it| {
                op.operands().iter().any(|operand| scf::For(it).iter_args().contains(operand))
            })
    };
    accumulates(op)
        || op.kind() == arith::MulF::KIND && op.body.users(op.result(0)).all(accumulates)
}
