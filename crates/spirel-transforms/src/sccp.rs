//! Sparse conditional constant propagation (Wegman and Zadeck, 1991), within each function.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_ir::def::ConstantFn;
use spirel_ir::interfaces::RegionPoint;
use spirel_ir::pass::Pass;
use spirel_ir::{
    Attr, Block, BlockRef, Body, Builder, Context, Folded, Mapping, Op, OpRef, Position, Trait,
    Type, Value,
};

pub static SCCP: Pass = Pass::new(
    "sccp",
    "Replaces each value that is one constant on all paths that can run, through branches and loops but not calls.",
    |run| {
        run.body().for_each_body(&|cx, body| {
            propagate(cx, body);
            Ok(())
        })
    },
);

type Values = SmallVec<[Value; 4]>;

/// What is known of a value. It only ever moves down this list.
#[derive(Clone, Copy, PartialEq)]
enum Fact {
    /// Nothing that defines it has been found to run.
    Unreached,
    /// It equals this result of a constant op, which is the same for all that are equal.
    Constant(Value),
    Varying,
}

struct Solver<'a> {
    /// It stands in a block of no region, which holds the constants of the facts.
    b: Builder<'a>,
    constants: FxHashMap<(Attr, Type), Value>,
    facts: Vec<Fact>,
    is_live: Vec<bool>,
    worklist: Vec<Op>,
}

fn propagate(cx: &Context, body: &mut Body) {
    let entries = body.roots().iter().filter_map(|&root| body.region(root).entry());
    let entries: Vec<Block> = entries.map(|entry| entry.id).collect();
    let scratch = body.new_block();
    let mut solver = Solver {
        constants: FxHashMap::default(),
        facts: vec![Fact::Unreached; body.value_bound()],
        is_live: vec![false; body.block_bound()],
        worklist: Vec::new(),
        b: Builder::at_end(cx, body, scratch),
    };
    for entry in entries {
        solver.enter(entry, &[]);
    }
    while let Some(op) = solver.worklist.pop() {
        solver.visit(op);
    }
    let facts = solver.facts;
    replace_constants(body, &facts);
    body.erase_block(scratch);
}

impl Solver<'_> {
    fn fact(&self, value: Value) -> Fact {
        self.facts[value.index()]
    }

    /// Notes that `value` may also be as `fact` says.
    fn meet(&mut self, value: Value, fact: Fact) {
        let old = self.fact(value);
        let new = match (old, fact) {
            (Fact::Unreached, other) | (other, Fact::Unreached) => other,
            _ if old == fact => old,
            _ => Fact::Varying,
        };
        if new != old {
            self.facts[value.index()] = new;
            let runs =
                |user: &OpRef| user.block().is_some_and(|block| self.is_live[block.id.index()]);
            self.worklist.extend(self.b.users(value).filter(runs).map(|user| user.id));
        }
    }

    /// The last of `targets` get `values`. Any before those, such as a counter, vary.
    fn hand_over(&mut self, values: &[Value], targets: &[Value]) {
        let (own, passed) = targets.split_at(targets.len().saturating_sub(values.len()));
        own.iter().for_each(|&target| self.meet(target, Fact::Varying));
        for (&value, &target) in values.iter().zip(passed) {
            self.meet(target, self.fact(value));
        }
    }

    fn enter(&mut self, block: Block, values: &[Value]) {
        self.hand_over(values, &Values::from_slice(self.b.block(block).arguments()));
        if !std::mem::replace(&mut self.is_live[block.index()], true) {
            let last_to_first = std::iter::successors(self.b.block(block).last(), |op| op.prev());
            self.worklist.extend(last_to_first.map(|op| op.id));
        }
    }

    fn visit(&mut self, id: Op) {
        let op = self.b.op(id);
        if op.branches_between_regions() {
            return self.branch_between_regions(id);
        }
        for index in self.ways_on(op, op.successors().len()) {
            let op = self.b.op(id);
            self.enter(op.successors()[index], &Values::from_slice(op.successor_operands(index)));
        }
        let op = self.b.op(id);
        if op.nested().is_none() && !op.has(Trait::Sealed) {
            let entries = op.regions().filter_map(|region| Some(region.entry()?.id));
            for entry in entries.collect::<SmallVec<[Block; 2]>>() {
                self.enter(entry, &[]);
            }
        }
        let fact = self.evaluate(id);
        for result in self.b.op(id).results() {
            self.meet(result, fact);
        }
    }

    /// Which of the `count` ways that `op` has it may take, as far as is known.
    fn ways_on(&self, op: OpRef, count: usize) -> std::ops::Range<usize> {
        let Some(chooses) = op.def().chooses else { return 0..count };
        match self.fact(op.operand(0)) {
            Fact::Unreached => 0..0,
            Fact::Constant(constant) => {
                let way = self.b.constant(constant).and_then(|constant| chooses(op, constant));
                way.map_or(0..count, |way| way..way + 1)
            }
            Fact::Varying => 0..count,
        }
    }

    fn branch_between_regions(&mut self, id: Op) {
        let op = self.b.op(id);
        let (owner, from, values) = op.flow_source().expect("the op hands values on");
        let interface = owner.def().region_branch.expect("values flow through a region branch");
        let points = (interface.successors)(owner, from);
        let values = Values::from_slice(values);
        let owner = owner.id;
        for way in self.ways_on(op, points.len()) {
            let owner = self.b.op(owner);
            match points[way] {
                RegionPoint::Outside => {
                    self.hand_over(&values, &owner.results().collect::<Values>())
                }
                RegionPoint::Region(index) => self.enter(owner.region(index).block().id, &values),
            }
        }
    }

    /// What is known of the results of an op that is no branch.
    fn evaluate(&mut self, id: Op) -> Fact {
        let op = self.b.op(id);
        if op.has(Trait::ConstantLike) {
            return self.constant_fact(op.result(0));
        }
        let Some(fold) = op.def().fold.filter(|_| op.results().len() == 1) else {
            return Fact::Varying;
        };
        let operands = Values::from_slice(op.operands());
        if operands.iter().any(|&operand| self.fact(operand) == Fact::Unreached) {
            return Fact::Unreached;
        }

        // A fold looks at the ops that define its operands, so it gets the constants for a moment.
        for (index, &operand) in operands.iter().enumerate() {
            if let Fact::Constant(constant) = self.fact(operand) {
                self.b.set_operand(id, index, constant);
            }
        }
        let folded = fold(self.b.op(id));
        for (index, &operand) in operands.iter().enumerate() {
            self.b.set_operand(id, index, operand);
        }
        match folded {
            Some(Folded::Value(value)) => self.constant_fact(value),
            Some(Folded::Constant(attr)) => {
                self.build_constant(id, attr).map_or(Fact::Varying, Fact::Constant)
            }
            None => Fact::Varying,
        }
    }

    /// The fact of `value` if a constant op defines it, and else that it varies.
    fn constant_fact(&mut self, value: Value) -> Fact {
        let Some(attr) = self.b.constant(value) else { return Fact::Varying };
        let op = self.b.defining_op(value).expect("a constant is a result").id;
        let b = &mut self.b;
        Fact::Constant(*self.constants.entry((attr, b.ty(value))).or_insert_with(|| {
            let copy = b.body.copy_op(None, op, b.position, &mut Mapping::default());
            b.op(copy).result(0)
        }))
    }

    /// The constant `attr`, as the dialect of `op` has it for the result of that.
    fn build_constant(&mut self, op: Op, attr: Attr) -> Option<Value> {
        let op = self.b.op(op);
        let key = (attr, op.result_type());
        if let Some(&known) = self.constants.get(&key) {
            return Some(known);
        }
        let build: ConstantFn = self.b.cx.registry().dialect(op.def().dialect())?.constant?;
        self.b.loc = op.loc();
        let constant = build(&mut self.b, attr, key.1)?;
        self.constants.insert(key, constant);
        Some(constant)
    }
}

fn replace_constants(body: &mut Body, facts: &[Fact]) {
    let mut placed = FxHashMap::default();
    let mut replaced_ops = Vec::new();
    for (value, &fact) in body.values().zip(facts) {
        let Fact::Constant(constant) = fact else { continue };
        if body.constant(value).is_some() {
            continue;
        }
        replaced_ops.extend(body.defining_op(value).map(|op| op.id));
        if body.is_used(value) {
            let home = home_of(body.defining_block(value).expect("the value is reached"));
            let copy = *placed.entry((home, constant)).or_insert_with(|| {
                let op = body.defining_op(constant).expect("a constant is a result").id;
                let copy =
                    body.copy_op(None, op, Position::start(body, home), &mut Mapping::default());
                body.op(copy).result(0)
            });
            body.replace_uses(value, copy);
        }
    }
    for op in replaced_ops {
        if body.op(op).is_attached() && body.op(op).is_dead() {
            body.erase(op);
        }
    }
}

/// The entry block that takes the constants for `block`: that of its function, or of its launch.
fn home_of(block: BlockRef) -> Block {
    let mut outward = std::iter::successors(Some(block), |block| block.parent()?.block());
    let top =
        outward.find(|block| block.parent().is_none_or(|owner| owner.has(Trait::KeepsConstants)));
    top.and_then(BlockRef::region).expect("the block is in a body").block().id
}
