//! Variables become values, across blocks and through the regions of loops and branches.
//!
//! [`Graph`] finds what each load reads, with no edit. This file then adds the block arguments and
//! results that stand where several definitions meet.

mod graph;

use rustc_hash::FxHashMap;
use spirel_ir::interfaces::VariableAccess;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{Block, Body, Builder, Context, Op, OpRef, Trait, Type, Value};

use self::graph::{Definition, Graph, Place};

pub static MEM2REG: Pass = Pass {
    options: &[PassOption::new(
        "region-simplify",
        OptionKind::Flag,
        "true",
        "Has no effect: blocks stay as they are.",
    )],
    ..Pass::new(
        "mem2reg",
        "Replaces each `memref.alloca` of one element, and each `spirv.Variable`, that is only loaded and stored by values. Loops and branches carry them.",
        |run| {
            run.body().for_each_body(&|cx, body| {
                // A variable may have held the address of another.
                while promote(cx, body) {}
                Ok(())
            })
        },
    )
};

/// One that can be promoted.
struct Variable {
    op: Op,
    ty: Type,
    accesses: Vec<(Op, VariableAccess)>,
}

impl Variable {
    fn of(op: OpRef) -> Option<Self> {
        let interface = op.def().local_variable?;
        let ty = (interface.value_type)(op)?;
        let pointer = op.result(0);
        let access = |user: OpRef| {
            let access = (interface.access)(user, pointer)?;
            // A value can be seen inside any region, but only a region branch can hand one out.
            let lets_through = |outer: OpRef| {
                outer.def().region_branch.is_some()
                    || access == VariableAccess::Load && outer.has(Trait::RecursiveEffects)
            };
            ops_between(user, op).all(lets_through).then_some((user.id, access))
        };
        let accesses = op.body.users(pointer).map(access).collect::<Option<_>>()?;
        Some(Self { op: op.id, ty, accesses })
    }
}

/// The ops that are around `user` but not around `variable`, from the inside out.
fn ops_between<'a>(user: OpRef<'a>, variable: OpRef) -> impl Iterator<Item = OpRef<'a>> + use<'a> {
    let owner = variable.parent().map(|owner| owner.id);
    user.ancestors().take_while(move |outer| Some(outer.id) != owner)
}

/// Says whether there was any variable to promote.
fn promote(cx: &Context, body: &mut Body) -> bool {
    let mut variables = Vec::new();
    let mut has_opaque_branch = false;
    body.walk(&mut |op| {
        variables.extend(Variable::of(op));
        has_opaque_branch |= !op.successors().is_empty() && op.def().successor_operands.is_none();
    });
    if variables.is_empty() || has_opaque_branch {
        return false;
    }
    let graph = Graph::of(body, &variables);

    let mut initial_values = Vec::new();
    for variable in &variables {
        let interface = body.op(variable.op).def().local_variable.expect("it is a variable");
        let b = &mut Builder::before(cx, body, variable.op);
        initial_values.push((interface.initial_value)(b, variable.op));
    }
    let mut rewriter = Rewriter {
        body,
        graph: &graph,
        variables: &variables,
        initial_values,
        merged: FxHashMap::default(),
    };
    rewriter.connect_merges();
    rewriter.remove_variables();
    true
}

struct Rewriter<'a> {
    body: &'a mut Body,
    graph: &'a Graph,
    variables: &'a [Variable],
    initial_values: Vec<Value>,
    /// The new argument or result at each place where definitions of a variable meet.
    merged: FxHashMap<(Place, usize), Value>,
}

impl Rewriter<'_> {
    fn value(&self, definition: Definition, variable: usize) -> Value {
        match self.graph.resolve(definition, variable) {
            Definition::Initial => self.initial_values[variable],
            // Read only now, as the operand may have been a load that is replaced by now.
            Definition::Stored(store, operand) => self.body.op(store).operand(operand),
            Definition::Merged(place) => self.merged[&(place, variable)],
        }
    }

    fn values_at_end(&self, block: Block, variables: &[usize]) -> Vec<Value> {
        let value = |&variable: &usize| self.value(self.graph.at_end(block, variable), variable);
        variables.iter().map(value).collect()
    }

    fn connect_merges(&mut self) {
        let merges = self.graph.merges();
        // All new values must exist before any is handed on.
        let mut extended = FxHashMap::default();
        for (&place, variables) in &merges {
            match place {
                Place::Start(block) => self.add_arguments(block, variables),
                Place::After(op) => _ = extended.insert(op, self.add_results(op, variables)),
            }
        }
        for (&place, variables) in &merges {
            if let Place::After(op) = place {
                self.pass_through_regions(op, extended[&op], variables);
            }
        }
        for op in self.body.all_ops() {
            let branch = self.body.op(op);
            let mut passed = FxHashMap::default();
            for &target in branch.successors() {
                let Some(variables) = merges.get(&Place::Start(target)) else { continue };
                let block = branch.block().expect("the op is in a block").id;
                passed.insert(target, self.values_at_end(block, variables));
            }
            if !passed.is_empty() {
                let extra = |target| passed.get(&target).map_or(&[][..], Vec::as_slice);
                self.body.append_successor_operands(op, extra);
            }
        }
    }

    fn add_arguments(&mut self, block: Block, variables: &[usize]) {
        for &variable in variables {
            let Variable { op, ty, .. } = self.variables[variable];
            let loc = self.body.op(op).loc();
            let argument = self.body.add_argument(block, ty, loc);
            self.merged.insert((Place::Start(block), variable), argument);
        }
    }

    /// Returns the op that replaces `op`.
    fn add_results(&mut self, op: Op, variables: &[usize]) -> Op {
        let types: Vec<_> = variables.iter().map(|&variable| self.variables[variable].ty).collect();
        let old_count = self.body.op(op).results().len();
        let new = self.body.append_results(op, &types);
        for (&variable, result) in variables.iter().zip(self.body.op(new).results().skip(old_count))
        {
            self.merged.insert((Place::After(op), variable), result);
        }
        new
    }

    /// Hands `variables` into and out of the regions of `new`, which has replaced `old`.
    fn pass_through_regions(&mut self, old: Op, new: Op, variables: &[usize]) {
        let before = |&variable: &usize| self.value(self.graph.before(old, variable), variable);
        let incoming: Vec<_> = variables.iter().map(before).collect();
        if self.body.op(new).carries_values() {
            self.body.append_operands(new, &incoming);
        }
        let exits: Vec<_> = graph::exits(self.body.op(new)).collect();
        for (block, terminator) in exits {
            let values = if self.graph.has_seen(block) {
                &self.values_at_end(block, variables)
            } else {
                // It is a new `else`, which changes nothing.
                &incoming
            };
            self.body.append_operands(terminator, values);
        }
    }

    fn remove_variables(&mut self) {
        for &(load, variable, definition) in self.graph.loads() {
            let value = self.value(definition, variable);
            let result = self.body.op(load).result(0);
            self.body.replace_uses(result, value);
        }
        for (variable, &initial) in self.variables.iter().zip(&self.initial_values) {
            variable.accesses.iter().for_each(|&(access, _)| self.body.erase(access));
            self.body.erase(variable.op);
            let unused =
                self.body.defining_op(initial).filter(|op| op.is_attached() && op.is_dead());
            if let Some(unused) = unused.map(|op| op.id) {
                self.body.erase(unused);
            }
        }
    }
}
