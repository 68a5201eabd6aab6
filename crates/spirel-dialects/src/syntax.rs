//! Pieces of custom syntax, and names for results, that several dialects share.

use std::fmt;

use smallvec::SmallVec;
use spirel_ir::def::prop::Prop;
use spirel_ir::prelude::*;
use spirel_ir::text::{Argument, OperandNames};
use spirel_ir::{RegionRef, types::TypeList};

pub(crate) type Arguments<'s> = SmallVec<[Argument<'s>; 4]>;
pub(crate) type Values = SmallVec<[Value; 8]>;

/// For a region whose terminator shows even where it has no operands.
pub(crate) const WITH_TERMINATOR: RegionStyle =
    RegionStyle { entry_label: false, implicit_terminator: true };

/// `(%argument = %initial, ...)`: the arguments of a loop's region, and their first values.
#[derive(Default)]
pub(crate) struct Assignments<'s> {
    arguments: OperandNames<'s>,
    initial: OperandNames<'s>,
}

impl<'s> Assignments<'s> {
    pub fn parse(p: &mut Parser<'s>) -> Result<Self> {
        let mut all = Self::default();
        p.list("(", ")", |p| {
            all.arguments.push(p.argument_name()?);
            p.expect("=")?;
            p.operand().map(|value| all.initial.push(value))
        })?;
        Ok(all)
    }

    /// Appends the arguments with these types, and returns their first values.
    pub fn resolve(
        &self,
        p: &mut Parser<'s>,
        types: &[Type],
        arguments: &mut Arguments<'s>,
        loc: Loc,
    ) -> Result<Values> {
        arguments.extend(self.arguments.iter().zip(types).map(|(name, &ty)| name.with_type(ty)));
        p.resolve_all(&self.initial, types, loc)
    }
}

/// `keyword(%argument = %initial, ...) -> (types)`, if it comes next. Sets the result types.
pub(crate) fn parse_carried<'s>(
    p: &mut Parser<'s>,
    state: &mut OpState,
    keyword: &str,
    arguments: &mut Arguments<'s>,
) -> Result<Values> {
    if !p.eat(keyword) {
        return Ok(Values::new());
    }
    let assignments = Assignments::parse(p)?;
    p.expect("->")?;
    state.results = p.result_types()?;
    assignments.resolve(p, &state.results, arguments, state.loc)
}

pub(crate) fn print_assignments(p: &mut Printer, arguments: &[Value], initial: &[Value]) {
    let pairs = arguments.iter().zip(initial);
    p.text("(").separated(pairs, |p, (&name, &value)| p.value(name).text(" = ").value(value));
    p.text(")");
}

/// `(%a, %b)`, all of the type `index`.
pub(crate) fn parse_indices(p: &mut Parser, open: &str, close: &str) -> Result<Values> {
    let names = p.operands_in(open, close)?;
    p.resolve_as(&names, Type::INDEX)
}

/// `(%i, %j)`: the induction variables of a loop nest.
pub(crate) fn parse_induction_vars<'s>(p: &mut Parser<'s>) -> Result<Arguments<'s>> {
    let mut all = Arguments::new();
    p.list("(", ")", |p| p.argument_name().map(|name| all.push(name.with_type(Type::INDEX))))?;
    Ok(all)
}

/// An operand whose type is known without being written.
pub(crate) fn parse_value(p: &mut Parser, ty: Type) -> Result<Value> {
    let name = p.operand()?;
    p.resolve(name, ty)
}

/// `: type`, where that is a ranked memref.
pub(crate) fn parse_memref_type(p: &mut Parser) -> Result<(Type, Type)> {
    let loc = p.loc();
    let ty = p.colon_type()?;
    let memref = ty.as_memref(p.cx);
    let error = || loc.error(format!("expected a ranked memref, but found {}", p.cx.show(ty)));
    Ok((ty, memref.ok_or_else(error)?.element))
}

/// ` -> (types)`, if there are results.
pub(crate) fn print_results_in_parentheses(p: &mut Printer, op: OpRef) {
    if op.results().len() > 0 {
        p.text(" -> (").types(op.result_types()).text(")");
    }
}

/// ` -> type` or ` -> (types)`, if there are results.
pub(crate) fn print_results(p: &mut Printer, op: OpRef) {
    if op.results().len() > 0 {
        p.text(" -> ").result_types(op.result_types());
    }
}

/// `-> types { ... } else { ... } {attributes}`, which both kinds of `if` end with.
pub(crate) fn parse_branches(p: &mut Parser, state: &mut OpState) -> Result {
    let results: TypeList = p.optional_arrow_types()?;
    state.results = results;
    p.region(state, &[])?;
    if p.eat("else") {
        p.region(state, &[])?;
    }
    p.attr_dict(state)
}

pub(crate) fn print_branches(p: &mut Printer, op: OpRef, elided: &[&str]) {
    let otherwise: RegionRef = op.region(1);
    p.text(" ").region(op, op.region(0), RegionStyle::UNLABELLED);
    if !otherwise.is_empty() {
        p.text(" else ").region(op, otherwise, RegionStyle::UNLABELLED);
    }
    p.attr_dict(op, elided);
}

/// The properties of both kinds of `prefetch`.
pub(crate) struct PrefetchHints {
    pub is_write: Prop<prop::Bool>,
    pub locality: Prop<crate::rules::Locality>,
    pub is_data_cache: Prop<prop::Bool>,
}

impl PrefetchHints {
    /// `, read, locality<3>, data {attributes}`.
    pub fn parse(self, p: &mut Parser, state: &mut OpState) -> Result {
        let either = |p: &mut Parser, yes: &str, no: &str| {
            p.expect(",")?;
            let word = [yes, no].into_iter().find(|word| p.eat(word));
            word.map(|word| word == yes).ok_or_else(|| p.expected(&format!("`{yes}` or `{no}`")))
        };
        state.set(p.cx, self.is_write, either(p, "write", "read")?);
        [",", "locality"].into_iter().try_for_each(|token| p.expect(token))?;
        p.between("<", ">", |p| p.prop(state, self.locality))?;
        state.set(p.cx, self.is_data_cache, either(p, "data", "instr")?);
        p.attr_dict(state)
    }

    /// The same, and the type of the memref.
    pub fn print(self, p: &mut Printer, op: OpRef) {
        p.text(if op.get(self.is_write) { ", write" } else { ", read" });
        p.text(", locality<").number(op.get(self.locality));
        p.text(if op.get(self.is_data_cache) { ">, data" } else { ">, instr" });
        p.attr_dict(op, &["map", "isWrite", "localityHint", "isDataCache"]);
        p.text(" : ").ty(op.operand_type(0));
    }
}

/// A name in `snake_case`, shown in `camelCase`.
struct CamelCase(&'static str);

impl fmt::Display for CamelCase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut words = self.0.split('_');
        f.write_str(words.next().unwrap_or_default())?;
        words.try_for_each(|word| write!(f, "{}{}", word[..1].to_ascii_uppercase(), &word[1..]))
    }
}

/// Names each group of results as it is declared.
pub(crate) fn name_as_declared(namer: &mut Namer, op: OpRef) {
    for (group, slot) in op.def().results.iter().enumerate() {
        if let Some(first) = op.result_group(group).next() {
            namer.name(first, CamelCase(slot.name));
        }
    }
}

/// Names the result after its op, as in `%subview`.
pub(crate) fn name_after_op(namer: &mut Namer, op: OpRef) {
    namer.name(op.result(0), mnemonic(op));
}

/// The name of an op without its dialect.
pub(crate) fn mnemonic(op: OpRef) -> &'static str {
    let name = op.def().name;
    name.split_once('.').map_or(name, |(_, mnemonic)| mnemonic)
}

/// `<{properties}> {attributes}`, of which each may be absent.
pub(crate) fn parse_properties(p: &mut Parser, state: &mut OpState) -> Result {
    if p.at("<") {
        p.between("<", ">", |p| p.attr_dict(state))?;
    }
    p.attr_dict(state)
}

/// Reads `ins(...) outs(...)` as two groups of operands, and returns how many are in the first.
pub(crate) fn parse_ins_and_outs(p: &mut Parser, state: &mut OpState) -> Result<usize> {
    let inputs = parse_typed_values(p, "ins")?;
    let outputs = parse_typed_values(p, "outs")?;
    state.add_group(&inputs[..]);
    state.add_group(&outputs[..]);
    Ok(inputs.len())
}

/// `keyword(%a, %b : types)`, if it comes next.
fn parse_typed_values(p: &mut Parser, keyword: &str) -> Result<Values> {
    if !p.eat(keyword) {
        return Ok(Values::new());
    }
    let loc = p.loc();
    p.between("(", ")", |p| {
        let names = p.operands()?;
        if names.is_empty() {
            return Ok(Values::new());
        }
        p.expect(":")?;
        let types = p.types()?;
        p.resolve_all(&names, &types, loc)
    })
}

pub(crate) fn print_ins_and_outs(p: &mut Printer, op: OpRef, inputs: &[Value], outputs: &[Value]) {
    for (keyword, values) in [(" ins(", inputs), (" outs(", outputs)] {
        if !values.is_empty() {
            p.text(keyword).values(values).text(" : ").types(op.types_of(values)).text(")");
        }
    }
}
