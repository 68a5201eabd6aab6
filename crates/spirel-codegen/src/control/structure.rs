//! Turns the branches of a region into `scf.if` and `scf.while`.
//!
//! A branch only records where control goes next, and with which arguments. Each block is placed
//! behind its dominator under `if next == block`, or under no test where nothing else can be next.
//! What is recorded lives in variables, which become the results of the ops that they are set in.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Values};
use spirel_dialects::{cf, scf, ub};
use spirel_ir::{
    Block, Builder, Cfg, MAX_NESTING, Op, OpRef, Position, Region, Result, Type, Use, Value, ensure,
};

use super::loops::Nesting;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    /// The number of the node that runs next.
    Next,
    /// An argument of a node; of the end of the region, for its results.
    Argument(u32, usize),
    /// A value of a loop that is used after it.
    Escaping(Value),
}

struct Structurer<'a, 'b> {
    b: &'a mut Builder<'b>,
    cfg: Cfg,
    nesting: Nesting,
    /// The node that stands for leaving the region.
    end: u32,
    /// For each node, the uses in it of values that have left a loop.
    late_uses: Vec<Vec<(Use, Value)>>,
    unplaced_uses: FxHashMap<Value, usize>,
    /// For each node, its values that are used after its loop.
    escaping: Vec<Vec<Value>>,
    values: FxHashMap<Variable, Value>,
    /// Each assignment, with the value that it hid.
    assignments: Vec<(Variable, Option<Value>)>,
    /// The nodes that may be next.
    pending: BTreeSet<u32>,
    depth: usize,
}

/// Builds what `region` does where `b` stands, empties the region, and returns its results.
/// The entry block's arguments must be replaced already.
pub(super) fn structure(b: &mut Builder, region: Region, results: &[Type]) -> Result<Values> {
    let cfg = Cfg::of(b.region(region));
    let nesting = Nesting::of(&cfg).map_err(|node| {
        let branch = b.block(cfg.blocks[node as usize]).last().expect("a block has a terminator");
        branch.error("closes a loop that has several entries, which a GPU cannot run")
    })?;
    let end = cfg.blocks.len() as u32;
    let count = cfg.blocks.len();
    let mut structurer = Structurer {
        b,
        cfg,
        nesting,
        end,
        unplaced_uses: FxHashMap::default(),
        late_uses: vec![Vec::new(); count],
        escaping: vec![Vec::new(); count],
        values: FxHashMap::default(),
        assignments: Vec::new(),
        pending: BTreeSet::from([0]),
        depth: 0,
    };
    structurer.find_escaping_values();
    structurer.place_all(vec![0])?;
    let results = results
        .iter()
        .enumerate()
        .map(|(at, &ty)| structurer.read(Variable::Argument(end, at), ty))
        .collect();
    b.clear_region(region);
    Ok(results)
}

impl Structurer<'_, '_> {
    fn find_escaping_values(&mut self) {
        let body = &*self.b.body;
        let cfg = &self.cfg;
        let node_of = |user: OpRef| {
            [user].into_iter().chain(user.ancestors()).find_map(|op| cfg.number(op.block()?.id))
        };
        for (node, &block) in (0..).zip(&cfg.blocks) {
            let block = body.block(block);
            for value in
                block.arguments().iter().copied().chain(block.ops().flat_map(OpRef::results))
            {
                let uses =
                    body.uses(value).filter_map(|used| Some((used, node_of(body.op(used.op))?)));
                let late: SmallVec<[_; 4]> =
                    uses.filter(|&(_, to)| self.nesting.leaves_loop(node, to)).collect();
                if !late.is_empty() {
                    self.escaping[node as usize].push(value);
                    self.unplaced_uses.insert(value, late.len());
                    late.iter()
                        .for_each(|&(used, to)| self.late_uses[to as usize].push((used, value)));
                }
            }
        }
    }

    fn write(&mut self, variable: Variable, value: Value) {
        self.assignments.push((variable, self.values.insert(variable, value)));
    }

    fn read(&mut self, variable: Variable, ty: Type) -> Value {
        self.values.get(&variable).copied().unwrap_or_else(|| ub::poison(self.b, ty))
    }

    fn number(&mut self, node: u32) -> Value {
        arith::int_constant(self.b, Type::I32, node.into())
    }

    fn is_next(&mut self, node: u32) -> Value {
        let next = self.read(Variable::Next, Type::I32);
        let number = self.number(node);
        arith::cmpi(self.b, CmpIPredicate::Eq, next, number)
    }

    /// Places nodes, from the last of `unplaced` to the first, each with all that follows it.
    fn place_all(&mut self, mut unplaced: Vec<u32>) -> Result {
        while let Some(node) = unplaced.pop() {
            if self.pending.len() > 1 {
                self.place_guarded(node)?;
            } else if self.nesting.is_header(node) {
                self.place_loop(node)?;
                unplaced.extend(self.nesting.exits[node as usize].iter().rev());
            } else {
                let arguments = self.arguments_of(node);
                self.place_block(node, &arguments);
                unplaced.extend(self.nesting.followers[node as usize].iter().rev());
            }
        }
        Ok(())
    }

    fn arguments_of(&mut self, node: u32) -> Values {
        let types: SmallVec<[Type; 4]> =
            self.b.block(self.cfg.blocks[node as usize]).argument_types().collect();
        let passed = types.into_iter().enumerate().filter(|_| node != 0);
        passed.map(|(at, ty)| self.read(Variable::Argument(node, at), ty)).collect()
    }

    /// Runs `place` at the end of `block`. Returns the variables that it set and that are still
    /// needed, with their values there; outside, they have their old values again.
    fn within(
        &mut self,
        block: Block,
        place: impl FnOnce(&mut Self) -> Result,
    ) -> Result<(Vec<Variable>, Values)> {
        ensure!(
            self.depth < MAX_NESTING,
            self.b.loc,
            "these branches nest more than {MAX_NESTING} deep"
        );
        let outside = std::mem::replace(&mut self.b.position, Position::end(block));
        let mark = self.assignments.len();
        self.depth += 1;
        place(self)?;
        self.depth -= 1;
        self.b.position = outside;

        let is_needed = |variable: &Variable| match *variable {
            Variable::Next => true,
            Variable::Argument(node, _) => self.pending.contains(&node),
            Variable::Escaping(value) => self.unplaced_uses[&value] > 0,
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let set = self.assignments[mark..].iter().map(|&(variable, _)| variable);
        let variables: Vec<_> =
            set.filter(|variable| seen.insert(*variable)).filter(is_needed).collect();
        let values = variables.iter().map(|variable| self.values[variable]).collect();
        for (variable, hidden) in self.assignments.drain(mark..).rev() {
            _ = match hidden {
                Some(value) => self.values.insert(variable, value),
                None => self.values.remove(&variable),
            };
        }
        Ok((variables, values))
    }

    fn place_guarded(&mut self, node: u32) -> Result {
        let condition = self.is_next(node);
        let taken = self.b.new_block();
        let mut others = std::mem::replace(&mut self.pending, BTreeSet::from([node]));
        others.remove(&node);
        let (variables, values) = self.within(taken, |s| {
            s.place_all(vec![node])?;
            others.extend(std::mem::take(&mut s.pending));
            s.pending = others;
            Ok(())
        })?;
        let types = self.b.types_of(&values);
        let skipped: Values =
            variables.iter().zip(&types).map(|(&variable, &ty)| self.read(variable, ty)).collect();
        let results = self.b.if_else(condition, &types, |b, is_taken| {
            if is_taken {
                b.body.inline_block(taken, b.position, &[]);
            }
            if is_taken { values.clone() } else { skipped.clone() }
        });
        variables
            .into_iter()
            .zip(results)
            .for_each(|(variable, result)| self.write(variable, result));
        Ok(())
    }

    fn place_loop(&mut self, header: u32) -> Result {
        let inits = self.arguments_of(header);
        let before = self.b.new_block();
        let loc = self.b.loc;
        let arguments: Values = self
            .b
            .types_of(&inits)
            .into_iter()
            .map(|ty| self.b.add_argument(before, ty, loc))
            .collect();
        let mut repeats = None;
        let mut carried = Values::new();
        let (variables, mut values) = self.within(before, |s| {
            s.place_block(header, &arguments);
            s.place_all(s.nesting.followers[header as usize].iter().rev().copied().collect())?;
            (repeats, carried) = (Some(s.is_next(header)), s.arguments_of(header));
            s.pending.remove(&header);
            Ok(())
        })?;
        values.extend(carried);
        let types = self.b.types_of(&values);
        let op = scf::While::build(self.b, &types, &inits);
        let region = self.b.op(op).region(0).id;
        self.b.place_block(before, region, None);
        self.b.at(Position::end(before), |b| {
            repeats.map(|repeats| scf::Condition::build(b, repeats, &values))
        });
        self.b.fill_region(op, 1, &types, |b, all| scf::Yield::build(b, &all[variables.len()..]));
        variables
            .into_iter()
            .zip(self.b.results_of(op))
            .for_each(|(variable, result)| self.write(variable, result));
        Ok(())
    }

    fn place_block(&mut self, node: u32, arguments: &[Value]) {
        let block = self.cfg.blocks[node as usize];
        let here = self.b.position;
        for (used, original) in std::mem::take(&mut self.late_uses[node as usize]) {
            let value = self.read(Variable::Escaping(original), self.b.ty(original));
            self.b.set_operand(used.op, used.index, value);
            self.unplaced_uses.entry(original).and_modify(|count| *count -= 1);
        }
        for value in std::mem::take(&mut self.escaping[node as usize]) {
            let is_argument = self.b.defining_op(value).is_none();
            self.write(
                Variable::Escaping(value),
                if is_argument { arguments[self.b.body.position(value)] } else { value },
            );
        }
        let terminator = self.b.block(block).last().expect("a block has a terminator").id;
        self.b.inline_block(block, here, arguments);
        self.b.loc = self.b.op(terminator).loc();
        self.pending.clear();
        self.record_branch(terminator);
        self.b.erase(terminator);
    }

    /// Sets the variables as the branch would: for its last successor, then for each earlier one
    /// where that one's condition holds.
    fn record_branch(&mut self, op: Op) {
        let successors = SmallVec::<[Block; 4]>::from_slice(self.b.op(op).successors());
        if successors.is_empty() {
            return self.record_edge(self.end, &Values::from_slice(self.b.op(op).operands()), None);
        }
        let edges: SmallVec<[(usize, Option<Value>); 4]> = match self.b.op(op).kind() {
            cf::CondBranch::KIND => {
                [(1, None), (0, Some(self.b.op(op).operand(0)))].into_iter().collect()
            }
            cf::Switch::KIND => {
                let flag = self.b.op(op).operand(0);
                let cases = cf::Switch(self.b.op(op)).cases().collect::<Vec<_>>();
                let tests = cases.into_iter().enumerate().rev().map(|(at, case)| {
                    let case = arith::constant(self.b, case);
                    (at + 1, Some(arith::cmpi(self.b, CmpIPredicate::Eq, flag, case)))
                });
                [(0, None)].into_iter().chain(tests).collect()
            }
            _ => [(0, None)].into_iter().collect(),
        };
        for (at, condition) in edges {
            let target = self.cfg.number(successors[at]).expect("a successor is reached");
            self.record_edge(
                target,
                &Values::from_slice(self.b.op(op).successor_operands(at)),
                condition,
            );
        }
    }

    fn record_edge(&mut self, target: u32, arguments: &[Value], condition: Option<Value>) {
        let is_first_edge = self.pending.insert(target);
        let number = self.number(target);
        let passed = arguments
            .iter()
            .enumerate()
            .map(|(at, &value)| (Variable::Argument(target, at), value));
        for (variable, mut value) in passed.chain([(Variable::Next, number)]) {
            if let Some(condition) =
                condition.filter(|_| variable == Variable::Next || !is_first_edge)
            {
                value = arith::select(self.b, condition, value, self.values[&variable]);
            }
            self.write(variable, value);
        }
    }
}
