//! Loops and conditionals.

use smallvec::smallvec;
use spirel_ir::affine::{AffineExpr, AffineMap, ExprData};
use spirel_ir::interfaces::{LoopLike, LoopRange, RegionBranch};
use spirel_ir::prelude::*;
use spirel_ir::{BlockRef, Mixed};

use super::scope::check_inputs;
use super::{parse_applied_map, parse_inputs, print_applied};
use crate::rules::check_types;
use crate::scf::{check_carried, print_iter_args, verify_if};
use crate::syntax::{
    Arguments, Values, parse_branches, parse_carried, parse_value, print_branches, print_results,
};

ops! {
    family CONTROL;

    shape {
        operands { lower_bound_operands: [INDEX], upper_bound_operands: [INDEX], inits: [ANY] }
        props {
            lower_bound_map = "lowerBoundMap": prop::Map,
            upper_bound_map = "upperBoundMap": prop::Map,
            step: prop::Index,
        }
        results { outputs: [ANY] }
        regions { contents: ONE_BLOCK }
    }
    /// Counts from the greatest result of one map to just below the least result of another.
    op For = "affine.for" {
        traits: [RecursiveEffects, AllocationScope],
        loop_like: &LoopLike {
            induction_vars: |op| &For(op).body().arguments()[..1],
            ranges: |op| Some(smallvec![For(op).range()?]),
            is_parallel: false,
        },
        region_branch: &RegionBranch::repeating(|op| For(op).inits()),
        implicit_terminator: "affine.yield",
        parse: parse_for,
        print: print_for,
        verify: verify_for,
    }

    shape {
        operands { inputs: [INDEX] }
        props { condition: prop::Set }
        results { outputs: [ANY] }
        regions { then_region: ONE_BLOCK, else_region: AT_MOST_ONE_BLOCK }
    }
    /// Runs one of two regions, according to whether its inputs are in a set.
    op If = "affine.if" {
        traits: [RecursiveEffects, NoRegionArguments],
        region_branch: &RegionBranch::ONE_OF,
        implicit_terminator: "affine.yield",
        parse: parse_if,
        print: print_if,
        verify: verify_condition,
    }

    shape { operands { values: [ANY] } }
    /// Ends a region, and hands values to the op around it.
    op Yield = "affine.yield" {
        traits: [Pure, Terminator, ReturnLike],
        parents: &["affine.for", "affine.if", "affine.parallel"],
        syntax: "attr-dict ($values^ `:` type($values))?",
        verify: verify_yield,
    }
}

impl<'a> For<'a> {
    pub fn body(self) -> BlockRef<'a> {
        self.contents().block()
    }

    pub fn induction_var(self) -> Value {
        self.body().arguments()[0]
    }

    fn range(self) -> Option<LoopRange> {
        let bound = |map: &AffineMap, inputs| plain_bound(self.cx(), map, &map.results, inputs);
        let lower = bound(self.lower_bound_map(), self.lower_bound_operands())?;
        let upper = bound(self.upper_bound_map(), self.upper_bound_operands())?;
        Some(LoopRange::signed(lower, upper, Mixed::Static(self.step())))
    }
}

/// The bound that some `results` of `map` give, if it is just a number or one of the inputs.
pub fn plain_bound(
    cx: &Context,
    map: &AffineMap,
    results: &[AffineExpr],
    inputs: &[Value],
) -> Option<Mixed> {
    let [only] = results else { return None };
    match only.data(cx) {
        ExprData::Dim(dim) => Some(Mixed::Dynamic(inputs[dim as usize])),
        ExprData::Symbol(symbol) => Some(Mixed::Dynamic(inputs[(map.dims + symbol) as usize])),
        _ => only.as_constant(cx).map(Mixed::Static),
    }
}

/// A number, a symbol, or a map with its inputs. A map of several results needs `keyword`.
fn parse_bound(p: &mut Parser, keyword: &str) -> Result<(Attr, Values)> {
    let cx = p.cx;
    let has_keyword = p.eat(keyword);
    let loc = p.loc();
    let only = |result, symbols| {
        cx.map_attr(AffineMap { dims: 0, symbols, results: [result].into_iter().collect() })
    };
    if p.at_operand() {
        return Ok((
            only(cx.affine_symbol(0), 1),
            Values::from_elem(parse_value(p, Type::INDEX)?, 1),
        ));
    } else if p.at_number() || p.at("-") {
        return Ok((only(cx.affine_constant(p.integer()?), 0), Values::new()));
    }
    let (map, inputs) = parse_applied_map(p)?;
    let is_single = map.as_map(cx).is_some_and(|map| map.results.len() <= 1);
    ensure!(
        has_keyword || is_single,
        loc,
        "a bound that has several results needs `{keyword}` before it"
    );
    Ok((map, inputs))
}

fn print_bound(p: &mut Printer, map: &AffineMap, inputs: &[Value], keyword: &str) {
    match (&map.results[..], map.dims, inputs) {
        ([only], 0, []) if only.as_constant(p.cx).is_some() => _ = p.affine_map_of_values(map, &[]),
        ([only], 0, &[symbol]) if only.data(p.cx) == ExprData::Symbol(0) => _ = p.value(symbol),
        (results, ..) => {
            let attr = p.cx.map_attr(map.clone());
            print_applied(
                p.text(if results.len() == 1 { "" } else { keyword }),
                attr,
                map.dims,
                inputs,
            );
        }
    }
}

fn parse_for(p: &mut Parser, state: &mut OpState) -> Result {
    let mut arguments = Arguments::from_slice(&[p.argument_name()?.with_type(Type::INDEX)]);
    for (token, keyword, prop) in
        [("=", "max", For::PROPS.lower_bound_map), ("to", "min", For::PROPS.upper_bound_map)]
    {
        p.expect(token)?;
        let (map, inputs) = parse_bound(p, keyword)?;
        state.props[prop.index] = Some(map);
        state.add_group(&inputs[..]);
    }
    state.set(p.cx, For::PROPS.step, if p.eat("step") { p.integer()? } else { 1 });
    let inits = parse_carried(p, state, "iter_args", &mut arguments)?;
    state.add_group(&inits[..]);
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

fn print_for(p: &mut Printer, op: OpRef) {
    let this = For(op);
    p.text(" ").value(this.induction_var());
    print_bound(p.text(" = "), this.lower_bound_map(), this.lower_bound_operands(), "max ");
    print_bound(p.text(" to "), this.upper_bound_map(), this.upper_bound_operands(), "min ");
    if this.step() != 1 {
        p.text(" step ").number(this.step());
    }
    print_iter_args(p, op, this.inits());
    p.text(" ").region(op, this.contents(), RegionStyle::UNLABELLED);
    p.attr_dict(op, &["lowerBoundMap", "upperBoundMap", "step"]);
}

fn verify_for(_: &Verifier, op: OpRef) -> Result {
    let this = For(op);
    ensure!(this.step() > 0, op, "needs a positive step");
    for (group, map) in [this.lower_bound_map(), this.upper_bound_map()].into_iter().enumerate() {
        ensure!(!map.results.is_empty(), op, "needs bounds that have a result");
        check_inputs(op, op.operand_group(group), map.dims, map.symbols)?;
    }
    check_carried(op, Type::INDEX, this.inits())
}

fn parse_if(p: &mut Parser, state: &mut OpState) -> Result {
    p.prop(state, If::PROPS.condition)?;
    let set = state.props[If::PROPS.condition.index].and_then(|set| set.as_set(p.cx));
    let (dims, symbols) = set.map_or((0, 0), |set| (set.dims, set.symbols));
    state.operands = parse_inputs(p, dims, symbols)?;
    parse_branches(p, state)
}

fn print_if(p: &mut Printer, op: OpRef) {
    let set = op.props()[If::PROPS.condition.index].unwrap_or(Attr::UNIT);
    print_applied(p.text(" "), set, If(op).condition().dims, op.operands());
    print_results(p, op);
    print_branches(p, op, &["condition"]);
}

fn verify_condition(v: &Verifier, op: OpRef) -> Result {
    let set = If(op).condition();
    check_inputs(op, op.operands(), set.dims, set.symbols)?;
    verify_if(v, op)
}

fn verify_yield(_: &Verifier, op: OpRef) -> Result {
    op.parent().map_or(Ok(()), |parent| {
        check_types(op, "its operands", op.operand_types(), parent.result_types())
    })
}
