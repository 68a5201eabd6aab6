//! The text form: `Name(arguments)`, in an op or in a type.

use smallvec::SmallVec;
use spirel_ir::def::Fields;
use spirel_ir::nearest_name;
use spirel_ir::prelude::*;

use super::{AnyOp, AnyType, Declare, InstructionId, arguments_of};

/// What the name of every instruction that declares a type begins with.
const TYPE_PREFIX: &str = "Type";

/// `[@name =] ["set"] Name(arguments) {attributes} : types`.
pub(super) fn parse_op(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let is_declaration = state.def.kind == Declare::KIND;
    if is_declaration && p.peek() == b'@' {
        p.prop(state, Declare::PROPS.sym_name)?;
        p.expect("=")?;
    }
    let set = if p.peek() == b'"' { Some(p.string()?) } else { None };
    let number = if p.at_number() { p.integer()? } else { instruction(p, set, "")? };
    let mut arguments = Vec::new();
    let mut operands = SmallVec::<[_; 8]>::new();
    p.list("(", ")", |p| {
        if !is_declaration && p.at_operand() {
            operands.push(p.operand()?);
            arguments.push(Attr::UNIT);
        } else {
            arguments.push(p.attr()?);
        }
        Ok(())
    })?;
    state.set(cx, AnyOp::PROPS.opcode, number.into());
    state.set(cx, AnyOp::PROPS.arguments, &arguments);
    state.set(cx, AnyOp::PROPS.set, set);
    p.attr_dict(state)?;
    let loc = p.loc();
    if is_declaration {
        let ty = if p.eat(":") { Some(p.ty()?) } else { None };
        state.set(cx, Declare::PROPS.ty, ty);
        return Ok(());
    }
    let (inputs, results) = if p.eat(":") { p.function_type()? } else { Default::default() };
    let wanted = operands.len();
    let found = inputs.len();
    ensure!(wanted == found, loc, "expected {wanted} operand types, found {found}");
    for (operand, ty) in operands.into_iter().zip(inputs) {
        state.operands.push(p.resolve(operand, ty)?);
    }
    state.results.extend(results);
    Ok(())
}

/// The number of the instruction whose name is `prefix` and the next word.
fn instruction(p: &mut Parser, set: Option<Attr>, prefix: &str) -> Result<u32> {
    let loc = p.loc();
    let word = p.word("the name of an instruction")?;
    let found = InstructionId::named(p.cx, set, &[prefix, word].concat());
    found.map(|found| found.number).ok_or_else(|| {
        let names = InstructionId::names(p.cx, set).filter_map(|name| name.strip_prefix(prefix));
        let advice = nearest_name(word, names).map(|name| format!("; did you mean `{name}`?"));
        loc.error(format!("unknown instruction `{word}`{}", advice.unwrap_or_default()))
    })
}

pub(super) fn print_op(p: &mut Printer, op: OpRef) {
    let Some(id) = InstructionId::of(op) else { return };
    let declare = op.cast::<Declare>();
    if let Some(name) = declare.and_then(Declare::sym_name) {
        p.text(" ").symbol(name).text(" =");
    }
    if let Some(set) = id.set {
        p.text(" ").attr(set);
    }
    match id.name(op.cx()) {
        Some(name) => p.text(" ").text(name),
        None => p.text(" ").number(id.number),
    };
    print_arguments(p, arguments_of(op), op.operands());
    p.optional_dict(op.attrs());
    if let Some(ty) = declare.and_then(Declare::ty) {
        p.text(" : ").ty(ty);
    } else if op.operands().len() + op.results().len() > 0 {
        p.text(" : ").function_type(op.operand_types(), op.result_types());
    }
}

fn print_arguments(p: &mut Printer, arguments: &[Attr], operands: &[Value]) {
    let mut operands = operands.iter();
    p.text("(");
    for (index, &argument) in arguments.iter().enumerate() {
        p.text(if index == 0 { "" } else { ", " });
        match (argument == Attr::UNIT).then(|| operands.next()).flatten() {
            Some(&operand) => p.value(operand),
            None => p.bare_attr(argument),
        };
    }
    p.text(")");
}

/// `<Name(arguments) {decorations}>`, where both lists are optional.
pub(super) fn parse_type(p: &mut Parser, fields: &mut Fields) -> Result {
    p.expect("<")?;
    let number = instruction(p, None, TYPE_PREFIX)?;
    let mut arguments = Vec::new();
    if p.at("(") {
        p.list("(", ")", |p| p.attr().map(|argument| arguments.push(argument)))?;
    }
    let all = [p.cx.int(Type::I32, number.into()), p.cx.array(arguments), p.optional_dict()?];
    fields.copy_from_slice(&all.map(Some));
    p.expect(">")
}

pub(super) fn print_type(p: &mut Printer, fields: &Fields) {
    let cx = p.cx;
    let ty = AnyType(cx, fields);
    let name = ty.instruction().name(cx).and_then(|name| name.strip_prefix(TYPE_PREFIX));
    p.text("<").text(name.unwrap_or_default());
    if !ty.arguments().is_empty() {
        print_arguments(p, ty.arguments(), &[]);
    }
    p.optional_dict(ty.decorations()).text(">");
}
