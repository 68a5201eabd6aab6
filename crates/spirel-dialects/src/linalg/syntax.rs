//! The custom forms: `ins(...) outs(...)`, and the regions that are implied or written.

use smallvec::SmallVec;
use spirel_ir::interfaces::IndexingMaps;
use spirel_ir::prelude::*;
use spirel_ir::{Position, RegionRef};

use super::named::description;
use super::payload::Payload;
use super::structured::{described_maps, input_count};
use super::{Broadcast, Generic, IteratorType, Map, Reduce, Transpose, TypeFn, Yield};
use crate::rules::terminator;
use crate::syntax::{
    Arguments, Values, parse_ins_and_outs, parse_properties, print_ins_and_outs, print_results,
};

/// Where MLIR keeps the maps of a named op that has a fixed rank, which its generic form shows.
pub(super) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

fn print_operands(p: &mut Printer, op: OpRef) {
    let (inputs, outputs) = op.operands().split_at(input_count(op));
    print_ins_and_outs(p, op, inputs, outputs);
}

/// Adds the region that the syntax leaves out. `build` makes the result from the elements.
fn imply_region(
    p: &mut Parser,
    state: &mut OpState,
    build: impl FnOnce(&mut Builder, &[Value]) -> Result<Value>,
) -> Result {
    let cx = p.cx;
    let region = p.empty_region(state);
    let block = p.body.add_block(region);
    let b = &mut Builder { cx, body: &mut p.body, position: Position::end(block), loc: state.loc };
    let element = |&operand: &Value| {
        let ty = b.ty(operand);
        b.add_argument(
            block,
            if ty.is_vector(cx) { ty } else { ty.element(cx).unwrap_or(ty) },
            state.loc,
        )
    };
    let elements: Values = state.operands.iter().map(element).collect();
    let result = build(b, &elements)?;
    Yield::build(b, &[result]);
    Ok(())
}

pub(super) fn name_arguments(namer: &mut Namer, op: OpRef) {
    let (output, result) = match op.kind() {
        Generic::KIND => ("out", None),
        Map::KIND => ("init", Some("mapped")),
        Reduce::KIND => ("init", Some("reduced")),
        Broadcast::KIND => ("init", Some("broadcasted")),
        _ => ("init", Some("transposed")),
    };
    op.results().zip(result).for_each(|(value, name)| namer.name(value, name));
    for (at, &argument) in op.region(0).arguments().iter().enumerate() {
        namer.name(argument, if at < input_count(op) { "in" } else { output });
    }
}

pub(super) fn parse_generic(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let loc = p.loc();
    let traits = p.attr()?;
    let entries = traits.as_dict(cx);
    let entries =
        entries.ok_or_else(|| loc.error("expected a dictionary with the maps and iterators"))?;
    for entry in entries {
        let name = entry.name.as_str(cx).ok_or_else(|| loc.error("expected names in UTF-8"))?;
        let value = match entry.value.as_array(cx) {
            Some(words) if name == "iterator_types" => iterators_of(p, words)?,
            _ => entry.value,
        };
        state.set_named(cx, name, value);
    }
    parse_ins_and_outs(p, state)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attr_dict(state)?;
    }
    p.region(state, &[])?;
    p.optional_arrow_types().map(|types| state.results = types)
}

/// The custom form has strings where the op holds enumerants.
fn iterators_of(p: &Parser, words: &[Attr]) -> Result<Attr> {
    let cx = p.cx;
    let iterator = |&word: &Attr| {
        let Some(text) = word.as_str(cx) else { return Ok(word) };
        let number = IteratorType::DEF.value_of(text).ok_or_else(|| {
            p.loc().error(format!("the iterator `{text}` is neither `parallel` nor `reduction`"))
        })?;
        Ok(cx.enum_attr(IteratorType::from_bits(number)))
    };
    Ok(cx.array(words.iter().map(iterator).collect::<Result<SmallVec<[_; 8]>>>()?))
}

pub(super) fn print_generic(p: &mut Printer, op: OpRef) {
    let cx = p.cx;
    let generic = Generic(op);
    let word = |&kind: &Attr| {
        kind.as_enum::<IteratorType>(cx)
            .and_then(|kind| IteratorType::DEF.name_of(kind.bits()))
            .map_or(kind, |word| cx.string(word))
    };
    let traits = op
        .def()
        .props
        .iter()
        .zip(op.props())
        .filter_map(|(prop, value)| Some(cx.named(prop.name, (*value)?)));
    let iterators = cx.array(generic.iterator_types().iter().map(word));
    p.text(" ").attr(cx.dict(traits).with_entry(cx, "iterator_types", Some(iterators)));
    print_operands(p, op);
    if op.attrs() != Attr::EMPTY_DICT {
        p.text(" attrs =  ").attr(op.attrs());
    }
    p.text(" ").region(op, generic.contents(), RegionStyle::LABELLED);
    print_results(p, op);
}

/// The operands of the one op of a short form, given the arguments of the region.
fn short_operands(kind: spirel_ir::OpKind, elements: &[Value]) -> Values {
    let (output, inputs) = elements.split_last().unzip();
    output
        .filter(|_| kind == Reduce::KIND)
        .into_iter()
        .chain(inputs.unwrap_or_default())
        .copied()
        .collect()
}

/// `map`, `reduce`, `transpose` and `broadcast`.
pub(super) fn parse_compact(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let kind = state.def.kind;
    let mut short = None;
    let moves = matches!(kind, Transpose::KIND | Broadcast::KIND);
    if !moves && p.eat("{") {
        let loc = p.loc();
        let name = p.word("an op")?;
        let def =
            cx.registry().op(name).filter(|def| def.has(Elementwise) && def.results.len() == 1);
        let payload = short.insert(OpState::new(
            def.ok_or_else(|| loc.error(format!("`{name}` is no elementwise op")))?,
            loc,
        ));
        p.attr_dict(payload).and_then(|()| p.expect("}"))?;
    }
    parse_properties(p, state)?;
    let inputs = parse_ins_and_outs(p, state)?;
    ensure!(state.operands.len() > inputs, state.loc, "`{}` needs an output", state.def.name);
    if let Some(list) = state.def.props.first() {
        p.expect(list.name).and_then(|()| p.expect("="))?;
        state.props[0] = p.short_attr(&list.kind)?;
    }
    p.attr_dict(state)?;
    state.results = state.operands[inputs..]
        .iter()
        .map(|&output| p.body.ty(output))
        .filter(|ty| ty.is_tensor(cx))
        .collect();
    match short {
        None if moves => imply_region(p, state, |_, elements| Ok(elements[0]))?,
        None => {
            let mut arguments = Arguments::new();
            p.list("(", ")", |p| p.argument(false).map(|argument| arguments.push(argument)))?;
            p.region(state, &arguments)?;
        }
        Some(mut payload) => imply_region(p, state, |b, elements| {
            payload.results.push(b.ty(elements[elements.len() - 1]));
            payload.operands = short_operands(kind, elements);
            let op = b.insert(&mut payload);
            Ok(b.op(op).result(0))
        })?,
    }
    Ok(())
}

/// The op that is all of `region`, if the short form can stand for that.
fn short_payload<'a>(op: OpRef, region: RegionRef<'a>) -> Option<OpRef<'a>> {
    let first = region.block().first()?;
    let last = terminator(region.block());
    let is_all = first.next()?.id == last.id
        && first.has(Elementwise)
        && first.results().eq(last.operands().iter().copied());
    (is_all
        && first.results().len() == 1
        && first.operands() == &short_operands(op.kind(), region.arguments())[..])
        .then_some(first)
}

pub(super) fn print_compact(p: &mut Printer, op: OpRef) {
    let region = op.region(0);
    let moves = matches!(op.kind(), Transpose::KIND | Broadcast::KIND);
    let short = short_payload(op, region).filter(|_| !moves);
    if let Some(payload) = short {
        p.text(" { ").text(payload.name()).attr_dict(payload, &[]).text(" }");
    }
    print_operands(p, op);
    if let Some(list) = op.def().props.first() {
        p.text(" ").text(list.name).text(" = ").short_attr(&list.kind, op.props()[0]).text(" ");
    }
    p.optional_dict(op.attrs());
    if short.is_none() && !moves {
        p.indented(|p| {
            p.newline().text("(").separated(region.arguments(), |p, &value| {
                p.argument(region.block(), value, Attr::EMPTY_DICT)
            });
            p.text(") ").region(op, region, RegionStyle::UNLABELLED);
        });
    }
}

fn maps_attr(cx: &Context, maps: IndexingMaps) -> Attr {
    cx.array(maps.into_iter().map(|map| cx.map_attr(map)))
}

/// `indexing_maps = [...]`, if it comes next.
pub(super) fn parse_stated_maps(p: &mut Parser, state: &mut OpState) -> Result {
    if let Some(at) = state.def.prop_index("indexing_maps").filter(|_| p.eat("indexing_maps")) {
        p.expect("=")?;
        state.props[at] = Some(p.attr()?);
    }
    Ok(())
}

/// `{attributes} ins(...) outs(...) -> types`. Adds the region, which computes `payload`.
pub(super) fn parse_named_operands(
    p: &mut Parser,
    state: &mut OpState,
    wanted_inputs: usize,
    payload: Payload,
) -> Result {
    let cx = p.cx;
    parse_properties(p, state)?;
    let loc = p.loc();
    let inputs = parse_ins_and_outs(p, state)?;
    if state.operands.len() == inputs {
        return Err(p.expected("`outs` with an output"));
    }
    ensure!(
        inputs == wanted_inputs && state.operands.len() == inputs + 1,
        loc,
        "`{}` takes {wanted_inputs} inputs and one output",
        state.def.name
    );
    p.attr_dict(state)?;
    state.results = p.optional_arrow_types()?;
    let cast = state.def.prop_index("cast").and_then(|at| state.props[at]?.as_enum(cx));
    imply_region(p, state, |b, elements| payload.build(b, elements, cast.unwrap_or(TypeFn::Signed)))
}

pub(super) fn parse_named(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let def = state.def;
    let description = description(def.kind);
    p.attr_dict(state)?;
    parse_stated_maps(p, state)?;
    parse_named_operands(p, state, description.indices.input_count(), description.payload)?;
    let stated = def.prop_index("indexing_maps");
    if description.indices.is_rank_polymorphic()
        || stated.is_some_and(|at| state.props[at].is_some())
    {
        return Ok(());
    }
    let maps = described_maps(cx, def, &state.props, 0)
        .map_err(|fault| state.loc.error(format!("`{}` {fault}", def.name)))?;
    let name = if stated.is_some() { "indexing_maps" } else { MEMOIZED_MAPS };
    state.set_named(cx, name, maps_attr(cx, maps));
    Ok(())
}

pub(super) fn print_named(p: &mut Printer, op: OpRef) {
    let usual_maps = |_| maps_attr(p.cx, description(op.kind()).indices.maps(p.cx, 0, &[]));
    let default_maps = op.def().prop_index("indexing_maps").map(usual_maps);
    print_with_maps(p, op, default_maps);
}

/// The maps unless they are `default_maps`, and all that follows them.
pub(super) fn print_with_maps(p: &mut Printer, op: OpRef, default_maps: Option<Attr>) {
    let stated = op.def().prop_index("indexing_maps").and_then(|at| op.props()[at]);
    if let Some(maps) = stated.filter(|_| stated != default_maps) {
        p.text(" indexing_maps = ").attr(maps);
    }
    // Of its properties, `linalg.elementwise` has printed `kind` already.
    let printed = op.def().prop_index("kind").map_or("", |_| "kind");
    p.attr_dict(op, &["indexing_maps", MEMOIZED_MAPS, printed]);
    print_operands(p, op);
    print_results(p, op);
}
