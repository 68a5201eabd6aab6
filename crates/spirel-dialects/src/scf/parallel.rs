//! Loop nests whose iterations may run in any order.

use std::iter::repeat_n;

use spirel_ir::interfaces::{LoopLike, LoopRange, LoopRanges};
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use crate::mixed::{Mixed, MixedList, check_list};
use crate::rules::{check_count, check_type, check_types, terminator};
use crate::syntax::{
    WITH_TERMINATOR, parse_carried, parse_indices, parse_induction_vars, print_assignments,
    print_results, print_results_in_parentheses,
};

ops! {
    family PARALLEL;

    shape {
        operands { lower_bound: [INDEX], upper_bound: [INDEX], step: [INDEX], init_vals: [ANY] }
        results { outputs: [ANY] }
        regions { contents: ONE_BLOCK }
    }
    /// Runs its body at each point of a grid, and reduces the values that it gives.
    op Parallel = "scf.parallel" {
        traits: [RecursiveEffects, AllocationScope],
        loop_like: &LoopLike {
            induction_vars: |op| Parallel(op).induction_vars(),
            ranges: |op| Some(Parallel(op).ranges()),
            is_parallel: true,
        },
        implicit_terminator: "scf.reduce",
        parse: parse_parallel,
        print: print_parallel,
        verify: verify_parallel,
    }

    shape { operands { values: [ANY] } regions { reductions: [ONE_BLOCK] } }
    /// Ends the body of `scf.parallel`. A region for each value says how to combine two.
    op Reduce = "scf.reduce" {
        traits: [RecursiveEffects, Terminator],
        parents: &["scf.parallel"],
        syntax: "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict",
        verify: verify_reduce,
    }

    shape { operands { value: ANY } }
    /// Gives the combination of two values.
    op ReduceReturn = "scf.reduce.return" {
        traits: [Pure, Terminator],
        parents: &["scf.reduce"],
        syntax: "$value attr-dict `:` type($value)",
    }

    shape {
        operands {
            dynamic_lower_bound: [INDEX],
            dynamic_upper_bound: [INDEX],
            dynamic_step: [INDEX],
            shared_outs: [TENSOR],
        }
        props {
            static_lower_bound = "staticLowerBound": prop::I64s,
            static_upper_bound = "staticUpperBound": prop::I64s,
            static_step = "staticStep": prop::I64s,
        }
        options { mapping: Option<prop::Array> }
        results { outputs: [ANY] }
        regions { contents: ONE_BLOCK }
    }
    /// Runs its body at each point of a grid, whose dimensions may be mapped to threads.
    op Forall = "scf.forall" {
        traits: [RecursiveEffects, AllocationScope],
        updates: "shared_outs",
        loop_like: &LoopLike {
            induction_vars: |op| Forall(op).induction_vars(),
            ranges: |op| Some(Forall(op).ranges()),
            is_parallel: true,
        },
        implicit_terminator: "scf.forall.in_parallel",
        parse: parse_forall,
        print: print_forall,
        verify: verify_forall,
    }

    shape { regions { contents: ONE_BLOCK } }
    /// Ends the body of `scf.forall`, and holds its updates of the shared tensors.
    op InParallel = "scf.forall.in_parallel" {
        traits: [Pure, Terminator, NoTerminator, GraphRegions],
        parents: &["scf.forall"],
        syntax: "$contents attr-dict",
        verify: verify_in_parallel,
    }
}

impl<'a> Parallel<'a> {
    pub fn induction_vars(self) -> &'a [Value] {
        self.contents().arguments()
    }

    pub fn ranges(self) -> LoopRanges {
        let range = |dim: usize| {
            LoopRange::signed(
                Mixed::Dynamic(self.lower_bound()[dim]),
                Mixed::Dynamic(self.upper_bound()[dim]),
                Mixed::Dynamic(self.step()[dim]),
            )
        };
        (0..self.step().len()).map(range).collect()
    }

    /// The op that ends its body.
    pub fn reduce_op(self) -> Reduce<'a> {
        Reduce(terminator(self.contents().block()))
    }
}

impl<'a> Forall<'a> {
    pub fn induction_vars(self) -> &'a [Value] {
        &self.contents().arguments()[..self.static_step().len()]
    }

    /// The lower bounds, the upper bounds and the steps.
    pub fn bounds(self) -> [MixedList; 3] {
        self.lists().map(|(constants, operands)| Mixed::list(constants, operands))
    }

    pub fn ranges(self) -> LoopRanges {
        let [lower, upper, step] = self.bounds();
        let range = |dim: usize| LoopRange::signed(lower[dim], upper[dim], step[dim]);
        (0..step.len()).map(range).collect()
    }

    fn lists(self) -> [(&'a [i64], &'a [Value]); 3] {
        [
            (self.static_lower_bound(), self.dynamic_lower_bound()),
            (self.static_upper_bound(), self.dynamic_upper_bound()),
            (self.static_step(), self.dynamic_step()),
        ]
    }
}

/// What stands before the lower bounds, the upper bounds and the steps.
const BOUND_TOKENS: [&str; 3] = ["=", "to", "step"];

fn parse_parallel(p: &mut Parser, state: &mut OpState) -> Result {
    let arguments = parse_induction_vars(p)?;
    for token in BOUND_TOKENS {
        p.expect(token)?;
        state.add_group(&parse_indices(p, "(", ")")?[..]);
    }
    let inits = if p.eat("init") { p.operands_in("(", ")")? } else { Default::default() };
    state.results = p.optional_arrow_types()?;
    let inits = p.resolve_all(&inits, &state.results, state.loc)?;
    state.add_group(&inits[..]);
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

fn print_parallel(p: &mut Printer, op: OpRef) {
    let this = Parallel(op);
    p.text(" (").values(this.induction_vars()).text(")");
    for (group, token) in BOUND_TOKENS.into_iter().enumerate() {
        write!(p, " {token} (").values(op.operand_group(group)).text(")");
    }
    if !this.init_vals().is_empty() {
        p.text(" init (").values(this.init_vals()).text(")");
    }
    print_results(p, op);
    p.text(" ").region(op, this.contents(), WITH_TERMINATOR).attr_dict(op, &[]);
}

fn verify_parallel(_: &Verifier, op: OpRef) -> Result {
    let this = Parallel(op);
    let body = op.region(0).block();
    let rank = this.step().len();
    ensure!(rank > 0, op, "needs at least one dimension");
    check_count(op, "lower bounds", this.lower_bound().len(), rank)?;
    check_count(op, "upper bounds", this.upper_bound().len(), rank)?;
    let advances = |&step: &Value| op.body.constant_int(step).is_none_or(|step| step > 0);
    ensure!(this.step().iter().all(advances), op, "needs positive steps");
    check_types(
        op,
        "the arguments of its body",
        body.argument_types(),
        repeat_n(Type::INDEX, rank),
    )?;
    check_types(op, "its results", op.result_types(), op.types_of(this.init_vals()))?;
    let reduce = this.reduce_op().0;
    check_count(op, "reductions", reduce.regions().len(), op.results().len())?;
    check_types(reduce, "its operands", reduce.operand_types(), op.result_types())
}

fn verify_reduce(_: &Verifier, op: OpRef) -> Result {
    op.regions().zip(op.operand_types()).try_for_each(|(region, ty)| {
        let block = region.block();
        check_types(op, "the arguments of its region", block.argument_types(), repeat_n(ty, 2))?;
        let end = block.last().and_then(OpRef::cast::<ReduceReturn>);
        let end = end.ok_or_else(|| op.error("must end each region with `scf.reduce.return`"))?;
        check_type(end.0, "its operand", end.operand_type(0), ty)
    })
}

fn parse_forall(p: &mut Parser, state: &mut OpState) -> Result {
    let mut arguments = parse_induction_vars(p)?;
    let is_short = p.at("in");
    let rank = arguments.len();
    let props = Forall::PROPS;
    let props = [props.static_lower_bound, props.static_upper_bound, props.static_step];
    let short_form = [Some(0), None, Some(1)];
    for ((prop, token), implied) in props.into_iter().zip(BOUND_TOKENS).zip(short_form) {
        let (names, constants) = match implied.filter(|_| is_short) {
            Some(number) => (Default::default(), Shape::from_elem(number, rank)),
            None => p
                .expect(if is_short { "in" } else { token })
                .and_then(|()| p.index_list("(", ")"))?,
        };
        state.add_group(&p.resolve_as(&names, Type::INDEX)?[..]);
        state.set(p.cx, prop, &constants);
    }
    let outs = parse_carried(p, state, "shared_outs", &mut arguments)?;
    state.add_group(&outs[..]);
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

fn print_forall(p: &mut Printer, op: OpRef) {
    let this = Forall(op);
    let all_are = |list: &MixedList, number| {
        list.iter().all(|entry| entry.folded(op.body) == Mixed::Static(number))
    };
    let [lower, _, step] = this.bounds();
    p.text(" (").values(this.induction_vars()).text(")");
    if all_are(&lower, 0) && all_are(&step, 1) {
        p.text(" in (").index_list(this.dynamic_upper_bound(), this.static_upper_bound()).text(")");
    } else {
        for (token, (constants, operands)) in BOUND_TOKENS.into_iter().zip(this.lists()) {
            write!(p, " {token} (").index_list(operands, constants).text(")");
        }
    }
    let outs = this.shared_outs();
    if !outs.is_empty() {
        print_assignments(p.text(" shared_outs"), &this.contents().arguments()[step.len()..], outs);
    }
    print_results_in_parentheses(p, op);
    let style = if outs.is_empty() { RegionStyle::UNLABELLED } else { WITH_TERMINATOR };
    p.text(" ").region(op, this.contents(), style);
    p.attr_dict(op, &["staticLowerBound", "staticUpperBound", "staticStep"]);
}

fn verify_forall(_: &Verifier, op: OpRef) -> Result {
    let this = Forall(op);
    let rank = this.static_step().len();
    for (what, (constants, operands)) in
        ["lower bounds", "upper bounds", "steps"].into_iter().zip(this.lists())
    {
        check_count(op, what, constants.len(), rank)?;
        check_list(op, what, constants, operands)?;
    }
    check_types(op, "its results", op.result_types(), op.types_of(this.shared_outs()))?;
    let wanted = repeat_n(Type::INDEX, rank).chain(op.result_types());
    check_types(op, "the arguments of its body", this.contents().block().argument_types(), wanted)?;
    match this.mapping() {
        Some(mapping @ [_, ..]) => crate::gpu::check_mapping(op, mapping, rank),
        _ => Ok(()),
    }
}

fn verify_in_parallel(_: &Verifier, op: OpRef) -> Result {
    let shared = op.parent().map_or(&[][..], |forall| forall.region(0).arguments());
    let updates = |inner: &OpRef| {
        inner
            .cast::<crate::tensor::ParallelInsertSlice>()
            .is_some_and(|insert| shared.contains(&insert.dest()))
    };
    match op.region(0).block().ops().find(|inner| !updates(inner)) {
        Some(first) => {
            Err(op.error(format!("holds `{}`, which updates no shared tensor", first.name())))
        }
        None => Ok(()),
    }
}
