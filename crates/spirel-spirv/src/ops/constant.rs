//! Constants, and those that a client may still change: specialization constants.

use std::fmt;

use super::composite::check_members;
use crate::prelude::*;
use crate::syntax::SYMBOLS;

/// The attribute that holds the number by which a client sets a specialization constant.
pub const SPEC_ID: &str = "spec_id";

ops! {
    family CONSTANT_OPS;

    shape {
        props { value: prop::Any }
        results { constant: VALUE }
    }
    /// A scalar or composite constant.
    op Constant = "spirv.Constant" {
        traits: [Pure, ConstantLike],
        parse: parse_constant,
        print: print_constant,
        names: name_constant,
        verify: |_, op| check_constant(op, Constant(op).value(), op.result_type()),
    }

    shape {
        props { value: prop::Any }
        results { replicated_constant: COMPOSITE }
    }
    /// A constant composite whose parts are all the same.
    op EXTConstantCompositeReplicate = "spirv.EXT.ConstantCompositeReplicate" {
        opcode: Opcode::ConstantCompositeReplicateEXT,
        traits: [Pure],
        syntax: "` ` `[` $value `]` `:` type($replicated_constant) attr-dict",
        verify: verify_replicate,
    }

    shape { results { result: VALUE } }
    /// Any value of its type, and maybe another at each use.
    op Undef = "spirv.Undef" {
        opcode: Opcode::Undef,
        traits: [Pure],
        syntax: "attr-dict `:` type($result)",
    }

    shape { props { sym_name: prop::SymbolName, default_value: prop::Constant } }
    /// A scalar that the client may set when it makes a pipeline.
    op SpecConstant = "spirv.SpecConstant" {
        traits: [DefinesSymbol],
        parse: parse_spec_constant,
        print: print_spec_constant,
        verify: verify_spec_constant,
    }

    shape {
        props {
            ty = "type": prop::AnyType,
            sym_name: prop::SymbolName,
            constituents: props::Symbols,
        }
    }
    /// A composite of specialization constants.
    op SpecConstantComposite = "spirv.SpecConstantComposite" {
        opcode: Opcode::SpecConstantComposite,
        traits: [DefinesSymbol],
        syntax: "$sym_name ` ` `(` custom<Symbols>($constituents) `)` attr-dict `:` $ty",
        directives: &[SYMBOLS],
        verify: verify_spec_composite,
    }

    shape {
        props {
            ty = "type": prop::AnyType,
            sym_name: prop::SymbolName,
            constituent: prop::FlatSymbol,
        }
    }
    /// A composite that repeats one specialization constant.
    op EXTSpecConstantCompositeReplicate = "spirv.EXT.SpecConstantCompositeReplicate" {
        opcode: Opcode::SpecConstantCompositeReplicateEXT,
        traits: [DefinesSymbol],
        syntax: "$sym_name ` ` `(` $constituent `)` attr-dict `:` $ty",
        verify: verify_spec_replicate,
    }

    shape {
        props { spec_const: prop::FlatSymbol }
        results { reference: VALUE }
    }
    /// The value of a specialization constant.
    op ReferenceOf = "spirv.mlir.referenceof" {
        traits: [Pure],
        syntax: "$spec_const attr-dict `:` type($reference)",
        verify: verify_reference,
    }

    shape {
        results { result: ANY }
        regions { contents: ONE_BLOCK }
    }
    /// One op on constants, computed when the client makes a pipeline.
    op SpecConstantOperation = "spirv.SpecConstantOperation" {
        opcode: Opcode::SpecConstantOp,
        traits: [Pure, Sealed],
        implicit_terminator: "spirv.mlir.yield",
        parse: parse_operation,
        print: print_operation,
        verify: in_function,
        verify_regions: verify_operation,
    }

    shape { operands { operand: ANY } }
    /// Hands the result of the wrapped op to its `spirv.SpecConstantOperation`.
    op Yield = "spirv.mlir.yield" {
        traits: [Pure, Terminator],
        parents: &["spirv.SpecConstantOperation"],
        syntax: "attr-dict $operand `:` type($operand)",
    }
}

pub(crate) fn materialize_constant(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    types::is_valid(b.cx, ty).then(|| Constant::build(b, ty, value))
}

fn parse_constant(p: &mut Parser, state: &mut OpState) -> Result {
    let value = p.attr()?;
    let own = value.ty(p.cx).filter(|&ty| ty != Type::NONE && !ty.is_tensor(p.cx));
    let ty = match own {
        Some(ty) if !p.at(":") => ty,
        _ => p.colon_type()?,
    };
    state.set(p.cx, Constant::PROPS.value, value);
    state.results.push(ty);
    p.attr_dict(state)
}

fn print_constant(p: &mut Printer, op: OpRef) {
    let value = Constant(op).value();
    p.text(" ").attr(value);
    if value.ty(p.cx) != Some(op.result_type()) {
        p.text(" : ").ty(op.result_type());
    }
    p.attr_dict(op, &["value"]);
}

fn name_constant(namer: &mut Namer, op: OpRef) {
    let cx = op.cx();
    let ty = op.result_type();
    let value = Constant(op).value();
    if let Some(truth) = value.as_bool() {
        return namer.name(op.result(0), truth);
    }
    let name = fmt::from_fn(|f| {
        f.write_str("cst")?;
        match value.as_int(cx) {
            Some(number) if ty.is_unsigned_int(cx) => write!(f, "{}", number as u64)?,
            Some(number) => write!(f, "{number}")?,
            None => {}
        }
        match (ty, types::as_vector(cx, ty)) {
            (Type::I32, _) => f.write_str("_i32"),
            (Type::F32, _) => f.write_str("_f32"),
            (_, Some((element, length))) => write!(f, "_vec_{length}x{}", cx.show(element)),
            _ if ty.is_scalar(cx) => write!(f, "_{}", cx.show(ty)),
            _ => Ok(()),
        }
    });
    namer.name(op.result(0), name);
}

fn check_constant(op: OpRef, value: Attr, ty: Type) -> Result {
    let cx = op.cx();
    match &*value.view(cx) {
        &(AttrData::Int(own, _) | AttrData::Float(own, _)) => expect_type(op, "the type of a value", ty, own),
        AttrData::Dense(dense) if types::group_matrix(cx, ty).is_some() => {
            ensure!(dense.is_splat(), op, "needs one number for all of a cooperative matrix");
            expect_type(op, "the type of a value", ty, dense.ty())
        }
        AttrData::Dense(dense) => check_elements(op, dense.ty(), ty),
        AttrData::Sparse { ty: own, .. } => check_elements(op, *own, ty),
        AttrData::Array(items) => {
            let count = types::member_count(cx, ty).filter(|_| ty.element(cx).is_none());
            let count = count.ok_or_else(|| op.error(format!("cannot make {} from a list", cx.show(ty))))?;
            expect_count(op, "listed values", count, items.len() as u32)?;
            let members = (0..).map_while(|index| types::member_type(cx, ty, index));
            items.iter().zip(members).try_for_each(|(&item, member)| check_constant(op, item, member))
        }
        _ => Err(op.error(format!("cannot hold {}, which is no number and no list of them", cx.show(value)))),
    }
}

/// Checks that numbers in the shape of `own` fill `ty`: that same type, or nested arrays.
fn check_elements(op: OpRef, own: Type, ty: Type) -> Result {
    let cx = op.cx();
    let mut inner = ty;
    let mut count = 1_i64;
    while let TypeData::Array { element, length, .. } = *inner.data(cx) {
        (inner, count) = (element, count.saturating_mul(length.into()));
    }
    if inner == ty {
        return expect_type(op, "the type of a value", ty, own);
    }
    expect_type(op, "the element of its value", inner, own.element(cx).unwrap_or(own))?;
    let given = own.element_count(cx).unwrap_or(0);
    ensure!(given == count, op, "has {given} elements, but {} holds {count}", cx.show(ty));
    Ok(())
}

/// The type of a constant; for a list, the array without a stride that its first item implies.
fn implied_type(cx: &Context, value: Attr) -> Option<Type> {
    let Some(items) = value.as_array(cx) else { return value.ty(cx) };
    let element = implied_type(cx, *items.first()?)?;
    Some(cx.intern_type(TypeData::Array { element, length: items.len() as u32, stride: 0 }))
}

fn verify_replicate(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let value = EXTConstantCompositeReplicate(op).value();
    let whole = op.result_type();
    let own = implied_type(cx, value);
    let parts = std::iter::successors(Some(whole), |&ty| types::member_type(cx, ty, 0));
    let fits = |part| Some(part) == own || check_constant(op, value, part).is_ok();
    ensure!(
        parts.skip(1).take(spirel_ir::MAX_NESTING).any(fits),
        op,
        "repeats {}, which is no part of {}",
        cx.show(value),
        cx.show(whole)
    );
    Ok(())
}

fn parse_spec_constant(p: &mut Parser, state: &mut OpState) -> Result {
    p.prop(state, SpecConstant::PROPS.sym_name)?;
    if p.eat(SPEC_ID) {
        state.set_named(p.cx, SPEC_ID, p.between("(", ")", Parser::attr)?);
    }
    p.expect("=")?;
    p.prop(state, SpecConstant::PROPS.default_value)?;
    p.attr_dict(state)
}

fn print_spec_constant(p: &mut Printer, op: OpRef) {
    let constant = SpecConstant(op);
    p.text(" ").symbol(constant.sym_name());
    if let Some(id) = op.attr(SPEC_ID) {
        p.text(" spec_id(").untyped_attr(id).text(")");
    }
    p.text(" = ").attr(constant.default_value()).attr_dict(op, &["sym_name", "default_value", SPEC_ID]);
}

fn verify_spec_constant(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let value = SpecConstant(op).default_value();
    in_module(v, op)?;
    if let Some(id) = op.attr(SPEC_ID) {
        let fits = id.as_int(cx).is_some_and(|id| u32::try_from(id).is_ok());
        ensure!(fits, op, "needs a `{SPEC_ID}` from 0 to {}, not {}", u32::MAX, cx.show(id));
    }
    let is_scalar = value.as_bits(cx).and(value.ty(cx)).is_some_and(|ty| types::is_scalar(cx, ty));
    ensure!(is_scalar, op, "needs {} as its default, not {}", SCALAR.what, cx.show(value));
    Ok(())
}

/// The type of a specialization constant of any kind; none for another op.
pub fn spec_constant_type(op: OpRef) -> Option<Type> {
    match op.kind() {
        SpecConstant::KIND => SpecConstant(op).default_value().ty(op.cx()),
        crate::GlobalVariable::KIND => None,
        _ => op.attr("type")?.as_type(op.cx()).filter(|_| op.def().dialect() == "spirv"),
    }
}

fn referenced_type(v: &Verifier, op: OpRef, name: Attr) -> Result<Type> {
    v.lookup(&[name]).and_then(spec_constant_type).ok_or_else(|| {
        op.error(format!("names `{}`, which is no specialization constant here", v.cx.show_symbol(name)))
    })
}

fn check_spec_members(v: &Verifier, op: OpRef, whole: Type, names: &[Attr]) -> Result {
    in_module(v, op)?;
    ensure!(types::is_composite(v.cx, whole), op, "needs a composite type, not {}", v.cx.show(whole));
    let members: Result<Vec<_>> = names.iter().map(|&name| referenced_type(v, op, name)).collect();
    check_members(op, whole, members?.into_iter())
}

fn verify_spec_composite(v: &Verifier, op: OpRef) -> Result {
    let whole = SpecConstantComposite(op).ty();
    let names = SpecConstantComposite(op).constituents();
    check_spec_members(v, op, whole, &names)?;
    let count = types::member_count(v.cx, whole)
        .ok_or_else(|| op.error(format!("cannot list the members of {}", v.cx.show(whole))))?;
    expect_count(op, "constituents", count, names.len() as u32)
}

fn verify_spec_replicate(v: &Verifier, op: OpRef) -> Result {
    let replicate = EXTSpecConstantCompositeReplicate(op);
    check_spec_members(v, op, replicate.ty(), &[replicate.constituent()])
}

fn verify_reference(v: &Verifier, op: OpRef) -> Result {
    expect_type(op, "its result", referenced_type(v, op, ReferenceOf(op).spec_const())?, op.result_type())
}

fn parse_operation(p: &mut Parser, state: &mut OpState) -> Result {
    p.expect("wraps")?;
    let region = p.empty_region(state);
    let block = p.body.add_block(region);
    let wrapped = p.nested(|p| p.generic_op(block))?;
    let wrapped = p.body.op(wrapped);
    let cx = p.cx;
    ensure!(wrapped.results().len() == 1, wrapped, "cannot be wrapped: it must have one result");
    let result = wrapped.result(0);
    let loc = wrapped.loc();
    state.results.push(p.body.ty(result));
    Yield::build(&mut Builder { loc, ..Builder::at_end(cx, &mut p.body, block) }, result);
    p.attr_dict(state)
}

fn print_operation(p: &mut Printer, op: OpRef) {
    if let Some(wrapped) = op.region(0).block().first() {
        p.text(" wraps ").generic_op(wrapped);
    }
}

fn verify_operation(_: &Verifier, op: OpRef) -> Result {
    let mut ops = op.region(0).block().ops();
    let (Some(wrapped), Some(last), None) = (ops.next(), ops.next(), ops.next()) else {
        return Err(op.error("must hold one op and a `spirv.mlir.yield`"));
    };
    let name = wrapped.name();
    ensure!(wrapped.has(UsableInSpecConstant), op, "cannot wrap `{name}`, which SPIR-V does not specialize");
    if let Some(at) = wrapped.operands().iter().position(|&value| !is_constant(op.body, value)) {
        return Err(op.error(format!("may take in only constants, but operand {at} of `{name}` is none")));
    }
    ensure!(last.operands() == [wrapped.result(0)], op, "must yield the result of `{name}`");
    expect_type(op, "its result", wrapped.result_type(), op.result_type())
}
