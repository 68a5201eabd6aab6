//! The declaration of each regular op against the grammar: what its operands are, and their order.

use std::collections::BTreeSet;

use spirel_ir::def::prop::Form;
use spirel_spirv as spirv;

use super::*;

/// Ops that hold symbols, blocks or constants have encoders of their own.
fn is_regular(def: &OpDef) -> bool {
    let names_symbol = def.props.iter().any(|prop| matches!(prop.kind.form, Form::SymbolRef));
    let is_declaration = [
        spirv::EntryPoint::KIND,
        spirv::EXTConstantCompositeReplicate::KIND,
        spirv::GraphConstantARM::KIND,
        spirv::GraphOutputsARM::KIND,
    ]
    .contains(&def.kind);
    let has_blocks = !def.regions.is_empty() || !def.successors.is_empty();
    !(names_symbol || is_declaration || has_blocks || def.has(DefinesSymbol))
}

fn grammar_of(def: &OpDef) -> Option<&'static [Operand]> {
    let instruction = match def.encoding? {
        Encoding::Core(opcode) => opcode.info(),
        Encoding::Glsl(instruction) => instruction.info(),
        Encoding::OpenCl(instruction) => instruction.info(),
    };
    Some(inputs(instruction.expect("the grammar has the instruction")))
}

/// Whether `field` writes what the grammar wants for `operand`.
fn fits(def: &OpDef, field: Field, operand: &Operand) -> bool {
    let enumeration = |index: usize| match def.props[index].kind.form {
        Form::Enum(enumeration) => Some(enumeration),
        _ => None,
    };
    // MLIR has its own names for some enumerants, so only the numbers can be compared.
    let holds = |index, kind: Kind| {
        let wanted: BTreeSet<_> = kind.info().enumerants.iter().map(|one| one.value).collect();
        enumeration(index)
            .is_some_and(|own| wanted == own.cases().map(|(_, value)| value).collect())
    };
    match (field, operand.kind) {
        (Field::Operand, Kind::IdRef) => true,
        (Field::Operands, Kind::IdRef) => operand.quantifier != Quantifier::One,
        (Field::Constant(index), Kind::IdScope) => holds(index, Kind::Scope),
        (Field::Constant(index), Kind::IdMemorySemantics) => holds(index, Kind::MemorySemantics),
        (Field::Constant(index), Kind::IdRef) => enumeration(index).is_some(),
        (Field::Type(_), Kind::IdRef) => true,
        (Field::Literal(index) | Field::Literals(index), Kind::LiteralInteger) => {
            enumeration(index).is_none()
        }
        (Field::Literal(index) | Field::Access(index), kind) => holds(index, kind),
        (Field::ResultClass, Kind::StorageClass) => has_implied_field(def.kind),
        _ => false,
    }
}

fn check_kinds(def: &'static OpDef, grammar: &[Operand]) -> Result<(), String> {
    let mut fields = layout(def).into_iter();
    for operand in grammar {
        match fields.next() {
            Some(field) if fits(def, field, operand) => {}
            None if operand.quantifier != Quantifier::One => {}
            field => return Err(format!("has {field:?} for {operand:?}")),
        }
    }
    // The ids that the bits of a mask call for follow it, and the grammar lists them with the bits.
    let ends_in_mask = grammar.last().is_some_and(|last| last.kind == Kind::ImageOperands);
    match fields.as_slice() {
        [] => Ok(()),
        [Field::Operands] if ends_in_mask => Ok(()),
        more => Err(format!("has {more:?} after the grammar's last operand")),
    }
}

fn check_props_are_written(def: &'static OpDef) -> Result<(), String> {
    let fields = layout(def);
    let is_written = |index: usize| {
        fields.iter().any(|&field| match field {
            Field::Constant(at) | Field::Type(at) | Field::Literal(at) | Field::Literals(at) => {
                at == index
            }
            Field::Access(mask) => index == mask || index == mask + 1,
            Field::Operand | Field::Operands | Field::ResultClass => false,
        })
    };
    match (0..def.props.len()).find(|&index| !is_written(index)) {
        Some(index) => Err(format!("does not write `{}`", def.props[index].name)),
        None => Ok(()),
    }
}

/// An operand that has the name of one of the grammar's must be in that one's place.
fn check_order(def: &'static OpDef, grammar: &[Operand]) -> Result<(), String> {
    let letters = |name: &str| name.replace([' ', '_'], "").to_lowercase();
    let fields = layout(def);
    let places =
        (0..fields.len()).filter(|&at| matches!(fields[at], Field::Operand | Field::Operands));
    for (slot, place) in def.operands.iter().zip(places) {
        let wanted =
            grammar.iter().position(|operand| letters(operand.name()) == letters(slot.name));
        if let Some(wanted) = wanted.filter(|&wanted| wanted != place) {
            return Err(format!("writes `{}` as operand {place}, and not {wanted}", slot.name));
        }
    }
    Ok(())
}

#[test]
fn each_regular_op_has_the_operands_of_its_instruction() {
    let mut faults = Vec::new();
    for def in spirv::DIALECT.ops().filter(|def| is_regular(def)) {
        let Some(grammar) = grammar_of(def) else { continue };
        let checks =
            [check_kinds(def, grammar), check_props_are_written(def), check_order(def, grammar)];
        let found = checks.into_iter().filter_map(Result::err);
        faults.extend(found.map(|fault| format!("`{}` {fault}", def.name)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
