//! Functions, calls and returns.

use spirel_ir::interfaces::{Call, Callee, FunctionExit};
use grammar::{Decoration, FunctionControl};

use super::variable::{element_of_array, is_physical_pointer};
use crate::prelude::*;
use crate::syntax::{print_quoted, quoted};
use crate::{Linkage, argument_decorations};

const RETURN: FunctionExit = FunctionExit::Return {
    branch: |b, values, target| _ = super::Branch::build(b, values, target),
};

ops! {
    family FUNCTION_OPS;

    shape {
        props {
            sym_name: prop::SymbolName,
            function_type: prop::Signature,
            function_control: FunctionControl,
        }
        options {
            arg_attrs: Option<prop::Dicts>,
            res_attrs: Option<prop::Dicts>,
            linkage_attributes: Option<Linkage<'static>>,
        }
        regions { contents: ANY_BLOCKS }
    }
    /// A function, or an imported one if its region is empty.
    op Func = "spirv.func" {
        opcode: Opcode::Function,
        traits: [Isolated, FunctionLike, DefinesSymbol, AllocationScope],
        parse: parse_func,
        print: print_func,
        verify: verify_func,
    }

    shape {
        operands { arguments: [VALUE] }
        props { callee: prop::FlatSymbol }
        options { arg_attrs: Option<prop::Dicts>, res_attrs: Option<prop::Dicts> }
        results { return_value: (VALUE?) }
    }
    /// Calls a function of the module.
    op FunctionCall = "spirv.FunctionCall" {
        opcode: Opcode::FunctionCall,
        call: |op| Call {
            callee: Callee::Symbol(FunctionCall(op).callee()),
            arguments: FunctionCall(op).arguments(),
        },
        syntax: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)",
        verify: verify_call,
    }

    shape {
        with { traits: [Pure, Terminator, ReturnLike], function_exit: RETURN, verify: verify_return }
    }
    /// Leaves a function that has no result.
    op Return = "spirv.Return" { opcode: Opcode::Return, syntax: "attr-dict" }

    shape {
        operands { value: VALUE }
        with { traits: [Pure, Terminator, ReturnLike], function_exit: RETURN, verify: verify_return }
    }
    /// Leaves a function with its result.
    op ReturnValue = "spirv.ReturnValue" {
        opcode: Opcode::ReturnValue,
        syntax: "$value attr-dict `:` type($value)",
    }
}

fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    p.prop(state, Func::PROPS.sym_name)?;
    let signature = p.signature(state)?;
    state.set(p.cx, Func::PROPS.function_control, quoted(p)?);
    p.attr_dict_with_keyword(state)?;
    p.function_body(state, &signature)
}

fn print_func(p: &mut Printer, op: OpRef) {
    print_quoted(p.text(" ").symbol(Func(op).sym_name()).signature(op), Func(op).function_control());
    print_attrs_and_body(p, op);
}

/// What follows the signature of a function or a graph.
pub(super) fn print_attrs_and_body(p: &mut Printer, op: OpRef) {
    p.attr_dict_with_keyword(op, &["sym_name", "function_type", "function_control", "arg_attrs", "res_attrs"]);
    if !op.region(0).is_empty() {
        p.text(" ").region(op, op.region(0), RegionStyle::UNLABELLED);
    }
}

/// Checks the place of a function or a graph, and the number of its block's arguments.
pub(super) fn check_definition(v: &Verifier, op: OpRef, inputs: &[Type]) -> Result {
    in_module(v, op)?;
    let found = op.region(0).entry().map_or(inputs.len(), |entry| entry.arguments().len());
    expect_count(op, "arguments of its entry block", inputs.len() as u32, found as u32)
}

fn verify_func(v: &Verifier, op: OpRef) -> Result {
    let Some(signature) = op.signature() else { return Ok(()) };
    check_definition(v, op, &signature.inputs)?;
    ensure!(signature.results.len() <= 1, op, "has {} results, but may have only one", signature.results.len());
    for (index, &ty) in signature.inputs.iter().enumerate() {
        let Some(wanted @ [aliased, restrict]) = aliasing_choice(v.cx, ty) else { continue };
        // An imported argument has what its binary had.
        if op.argument_attrs(index).entry(v.cx, crate::extended::ARGUMENT_DECORATIONS).is_some() {
            continue;
        }
        ensure!(
            argument_decorations(v.cx, op.argument_attrs(index)).any(|found| wanted.contains(&found)),
            op,
            "reaches a physical pointer through argument {index}, which so needs `{aliased:?}` or `{restrict:?}`"
        );
    }
    Ok(())
}

/// The decorations of which an argument of this type needs one.
pub fn aliasing_choice(cx: &Context, ty: Type) -> Option<[Decoration; 2]> {
    let pointee = ty.pointee(cx)?;
    if pointee.as_pointer(cx).is_some() {
        return is_physical_pointer(cx, pointee).then_some([Decoration::AliasedPointer, Decoration::RestrictPointer]);
    }
    let element = element_of_array(cx, pointee);
    let pointer = if element == pointee { ty } else { element };
    is_physical_pointer(cx, pointer).then_some([Decoration::Aliased, Decoration::Restrict])
}

/// Checks that `found`, the types that `op` `verb`, are those that its function has.
pub(super) fn check_types(op: OpRef, verb: &str, wanted: &[Type], found: impl Iterator<Item = Type> + Clone) -> Result {
    let cx = op.cx();
    let wanted = wanted.iter().copied();
    ensure!(
        found.clone().eq(wanted.clone()),
        op,
        "{verb} ({}), but ({}) is declared",
        cx.show_types(found),
        cx.show_types(wanted)
    );
    Ok(())
}

fn verify_call(v: &Verifier, op: OpRef) -> Result {
    in_function(v, op)?;
    let callee: Func = symbol(v, op, FunctionCall(op).callee(), "spirv.func")?;
    let Some(signature) = callee.signature() else { return Ok(()) };
    check_types(op, "passes", &signature.inputs, op.operand_types())?;
    check_types(op, "takes back", &signature.results, op.result_types())
}

fn verify_return(v: &Verifier, op: OpRef) -> Result {
    // A function of another dialect is amid a conversion, and its type may still be the old one.
    let signature = enclosing_function(v, op)?.cast::<Func>().and_then(|function| function.signature());
    signature.map_or(Ok(()), |signature| check_types(op, "returns", &signature.results, op.operand_types()))
}
