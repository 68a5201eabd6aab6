//! Walks the op table: interfaces agree with each other, and an op that looks as if it should have
//! one does.

use spirel_compiler::REGISTRY;
use spirel_ir::def::Arity;
use spirel_ir::def::constraint::Constraint;
use spirel_ir::interfaces::EffectKind;
use spirel_ir::{Context, OpDef, Trait, Type};

fn all_ops() -> impl Iterator<Item = &'static OpDef> {
    REGISTRY.dialects().flat_map(|dialect| dialect.ops())
}

/// Asserts that `conclusion` holds of each op that `premise` holds of, but for `exceptions`.
#[track_caller]
fn implies(
    premise: impl Fn(&OpDef) -> bool,
    conclusion: impl Fn(&OpDef) -> bool,
    exceptions: &[&str],
) {
    assert!(all_ops().any(&premise), "the rule is about no op");
    let failing = all_ops().filter(|def| premise(def) && !conclusion(def));
    let mut failing: Vec<_> = failing.map(|def| def.name).collect();
    failing.sort_unstable();
    assert_eq!(failing, exceptions);
}

fn declares(def: &OpDef, kind: EffectKind) -> bool {
    def.groups_with(kind).next().is_some()
}

#[test]
fn an_effect_says_which_buffer_it_is_on() {
    implies(
        |def| def.has(Trait::Reads),
        |def| declares(def, EffectKind::Read) || def.structured.is_some(),
        &[],
    );
    implies(
        |def| def.has(Trait::Writes) && def.structured.is_none(),
        |def| declares(def, EffectKind::Write) || declares(def, EffectKind::Free),
        &[],
    );
    implies(|def| def.has(Trait::Allocates), |def| declares(def, EffectKind::Allocate), &[]);
}

#[test]
fn only_results_are_allocated_and_only_operands_are_touched() {
    let fits = |def: &OpDef, kind| {
        let is_result = |group| group >= def.operands.len();
        def.groups_with(kind).all(|group| is_result(group) == (kind == EffectKind::Allocate))
    };
    implies(OpDef::touches_memory, |def| EffectKind::ALL.iter().all(|&kind| fits(def, kind)), &[]);
}

#[test]
fn an_op_without_effects_declares_none() {
    implies(
        |def| def.has(Trait::NoEffect),
        |def| !def.touches_memory() && !def.has(Trait::SideEffects),
        &[],
    );
}

#[test]
fn a_source_op_says_what_it_does_to_memory() {
    let is_source_op = |def: &OpDef| def.dialect() != "spirv" && !def.has(Trait::DefinesSymbol);
    let says = |def: &OpDef| {
        def.has_known_effects()
            || def.has(Trait::SideEffects)
            || def.has(Trait::Convergent)
            || def.call.is_some()
    };
    // Passes assume that these may do anything.
    let silent = [
        "gpu.host_register",
        "gpu.host_unregister",
        "gpu.launch_func",
        "tensor.parallel_insert_slice",
        "ub.unreachable",
        "vector.extractelement",
        "vector.insertelement",
    ];
    implies(is_source_op, says, &silent);
}

#[test]
fn an_access_is_one_memref_with_a_list_of_indices_and_an_effect() {
    let is_well_formed = |def: &OpDef| {
        def.accesses.iter().flatten().all(|access| {
            let mut touched =
                def.groups_with(EffectKind::Read).chain(def.groups_with(EffectKind::Write));
            def.operands[access.memref_group].arity == Arity::One
                && def.operands[access.indices_group()].arity == Arity::Variadic
                && touched.any(|group| group == access.memref_group)
        })
    };
    implies(|def| def.accesses[0].is_some(), is_well_formed, &[]);
    implies(|def| def.access_map.is_some(), |def| def.accesses[0].is_some(), &[]);
}

#[test]
fn an_op_that_touches_memory_at_indices_is_an_access() {
    let has_indices = |def: &OpDef| def.operands.iter().any(|slot| slot.name.ends_with("indices"));
    implies(|def| def.touches_memory() && has_indices(def), |def| def.accesses[0].is_some(), &[]);
}

#[test]
fn an_op_that_makes_a_memref_of_a_memref_is_a_view_or_an_allocation() {
    let cx = Context::new(&REGISTRY);
    let memrefs = [&[][..], &[4]].map(|shape| cx.memref_type(shape, Type::I8, None, None));
    let wants_memref = |constraint: &Constraint| {
        let accepts = |ty| (constraint.accepts)(&cx, ty);
        memrefs.into_iter().any(accepts) && !accepts(Type::I8) && !accepts(Type::INDEX)
    };
    implies(
        |def| {
            def.operands.iter().any(|slot| wants_memref(slot.constraint))
                && def.results.iter().any(|slot| wants_memref(slot.constraint))
        },
        |def| def.view_like.is_some() || def.has(Trait::Allocates),
        &[],
    );
}

#[test]
fn a_view_changes_no_memory() {
    implies(
        |def| def.view_like.is_some(),
        |def| def.has_known_effects() && !def.has(Trait::Writes) && !def.has(Trait::Allocates),
        &[],
    );
}

#[test]
fn an_op_that_runs_its_regions_says_how() {
    let says_how = |def: &OpDef| {
        def.region_branch.is_some() || def.loop_like.is_some() || def.structured.is_some()
    };
    implies(says_how, |def| !def.regions.is_empty() && !def.has(Trait::Isolated), &[]);
    // These change the values on their way, or run their regions on other threads.
    let others = [
        "gpu.launch",
        "gpu.warp_execute_on_lane_0",
        "scf.reduce",
        "tensor.generate",
        "tensor.pad",
        "tm_tensor.scan",
        "tm_tensor.scatter",
        "tm_tensor.sort",
        "tm_tensor.topk",
        "vector.mask",
    ];
    implies(|def| def.has(Trait::RecursiveEffects), says_how, &others);
}

#[test]
fn only_terminators_hand_values_on_or_leave_a_function() {
    implies(
        |def| def.has(Trait::ReturnLike) || def.forwards.is_some() || def.function_exit.is_some(),
        |def| def.has(Trait::Terminator),
        &[],
    );
    let ends_function = |def: &OpDef| {
        let is_function = |name: &&str| REGISTRY.op(name).unwrap().has(Trait::FunctionLike);
        def.has(Trait::ReturnLike) && def.parents.iter().any(is_function)
    };
    implies(ends_function, |def| def.function_exit.is_some(), &[]);
}

#[test]
fn an_op_with_a_callee_is_a_call_and_may_do_anything() {
    let has_callee = |def: &OpDef| {
        def.prop_index("callee").is_some() || def.operands.iter().any(|slot| slot.name == "callee")
    };
    implies(has_callee, |def| def.call.is_some(), &[]);
    implies(|def| def.call.is_some(), |def| !def.has_known_effects(), &[]);
}

#[test]
fn each_linalg_op_with_a_region_is_structured() {
    implies(
        |def| def.dialect() == "linalg" && !def.regions.is_empty(),
        |def| def.structured.is_some(),
        &[],
    );
}

#[test]
fn an_op_across_a_group_of_threads_is_convergent() {
    let is_collective = |def: &OpDef| {
        def.prop_index("execution_scope").is_some() || def.name.starts_with("gpu.subgroup_mma")
    };
    implies(is_collective, |def| def.has(Trait::Convergent), &[]);
}

#[test]
fn functions_and_modules_own_their_bodies() {
    implies(
        |def| def.has(Trait::FunctionLike) || def.has(Trait::HoldsSymbols),
        |def| def.has(Trait::Isolated),
        &[],
    );
}

#[test]
fn each_op_has_a_number_of_its_own() {
    let numbers: std::collections::HashSet<_> = all_ops().map(OpDef::index).collect();
    assert_eq!(numbers.len(), all_ops().count());
}
