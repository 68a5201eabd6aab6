//! What a shader's functions may do.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::grammar::{ExecutionModel, Scope};
use spirel_ir::{Attr, Block, BlockRef, OpRef, RegionRef, Result, ensure};
use spirel_spirv::{self as spirv, References};

use super::{Rules, variables};

pub(super) fn check(rules: &Rules, function: OpRef) -> Result {
    let Some(body) = function.nested() else { return Ok(()) };
    check_branches(function.region(0), None)?;
    for op in body.attached_ops() {
        check_scopes(op)?;
        match op.kind() {
            spirv::Variable::KIND => variables::check_own_memory(rules, op, op.result_type())?,
            spirv::Selection::KIND | spirv::Loop::KIND => check_branches(op.region(0), Some(op))?,
            spirv::Store::KIND => {
                let is_read_only =
                    variable_type(op).is_some_and(|ty| variables::is_read_only(op.cx(), ty));
                ensure!(!is_read_only, op, "writes to memory that a shader can only read");
            }
            spirv::BitCount::KIND
            | spirv::BitReverse::KIND
            | spirv::BitFieldInsert::KIND
            | spirv::BitFieldSExtract::KIND
            | spirv::BitFieldUExtract::KIND => {
                let width = op.operand_type(0).scalar(op.cx()).int_width(op.cx());
                ensure!(width == Some(32), op, "takes only 32-bit integers on Vulkan");
            }
            _ => {}
        }
    }
    Ok(())
}

/// The type of the global variable that `store` writes into, if that is plain to see.
fn variable_type(store: OpRef) -> Option<spirel_ir::Type> {
    let mut source = store.body.defining_op(store.operand(0))?;
    // In a block that never runs, a chain may be its own base.
    for _ in 0..spirel_ir::MAX_NESTING {
        if source.kind() != spirv::AccessChain::KIND {
            break;
        }
        source = store.body.defining_op(source.operand(0))?;
    }
    (source.kind() == spirv::AddressOf::KIND).then(|| source.result_type())
}

fn check_scopes(op: OpRef) -> Result {
    let scope = |name| op.attr(name).and_then(|scope| scope.as_enum::<Scope>(op.cx()));
    ensure!(
        scope("memory_scope") != Some(Scope::CrossDevice),
        op,
        "has the scope CrossDevice, which Vulkan lacks"
    );
    match scope("execution_scope") {
        None | Some(Scope::Subgroup) => Ok(()),
        Some(Scope::Workgroup) if !op.name().starts_with("spirv.GroupNonUniform") => Ok(()),
        Some(other) => {
            Err(op.error(format!("cannot have the execution scope {other:?} on Vulkan")))
        }
    }
}

/// A shader's control flow is structured. `construct` is the selection or loop that has `region`.
fn check_branches(region: RegionRef, construct: Option<OpRef>) -> Result {
    let blocks: Vec<BlockRef> = region.blocks().collect();
    let is_loop = construct.is_some_and(|op| op.kind() == spirv::Loop::KIND);
    let header = construct.and_then(|_| blocks.get(usize::from(is_loop))).map(|block| block.id);
    // A branch needs no merge of its own if all its ways but one lead to these.
    let exits = construct.map_or(0, |_| if is_loop { 2 } else { 1 });
    let is_exit = |block: Block| {
        is_loop && Some(block) == header || blocks.iter().rev().take(exits).any(|it| it.id == block)
    };
    let is_switch =
        blocks.first().and_then(|it| it.last()).is_some_and(|it| it.kind() == spirv::Switch::KIND);
    for block in blocks.iter().filter(|block| Some(block.id) != header) {
        let Some(branch) = block.last() else { continue };
        let mut ways = block.successors().iter().filter(|&&target| !is_exit(target));
        let first = ways.next();
        ensure!(
            ways.all(|other| Some(other) == first) || is_switch && construct.is_some(),
            branch,
            "must be the header of a `spirv.mlir.selection` in a shader"
        );
    }
    let successors: FxHashMap<Block, &[Block]> = (blocks.iter())
        .filter(|block| !is_loop || Some(block.id) != header)
        .map(|block| (block.id, block.successors()))
        .collect();
    let next = |block| successors.get(&block).map_or_else(Vec::new, |all| all.to_vec());
    let first = if is_loop { blocks.get(1).map_or(&[][..], |it| it.successors()) } else { &[] };
    let roots = blocks.first().map(|block| block.id).into_iter().chain(first.iter().copied());
    match on_cycle(roots.collect(), next)
        .and_then(|id| blocks.iter().find(|it| it.id == id)?.last())
    {
        Some(branch) => {
            Err(branch.error("is in a loop that is no `spirv.mlir.loop`, as a shader needs"))
        }
        None => Ok(()),
    }
}

/// A node that `roots` reach and that reaches itself, if there is one.
fn on_cycle<T: Copy + Eq + std::hash::Hash>(
    roots: Vec<T>,
    mut next: impl FnMut(T) -> Vec<T>,
) -> Option<T> {
    let mut is_open = FxHashMap::default();
    let mut path = vec![(None, roots)];
    while let Some((node, pending)) = path.last_mut() {
        let Some(child) = pending.pop() else {
            is_open.extend(node.map(|node| (node, false)));
            path.pop();
            continue;
        };
        match is_open.get(&child) {
            Some(true) => return Some(child),
            Some(false) => {}
            None => {
                is_open.insert(child, true);
                path.push((Some(child), next(child)));
            }
        }
    }
    None
}

fn ops_in(function: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    function.nested().into_iter().flat_map(|body| body.attached_ops())
}

/// Checks all the functions that `entry` reaches.
pub(super) fn check_calls(references: &References, entry: spirv::EntryPoint) -> Result {
    let mut kill = None;
    let callees = |name: Attr| {
        let ops = || references.symbol(name).into_iter().flat_map(ops_in);
        kill = kill.or_else(|| ops().find(|op| op.kind() == spirv::Kill::KIND));
        ops().filter_map(OpRef::cast).map(spirv::FunctionCall::callee).collect()
    };
    if let Some(function) =
        on_cycle(vec![entry.function()], callees).and_then(|it| references.symbol(it))
    {
        return Err(function.error("is recursive, which a shader cannot be"));
    }
    match kill.filter(|_| entry.execution_model() != ExecutionModel::Fragment) {
        Some(kill) => Err(kill.error("is only for a fragment shader")),
        None => Ok(()),
    }
}

pub(super) fn check_callees(module: spirv::Module) -> Result {
    let members = || module.contents().blocks().flat_map(|block| block.ops());
    let entry_points: FxHashSet<Attr> =
        members().filter_map(OpRef::cast).map(spirv::EntryPoint::function).collect();
    for call in members().flat_map(ops_in).filter_map(OpRef::cast::<spirv::FunctionCall>) {
        ensure!(!entry_points.contains(&call.callee()), call, "calls an entry point");
    }
    Ok(())
}
