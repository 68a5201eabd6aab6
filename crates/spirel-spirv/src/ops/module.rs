//! A module and its entry points.

use grammar::{AddressingModel, ExecutionModel, LinkageType, MemoryModel};
use rustc_hash::FxHashSet;
use spirel_ir::SymbolTable;

use crate::prelude::*;
use crate::syntax::{QUOTED, TRAILING};
use crate::{Func, GlobalVariable, Linkage, Vce};

ops! {
    family MODULE_OPS;

    shape {
        props { addressing_model: AddressingModel, memory_model: MemoryModel }
        options { vce_triple: Option<Vce<'static>>, sym_name: Option<prop::SymbolName> }
        regions { contents: ONE_BLOCK }
    }
    /// All that goes into one binary.
    op Module = "spirv.module" {
        traits: [Isolated, NoTerminator, NoRegionArguments, HoldsSymbols, DefinesSymbol],
        parse: parse_module,
        print: print_module,
        verify_regions: verify_module,
    }

    shape {
        props {
            execution_model: ExecutionModel,
            function = "fn": prop::FlatSymbol,
            interface: props::Symbols,
        }
    }
    /// Offers a function to the client, and lists the global variables that it uses.
    op EntryPoint = "spirv.EntryPoint" {
        opcode: Opcode::EntryPoint,
        syntax: "custom<Quoted>($execution_model) $function `` custom<Trailing>($interface) attr-dict",
        directives: &[QUOTED, TRAILING],
        verify: in_module,
    }

    shape {
        props {
            function = "fn": prop::FlatSymbol,
            execution_mode: grammar::ExecutionMode,
            values: props::Words,
        }
    }
    /// Says how an entry point runs, such as the size of its workgroup.
    op ExecutionMode = "spirv.ExecutionMode" {
        opcode: Opcode::ExecutionMode,
        syntax: "$function custom<Quoted>($execution_mode) `` custom<Trailing>($values) attr-dict",
        directives: &[QUOTED, TRAILING],
        verify: in_module,
    }
}

fn parse_module(p: &mut Parser, state: &mut OpState) -> Result {
    if p.peek() == b'@' {
        p.prop(state, Module::PROPS.sym_name)?;
    }
    state.set(p.cx, Module::PROPS.addressing_model, p.enumerant()?);
    state.set(p.cx, Module::PROPS.memory_model, p.enumerant()?);
    if p.eat("requires") {
        p.prop(state, Module::PROPS.vce_triple)?;
    }
    p.attr_dict_with_keyword(state)?;
    p.region(state, &[]).map(drop)
}

fn print_module(p: &mut Printer, op: OpRef) {
    let module = Module(op);
    if let Some(name) = module.sym_name() {
        p.text(" ").symbol(name);
    }
    p.text(" ").enumerant(module.addressing_model()).text(" ").enumerant(module.memory_model());
    if let Some(vce) = module.vce_triple() {
        p.text(" requires ").attr(vce);
    }
    p.attr_dict_with_keyword(op, &["sym_name", "addressing_model", "memory_model", "vce_triple"]);
    p.text(" ").region(op, module.contents(), RegionStyle::LABELLED);
}

fn check_dialect(op: OpRef) -> Result {
    ensure!(op.def().name.starts_with("spirv."), op, "is in a `spirv.module`, which holds only `spirv` ops");
    Ok(())
}

fn verify_module(_: &Verifier, op: OpRef) -> Result {
    let Some(block) = Module(op).contents().entry() else { return Ok(()) };
    let symbols = SymbolTable::of(block.body);
    let mut offered = FxHashSet::default();
    for inner in block.ops() {
        check_dialect(inner)?;
        if let Some(function) = inner.cast::<Func>() {
            check_function(function)?;
        } else if let Some(entry) = inner.cast::<EntryPoint>() {
            check_entry_point(entry, &symbols)?;
            let is_new = offered.insert((entry.function(), entry.execution_model(), entry.attrs()));
            ensure!(is_new, entry, "repeats an earlier entry point");
        }
    }
    Ok(())
}

fn check_function(function: Func) -> Result {
    let linkage = function.linkage_attributes().and_then(|attr| Linkage::get(function.cx(), attr));
    let is_imported = linkage.is_some_and(|linkage| linkage.linkage_type() == LinkageType::Import);
    ensure!(
        is_imported || !function.contents().is_empty(),
        function,
        "has no body, so it needs `linkage_attributes` of the type `Import`"
    );
    if !function.contents().body.may_have(|def| def.dialect() != "spirv") {
        return Ok(());
    }
    function.contents().blocks().flat_map(|block| block.ops()).try_for_each(check_dialect)
}

fn check_entry_point(entry: EntryPoint, symbols: &SymbolTable) -> Result {
    let check = |name, wanted: &OpDef| {
        let fits = symbols.lookup(entry.body, name).is_some_and(|op| op.kind() == wanted.kind);
        ensure!(fits, entry, "names `{}`, which is no `{}` here", entry.cx().show_symbol(name), wanted.name);
        Ok(())
    };
    check(entry.function(), Func::DEF)?;
    entry.interface().into_iter().try_for_each(|name| check(name, GlobalVariable::DEF))
}
