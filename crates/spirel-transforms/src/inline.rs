//! Replacing calls by copies of what they call.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirel_ir::builtin::Unregistered;
use spirel_ir::interfaces::FunctionExit;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::types::TypeList;
use spirel_ir::{
    Attr, Block, Body, Builder, Context, MAX_NESTING, Mapping, Op, OpRef, Position, Region,
    RegionRef, Result, SymbolTable, Trait, Value, ensure, for_each_reference,
};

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
                if simplifies {
                    for function in functions {
                        canonicalize(cx, body.nested_mut(function), true);
                    }
                }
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

type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy)]
struct CallSite {
    /// In the body of the caller.
    call: Op,
    /// In the module.
    callee: Op,
}

/// A step of the walk over the call graph, which has a stack of its own as chains may be long.
enum Visit {
    Enter(Op),
    /// All that the function calls is finished, unless it is recursive.
    Finish(Op, Vec<CallSite>),
}

/// Inlines the calls in the `roots` of `module`, and in all that those call.
/// With `must`, a call that cannot be inlined is an error; without, it stays.
pub fn inline_calls(cx: &Context, module: &mut Body, roots: &[Op], must: bool) -> Result {
    let symbols = SymbolTable::of(module);
    let mut inliner = Inliner { cx, must, finished: FxHashMap::default(), budget: MAX_COPIED_OPS };
    let mut entered = FxHashSet::default();
    let mut stack: Vec<_> = roots.iter().rev().copied().map(Visit::Enter).collect();
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Enter(function) if entered.insert(function) => {
                let sites = call_sites(module.op(function), &symbols);
                let callees: Vec<_> = sites.iter().map(|site| Visit::Enter(site.callee)).collect();
                stack.push(Visit::Finish(function, sites));
                stack.extend(callees);
            }
            Visit::Enter(_) => {}
            Visit::Finish(function, sites) => inliner.finish(module, function, &sites)?,
        }
    }
    Ok(())
}

/// The direct calls in `function`.
fn call_sites(function: OpRef, symbols: &SymbolTable) -> Vec<CallSite> {
    let mut sites = Vec::new();
    let Some(region) = function.callable_region() else { return sites };
    region.walk(&mut |op| {
        let callee = op.called_symbol().and_then(|name| symbols.get(name));
        sites.extend(callee.map(|callee| CallSite { call: op.id, callee }));
    });
    sites
}

/// What decides whether a function, whose own calls are done, can be inlined.
#[derive(Clone, Copy, Default)]
struct Summary {
    op_count: usize,
    /// How deep its regions nest.
    depth: usize,
    is_recursive: bool,
    /// It aborts, or returns from inside a region, which no branch in its caller could stand for.
    has_irregular_exit: bool,
}

impl Summary {
    fn add(&mut self, region: RegionRef, depth: usize) {
        self.depth = self.depth.max(depth);
        for op in region.blocks().flat_map(|block| block.ops()) {
            self.op_count += 1;
            self.has_irregular_exit |= match op.def().function_exit {
                Some(FunctionExit::Abort) => true,
                Some(FunctionExit::Return { .. }) => depth > 0,
                None => false,
            };
            for inner in op.regions() {
                self.add(inner, depth + 1);
            }
        }
    }
}

struct Inliner<'a> {
    cx: &'a Context,
    must: bool,
    finished: FxHashMap<Op, Summary>,
    /// How many more ops may be copied.
    budget: usize,
}

impl Inliner<'_> {
    fn finish(&mut self, module: &mut Body, function: Op, sites: &[CallSite]) -> Result {
        // The body leaves the module for a while, so that callees can be read while it is edited.
        let Some(mut body) = module.replace_nested(function, None) else { return Ok(()) };
        let is_recursive = sites.iter().any(|site| !self.finished.contains_key(&site.callee));
        // From the last call to the first, so that splitting a block moves few ops.
        let outcome = sites
            .iter()
            .rev()
            .try_for_each(|site| self.try_inline(&mut body, site.call, module.op(site.callee)));
        let mut summary = Summary { is_recursive, ..Summary::default() };
        summary.add(body.region(body.roots()[0]), 0);
        self.finished.insert(function, summary);
        module.replace_nested(function, Some(body));
        outcome
    }

    fn try_inline(&mut self, body: &mut Body, call: Op, callee: OpRef) -> Result {
        match self.admit(body.op(call), callee) {
            Ok(region) => inline(&mut Builder::before(self.cx, body, call), call, region),
            Err(reason) => ensure!(!self.must, body.op(call), "cannot be inlined: {reason}"),
        }
        Ok(())
    }

    /// The region to copy in place of `call`, which is charged to the budget; or why there is none.
    fn admit<'a>(&mut self, call: OpRef, callee: OpRef<'a>) -> Result<RegionRef<'a>, String> {
        let Some(summary) = self.finished.get(&callee.id).filter(|summary| !summary.is_recursive)
        else {
            return Err("it is recursive, and a GPU has no call stack".to_owned());
        };
        let region = callee.callable_region().ok_or("the function has no body")?;
        // A call with no parent in its body stands directly in its function.
        let takes_blocks = call.parent().is_none_or(|parent| parent.has(Trait::FreeControlFlow));
        let fits = !summary.has_irregular_exit && (takes_blocks || is_straight(region));
        let is_declined = call.attr("no_inline").is_some() || callee.attr("no_inline").is_some();
        if !fits {
            Err("its control flow does not fit here".to_owned())
        } else if is_declined && !self.must {
            Err("it is marked `no_inline`".to_owned())
        } else if summary.depth + call.ancestors().count() > MAX_NESTING {
            Err(format!("regions would nest more than {MAX_NESTING} deep"))
        } else if summary.op_count > self.budget {
            Err(format!("inlining would add more than {MAX_COPIED_OPS} ops"))
        } else {
            self.budget -= summary.op_count;
            Ok(region)
        }
    }
}

/// Whether it is one block that ends in a return.
fn is_straight(region: RegionRef) -> bool {
    region.has_one_block() && region.block().last().is_some_and(OpRef::is_return)
}

/// Replaces `call`, which the builder stands before, by a copy of `callee`.
fn inline(b: &mut Builder, call: Op, callee: RegionRef) {
    let arguments = b.op(call).as_call().expect("the op is a call").arguments;
    let mut mapping = Mapping::default();
    mapping.values.extend(callee.arguments().iter().copied().zip(arguments.iter().copied()));
    let copy = b.new_region();
    b.copy_region(Some(callee.body), callee.id, copy, &mut mapping);
    let name = b.op(call).called_symbol().expect("the call is direct");
    remove_self_descriptions(b, copy, name);
    let results =
        if is_straight(callee) { splice_block(b, copy) } else { splice_blocks(b, call, copy) };
    b.replace_op(call, &results);
}

/// Removes from the copy of `function` what only says that it is that function, as the
/// `DebugFunctionDefinition` of a shader does: an op that names it, and gives and takes nothing.
fn remove_self_descriptions(body: &mut Body, copy: Region, function: Attr) {
    let mut descriptions = Vec::new();
    body.region(copy).walk(&mut |op| {
        if op.operands().is_empty() && op.results().len() == 0 && op.as_call().is_none() {
            let mut names_it = false;
            for &property in op.props().iter().flatten().filter(|_| op.kind() != Unregistered::KIND)
            {
                for_each_reference(op.cx(), property, &mut |path| names_it |= path == [function]);
            }
            descriptions.extend(names_it.then_some(op.id));
        }
    });
    descriptions.into_iter().for_each(|op| body.erase(op));
}

/// Moves the ops of the only block of `copy` to the builder, and gives what they return.
fn splice_block(b: &mut Builder, copy: Region) -> Values {
    let block = b.region(copy).block();
    let terminator = block.last().expect("a block has a terminator");
    let results = Values::from_slice(terminator.operands());
    let block = block.id;
    let terminator = terminator.id;
    b.erase(terminator);
    b.body.inline_block(block, b.position, &[]);
    results
}

/// Splits the block at `call`, and puts the blocks of `copy` between the halves. Each return
/// becomes a branch to the second half, whose new arguments are given as the results.
fn splice_blocks(b: &mut Builder, call: Op, copy: Region) -> Values {
    let call_position = b.position;
    let continuation = b.split_block(call_position);
    let terminators = b.region(copy).blocks().filter_map(|block| block.last());
    let terminators: SmallVec<[Op; 4]> = terminators.map(|op| op.id).collect();
    for terminator in terminators {
        branch_if_return(b, terminator, continuation);
    }
    let entry = b.region(copy).block().id;
    b.inline_block(entry, Position::end(call_position.block), &[]);
    let region = b.block(continuation).region().expect("the call is in a region").id;
    b.move_blocks(copy, region, Some(continuation));

    let loc = b.op(call).loc();
    let types: TypeList = b.op(call).result_types().collect();
    types.into_iter().map(|ty| b.add_argument(continuation, ty, loc)).collect()
}

fn branch_if_return(b: &mut Builder, terminator: Op, target: Block) {
    if let Some(FunctionExit::Return { branch }) = b.op(terminator).def().function_exit {
        let values = Values::from_slice(b.op(terminator).operands());
        b.go_before(terminator);
        branch(b, &values, target);
        b.erase(terminator);
    }
}
