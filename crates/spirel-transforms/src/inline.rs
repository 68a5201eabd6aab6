//! Replacing calls by copies of what they call.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirel_dialects::{cf, func, scf};
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{
    Block, Body, Builder, Context, MAX_NESTING, Mapping, Op, OpRef, Position, RegionRef, Result,
    SymbolTable, Trait, Value, ensure,
};
use spirel_spirv as spirv;

use crate::canonicalize::canonicalize;
use crate::symbol_dce::remove_unused_symbols;

/// The most ops that inlining may add to one module.
const MAX_COPIED_OPS: usize = 2_000_000;

pub static INLINE: Pass = Pass {
    options: &[
        PassOption::new(
            "default-pipeline",
            OptionKind::Choice(&["canonicalize", ""]),
            "canonicalize",
            "What to run on each function afterwards.",
        ),
        PassOption::new(
            "max-iterations",
            OptionKind::Number,
            "4",
            "Has no effect: callees are finished before their callers.",
        ),
    ],
    ..Pass::new(
        "inline",
        "Inlines all calls but recursive ones, and those of SPIR-V functions that return from within a selection or loop. Private functions that are then unused go.",
        |run| {
            let simplifies = !run.options.text("default-pipeline").is_empty();
            run.body().for_each_body(&|cx, body| {
                let ops = body.entry().into_iter().flat_map(|block| block.ops());
                let functions: Vec<_> =
                    ops.filter(|op| op.has(Trait::FunctionLike)).map(|op| op.id).collect();
                inline_calls(cx, body, &functions, false)?;
                functions
                    .iter()
                    .filter(|_| simplifies)
                    .for_each(|&op| canonicalize(cx, body.nested_mut(op), true));
                Ok(())
            })?;
            remove_unused_symbols(
                run.body(),
                &|op| op.has(Trait::FunctionLike),
                &FxHashSet::default(),
            );
            Ok(())
        },
    )
};

/// Inlines the calls in the `roots` of `module`, and in all that those call.
/// With `must`, a call that cannot be inlined is an error; without, it stays.
pub fn inline_calls(cx: &Context, module: &mut Body, roots: &[Op], must: bool) -> Result {
    let table = SymbolTable::of(module);
    let mut inliner = Inliner { cx, must, finished: FxHashMap::default(), budget: MAX_COPIED_OPS };
    let mut entered = FxHashSet::default();
    let mut stack = roots.iter().rev().map(|&op| (op, None)).collect::<Vec<_>>();
    while let Some((function, calls)) = stack.pop() {
        match calls {
            Some(calls) => inliner.finish(module, function, calls)?,
            None if entered.insert(function) => {
                let calls = calls_in(module.op(function), &table);
                let callees: Vec<_> = calls.iter().map(|&(_, callee)| (callee, None)).collect();
                stack.push((function, Some(calls)));
                stack.extend(callees);
            }
            None => {}
        }
    }
    Ok(())
}

/// Each call in `function`, with the op of the module that it calls.
fn calls_in(function: OpRef, table: &SymbolTable) -> Vec<(Op, Op)> {
    let mut calls = Vec::new();
    function.region(0).walk(&mut |op| {
        let name = match op.kind() {
            func::Call::KIND => func::Call(op).callee(),
            spirv::FunctionCall::KIND => spirv::FunctionCall(op).callee(),
            _ => return,
        };
        calls.extend(table.get(name).map(|callee| (op.id, callee)));
    });
    calls
}

/// What decides whether a function, whose own calls are done, can be inlined.
#[derive(Clone, Copy, Default)]
struct Summary {
    ops: usize,
    depth: usize,
    is_recursive: bool,
    /// It leaves in a way that would leave its caller too.
    escapes: bool,
}

struct Inliner<'a> {
    cx: &'a Context,
    must: bool,
    finished: FxHashMap<Op, Summary>,
    budget: usize,
}

impl Inliner<'_> {
    fn finish(&mut self, module: &mut Body, function: Op, calls: Vec<(Op, Op)>) -> Result {
        let Some(mut body) = module.replace_nested(function, None) else { return Ok(()) };
        let mut summary = Summary::default();
        // From the last call to the first, so that splitting a block moves few ops.
        let outcome = calls.into_iter().rev().try_for_each(|(call, callee)| {
            summary.is_recursive |= !self.finished.contains_key(&callee);
            let callee = module.op(callee);
            match (self.obstacle(body.op(call), callee), callee.nested()) {
                (None, Some(source)) => {
                    inline(&mut Builder::before(self.cx, &mut body, call), call, source)
                }
                (why, _) => ensure!(
                    !self.must,
                    body.op(call),
                    "cannot be inlined: {}",
                    why.unwrap_or_default()
                ),
            }
            Ok(())
        });
        summary.add(body.region(body.roots()[0]), 0);
        self.finished.insert(function, summary);
        module.replace_nested(function, Some(body));
        outcome
    }

    fn obstacle(&mut self, call: OpRef, callee: OpRef) -> Option<String> {
        let Some(summary) = self.finished.get(&callee.id).filter(|summary| !summary.is_recursive)
        else {
            return Some("it is recursive, and a GPU has no call stack".to_owned());
        };
        let takes_blocks =
            call.parent().is_none_or(|parent| parent.kind() == scf::ExecuteRegion::KIND);
        let is_declined = [call, callee].iter().any(|op| op.attr("no_inline").is_some());
        if callee.region(0).is_empty() {
            Some("the function has no body".to_owned())
        } else if summary.escapes
            || !takes_blocks && !is_straight(callee.region(0))
            || is_declined && !self.must
        {
            Some("its control flow does not fit here".to_owned())
        } else if summary.depth + call.ancestors().count() > MAX_NESTING {
            Some(format!("regions would nest more than {MAX_NESTING} deep"))
        } else if summary.ops > self.budget {
            Some(format!("inlining would add more than {MAX_COPIED_OPS} ops"))
        } else {
            self.budget -= summary.ops;
            None
        }
    }
}

impl Summary {
    fn add(&mut self, region: RegionRef, depth: usize) {
        self.depth = self.depth.max(depth);
        for op in region.blocks().flat_map(|block| block.ops()) {
            self.ops += 1;
            self.escapes |= op.kind() == spirv::Kill::KIND || depth > 0 && is_return(op);
            op.regions().for_each(|inner| self.add(inner, depth + 1));
        }
    }
}

fn is_return(op: OpRef) -> bool {
    matches!(op.def().name, "func.return" | "gpu.return" | "spirv.Return" | "spirv.ReturnValue")
}

/// Whether it is one block that ends in a return.
fn is_straight(region: RegionRef) -> bool {
    region.has_one_block() && region.block().last().is_some_and(is_return)
}

fn inline(b: &mut Builder, call: Op, callee: &Body) {
    let source = callee.region(callee.roots()[0]);
    let mut map = Mapping::default();
    let copy = b.new_region();
    map.values
        .extend(source.arguments().iter().copied().zip(b.op(call).operands().iter().copied()));
    b.copy_region(Some(callee), source.id, copy, &mut map);
    let entry = b.region(copy).block().id;
    let here = b.position;
    let returns: SmallVec<[Op; 2]> = b
        .region(copy)
        .blocks()
        .filter_map(|block| block.last())
        .filter(|&op| is_return(op))
        .map(|op| op.id)
        .collect();
    let results = if is_straight(source) {
        let results = SmallVec::from_slice(b.op(returns[0]).operands());
        b.erase(returns[0]);
        b.inline_block(entry, here, &[]);
        results
    } else {
        let rest = b.split_block(here);
        returns.into_iter().for_each(|op| return_to(b, op, rest));
        b.inline_block(entry, Position::end(here.block), &[]);
        let region = b.block(rest).region().expect("the call is in a region").id;
        b.move_blocks(copy, region, Some(rest));
        let types: SmallVec<[_; 4]> = b.op(call).result_types().collect();
        let loc = b.op(call).loc();
        types.into_iter().map(|ty| b.add_argument(rest, ty, loc)).collect::<SmallVec<[Value; 4]>>()
    };
    b.replace_op(call, &results);
}

fn return_to(b: &mut Builder, op: Op, target: Block) {
    let values = SmallVec::<[Value; 4]>::from_slice(b.op(op).operands());
    b.go_before(op);
    if b.op(op).def().dialect() == "spirv" {
        spirv::Branch::build(b, &values, target);
    } else {
        cf::Branch::build(b, &values, target);
    }
    b.erase(op);
}
