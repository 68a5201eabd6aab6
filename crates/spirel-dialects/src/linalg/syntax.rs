//! The custom forms: `ins(...) outs(...)`, and the regions that are implied or written.

use spirel_ir::prelude::*;
use spirel_ir::types::TypeList;
use spirel_ir::{Position, RegionRef};

use super::named::description;
use super::structured::{described_maps, input_count};
use super::{Broadcast, Generic, IteratorType, Map, Reduce, Transpose, TypeFn, Yield};
use crate::rules::terminator;
use crate::syntax::{Arguments, Values};

/// What MLIR notes on a named op for itself.
const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// Reads `ins(...) outs(...)` into the operands, and returns how many of those are inputs.
fn parse_operands(p: &mut Parser, state: &mut OpState) -> Result<usize> {
    let mut group = |keyword| -> Result<usize> {
        let mut values = Values::new();
        if p.eat(keyword) {
            let loc = p.loc();
            let names = p.expect("(").and_then(|()| p.operands())?;
            let types = if names.is_empty() {
                TypeList::new()
            } else {
                p.expect(":").and_then(|()| p.types())?
            };
            values = p.resolve_all(&names, &types, loc)?;
            p.expect(")")?;
        }
        state.add_group(&values[..]);
        Ok(values.len())
    };
    let inputs = group("ins")?;
    group("outs").map(|_| inputs)
}

fn print_operands(p: &mut Printer, op: OpRef) {
    let (inputs, outputs) = op.operands().split_at(input_count(op));
    for (keyword, values) in [(" ins(", inputs), (" outs(", outputs)]
        .into_iter()
        .filter(|(_, values)| !values.is_empty())
    {
        p.text(keyword).values(values).text(" : ").types(op.types_of(values)).text(")");
    }
}

fn print_results(p: &mut Printer, op: OpRef) {
    if op.results().len() > 0 {
        p.text(" -> ").result_types(op.result_types());
    }
}

/// Adds the region that the syntax leaves out. `build` makes the result from the elements.
fn imply_region(
    p: &mut Parser,
    state: &mut OpState,
    build: impl FnOnce(&mut Builder, &[Value]) -> Value,
) {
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
    let result = build(b, &elements);
    Yield::build(b, &[result]);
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
    for entry in traits
        .as_dict(cx)
        .ok_or_else(|| loc.error("expected a dictionary with the maps and iterators"))?
    {
        let name = entry.name.as_str(cx).unwrap_or_default();
        let words = entry.value.as_array(cx);
        let iterator = |&word: &Attr| {
            let number = word.as_str(cx).and_then(|word| IteratorType::DEF.value_of(word));
            number.map_or(word, |number| cx.enum_attr(IteratorType::from_bits(number)))
        };
        let iterators = words
            .filter(|_| name == "iterator_types")
            .map(|words| cx.array(words.iter().map(iterator)));
        state.set_named(cx, name, iterators.unwrap_or(entry.value));
    }
    parse_operands(p, state)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attr_dict(state)?;
    }
    p.region(state, &[])?;
    p.optional_arrow_types().map(|types| state.results = types)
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
    p.attr_dict(state)?;
    let inputs = parse_operands(p, state)?;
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
        None if moves => imply_region(p, state, |_, elements| elements[0]),
        None => {
            let mut arguments = Arguments::new();
            p.list("(", ")", |p| p.argument(false).map(|argument| arguments.push(argument)))?;
            p.region(state, &arguments)?;
        }
        Some(mut payload) => imply_region(p, state, |b, elements| {
            payload.results.push(b.ty(elements[elements.len() - 1]));
            payload.operands = short_operands(kind, elements);
            let op = b.insert(&mut payload);
            b.op(op).result(0)
        }),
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

fn default_maps(cx: &Context, def: &OpDef) -> Attr {
    let indices = description(def.kind).map_or("", |entry| entry.0);
    cx.array(described_maps(cx, indices, 0, |_| [1, 1]).into_iter().map(|map| cx.map_attr(map)))
}

pub(super) fn parse_named(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let def = state.def;
    let (indices, payload) = description(def.kind).expect("a named op has a description");
    p.attr_dict(state)?;
    let maps = def.prop_index("indexing_maps");
    if let Some(at) = maps.filter(|_| p.eat("indexing_maps")) {
        state.props[at] = Some(p.expect("=").and_then(|()| p.attr())?);
    }
    p.attr_dict(state)?;
    let inputs = parse_operands(p, state)?;
    let wanted = indices.split(',').count();
    ensure!(
        (inputs, state.operands.len()) == (wanted, wanted + 1),
        state.loc,
        "`{}` takes {wanted} inputs and one output",
        def.name
    );
    p.attr_dict(state)?;
    state.results = p.optional_arrow_types()?;
    maps.into_iter()
        .for_each(|at| _ = state.props[at].get_or_insert_with(|| default_maps(cx, def)));
    let is_unsigned = def.prop_index("cast").and_then(|at| state.props[at]?.as_enum(cx))
        == Some(TypeFn::Unsigned);
    imply_region(p, state, |b, elements| payload.build(b, elements, is_unsigned));
    Ok(())
}

pub(super) fn print_named(p: &mut Printer, op: OpRef) {
    if let Some(maps) =
        op.attr("indexing_maps").filter(|&maps| maps != default_maps(p.cx, op.def()))
    {
        p.text(" indexing_maps = ").attr(maps);
    }
    p.attr_dict(op, &["indexing_maps", MEMOIZED_MAPS]);
    print_operands(p, op);
    print_results(p, op);
}
