//! Variables: of a function, and of a module.

use crate::Linkage;
use crate::prelude::*;

ops! {
    family VARIABLE_OPS;

    shape {
        operands { initializer: (ANY?) }
        props { storage_class: StorageClass }
        results { pointer: POINTER }
    }
    /// Memory that lives as long as one call of its function.
    op Variable = "spirv.Variable" {
        opcode: Opcode::Variable,
        // An unused one stays, as it does in MLIR.
        traits: [SideEffects],
        allocates: "pointer",
        local_variable: &crate::promote::VARIABLE,
        parse: parse_local,
        print: print_local,
        verify: verify_local,
    }

    shape {
        props { ty = "type": prop::AnyType, sym_name: prop::SymbolName }
        options {
            initializer: Option<prop::FlatSymbol>,
            location: Option<prop::I32>,
            binding: Option<prop::I32>,
            descriptor_set: Option<prop::I32>,
            built_in: Option<prop::Str>,
            linkage_attributes: Option<Linkage<'static>>,
        }
    }
    /// Memory of a module: a resource, an input or output, or shared or private data.
    op GlobalVariable = "spirv.GlobalVariable" {
        traits: [DefinesSymbol],
        parse: parse_global,
        print: print_global,
        verify: verify_global,
    }

    shape {
        props { variable: prop::FlatSymbol }
        results { pointer: POINTER }
    }
    /// The pointer to a global variable.
    op AddressOf = "spirv.mlir.addressof" {
        traits: [Pure],
        global: |op| AddressOf(op).variable(),
        syntax: "$variable attr-dict `:` type($pointer)",
        names: name_address,
        verify: verify_address,
    }
}

/// `bind(0, 1)`, `built_in("Name")`, a dictionary and the pointer type.
fn parse_decorated_type(p: &mut Parser, state: &mut OpState) -> Result<(Type, StorageClass)> {
    if p.eat("bind") {
        for (before, name) in [("(", "descriptor_set"), (",", "binding")] {
            p.expect(before)?;
            state.set_named(p.cx, name, p.attr_of_type(Some(Type::I32))?);
        }
        p.expect(")")?;
    }
    if p.eat("built_in") {
        state.set_named(p.cx, "built_in", p.between("(", ")", Parser::string)?);
    }
    p.attr_dict(state)?;
    p.expect(":")?;
    let loc = p.loc();
    let ty = p.ty()?;
    let class = ty.as_pointer(p.cx).map(|(_, class)| (ty, class));
    class.ok_or_else(|| loc.error(format!("expected a `!spirv.ptr`, but found {}", p.cx.show(ty))))
}

fn parse_local(p: &mut Parser, state: &mut OpState) -> Result {
    let initializer = if p.eat("init") { Some(p.between("(", ")", Parser::operand)?) } else { None };
    let (ty, class) = parse_decorated_type(p, state)?;
    if let Some((name, pointee)) = initializer.zip(ty.pointee(p.cx)) {
        state.operands.push(p.resolve(name, pointee)?);
    }
    state.set(p.cx, Variable::PROPS.storage_class, class);
    state.results.push(ty);
    Ok(())
}

fn print_local(p: &mut Printer, op: OpRef) {
    if let Some(value) = Variable(op).initializer() {
        p.text(" init(").value(value).text(")");
    }
    p.attr_dict(op, &["storage_class"]).text(" : ").ty(op.result_type());
}

fn verify_local(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let variable = Variable(op);
    let Some((pointee, class)) = op.result_type().as_pointer(cx) else { return Ok(()) };
    ensure!(
        [class, variable.storage_class()] == [StorageClass::Function; 2],
        op,
        "must be in the `Function` storage class; `spirv.GlobalVariable` is for the others"
    );
    if let Some(value) = variable.initializer() {
        let is_fixed = is_constant(op.body, value) || op.body.defined_by::<AddressOf>(value).is_some();
        ensure!(is_fixed, op, "needs a constant or the address of a global variable as its initializer");
        expect_type(op, "its initializer", pointee, op.operand_type(0))?;
    }
    if let Some(name) = ["descriptor_set", "binding", "built_in"].into_iter().find(|name| op.attr(name).is_some()) {
        return Err(op.error(format!("has `{name}`, which only a global variable may have")));
    }
    if is_physical_pointer(cx, element_of_array(cx, pointee)) {
        let stated = ["aliased_pointer", "restrict_pointer"].map(|name| op.attr(name).is_some());
        ensure!(
            stated[0] != stated[1],
            op,
            "holds a physical pointer, so it needs just one of `aliased_pointer` and `restrict_pointer`"
        );
    }
    Ok(())
}

pub(super) fn is_physical_pointer(cx: &Context, ty: Type) -> bool {
    matches!(ty.as_pointer(cx), Some((_, StorageClass::PhysicalStorageBuffer)))
}

/// The element of an array; any other type itself.
pub(super) fn element_of_array(cx: &Context, ty: Type) -> Type {
    if let TypeData::Array { element, .. } = *ty.data(cx) { element } else { ty }
}

fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    p.prop(state, GlobalVariable::PROPS.sym_name)?;
    if p.eat("initializer") {
        p.between("(", ")", |p| p.prop(state, GlobalVariable::PROPS.initializer))?;
    }
    let (ty, _) = parse_decorated_type(p, state)?;
    state.set(p.cx, GlobalVariable::PROPS.ty, ty);
    Ok(())
}

fn print_global(p: &mut Printer, op: OpRef) {
    let global = GlobalVariable(op);
    let mut placed = &["descriptor_set", "binding", "sym_name", "type", "initializer", "built_in"][..];
    p.text(" ").symbol(global.sym_name());
    if let Some(name) = global.initializer() {
        p.text(" initializer(").symbol(name).text(")");
    }
    match global.descriptor_set().zip(global.binding()) {
        Some((set, binding)) => _ = write!(p, " bind({set}, {binding})"),
        None => placed = &placed[2..],
    }
    if let Some(name) = global.built_in() {
        p.text(" built_in(").attr(name).text(")");
    }
    p.attr_dict(op, placed).text(" : ").ty(global.ty());
}

fn verify_global(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let global = GlobalVariable(op);
    in_module(v, op)?;
    let Some((_, class)) = global.ty().as_pointer(cx) else {
        return Err(op.error(format!("needs a `!spirv.ptr` as its type, not {}", cx.show(global.ty()))));
    };
    let is_global = !matches!(class, StorageClass::Generic | StorageClass::Function);
    ensure!(is_global, op, "cannot be in the `{class:?}` storage class");
    if let Some(name) = global.initializer() {
        ensure!(
            v.lookup(&[name]).is_some_and(|source| !source.has(FunctionLike)),
            op,
            "starts as `{}`, which is no specialization constant or global variable here",
            cx.show_symbol(name)
        );
    }
    Ok(())
}

fn name_address(namer: &mut Namer, op: OpRef) {
    let name = AddressOf(op).variable().as_str(op.cx()).unwrap_or_default();
    namer.name(op.result(0), format_args!("{name}_addr"));
}

fn verify_address(v: &Verifier, op: OpRef) -> Result {
    in_function(v, op)?;
    let global: GlobalVariable = symbol(v, op, AddressOf(op).variable(), "spirv.GlobalVariable")?;
    expect_type(op, "its result", global.ty(), op.result_type())
}
