//! The `func` dialect: functions and calls.

use spirel_ir::Dialect;
use spirel_ir::interfaces::{self, Callee, FunctionExit};
use spirel_ir::prelude::*;

use crate::rules::{check_type, check_types};

pub static DIALECT: Dialect = Dialect {
    families: &[FUNC],
    constant: Some(|b, value, ty| Some(Constant::build(b, ty, value.as_flat_symbol(b.cx)?))),
    ..Dialect::named("func")
};

/// A return that becomes a `cf.br` when it is inlined.
pub(crate) const RETURN: FunctionExit = FunctionExit::Return {
    branch: |b, values, target| _ = crate::cf::Branch::build(b, values, target),
};

ops! {
    family FUNC;

    shape {
        props { sym_name: prop::SymbolName, function_type: prop::Signature }
        options {
            sym_visibility: Option<prop::Str>,
            arg_attrs: Option<prop::Dicts>,
            res_attrs: Option<prop::Dicts>,
            no_inline: prop::Flag,
        }
        regions { contents: ANY_BLOCKS }
    }
    /// A function, or a declaration of one if its region is empty.
    op Func = "func.func" {
        traits: [Isolated, FunctionLike, DefinesSymbol, AffineScope, AllocationScope],
        default_dialect: "func",
        parse: parse_func,
        print: print_func,
        verify: verify_func,
    }

    shape { operands { values: [ANY] } }
    /// Leaves a function with these results.
    op Return = "func.return" {
        traits: [Pure, Terminator, ReturnLike],
        function_exit: RETURN,
        parents: &["func.func"],
        syntax: "attr-dict ($values^ `:` type($values))?",
        verify: verify_return,
    }

    shape {
        operands { arguments: [ANY] }
        props { callee: prop::FlatSymbol }
        options {
            arg_attrs: Option<prop::Dicts>,
            res_attrs: Option<prop::Dicts>,
            no_inline: prop::Flag,
        }
        results { outputs: [ANY] }
    }
    /// Calls a function by its name.
    op Call = "func.call" {
        call: |op| interfaces::Call {
            callee: Callee::Symbol(Call(op).callee()),
            arguments: Call(op).arguments(),
        },
        syntax: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)",
        verify: verify_call,
    }

    shape {
        operands { callee: FUNCTION, arguments: [ANY] }
        options { arg_attrs: Option<prop::Dicts>, res_attrs: Option<prop::Dicts> }
        results { outputs: [ANY] }
    }
    /// Calls a function that is a value.
    op CallIndirect = "func.call_indirect" {
        call: |op| interfaces::Call {
            callee: Callee::Value(CallIndirect(op).callee()),
            arguments: CallIndirect(op).arguments(),
        },
        parse: parse_call_indirect,
        print: print_call_indirect,
        verify: |_, op| check_signature(op, CallIndirect(op).arguments(), op.operand_type(0)),
    }

    shape { props { value: prop::FlatSymbol } results { result: ANY } }
    /// A function as a value.
    op Constant = "func.constant" {
        traits: [Pure, ConstantLike],
        syntax: "attr-dict $value `:` type($result)",
        names: |namer, op| namer.name(op.result(0), "f"),
        verify: verify_constant,
    }
}

fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    if let Some(word) = ["public", "private", "nested"].into_iter().find(|word| p.eat(word)) {
        state.set(p.cx, Func::PROPS.sym_visibility, Some(p.cx.string(word)));
    }
    p.prop(state, Func::PROPS.sym_name)?;
    let signature = p.signature(state)?;
    let loc = p.loc();
    let visibility = state.props[Func::PROPS.sym_visibility.index];
    p.attr_dict_with_keyword(state)?;
    let is_unchanged = state.props[Func::PROPS.sym_visibility.index] == visibility;
    ensure!(is_unchanged, loc, "the visibility goes before the name, as in `func.func private @f`");
    p.function_body(state, &signature)
}

fn print_func(p: &mut Printer, op: OpRef) {
    let func = Func(op);
    if let Some(visibility) = func.sym_visibility() {
        p.text(" ").word_or_string(visibility);
    }
    p.text(" ").symbol(func.sym_name()).signature(op);
    p.attr_dict_with_keyword(
        op,
        &["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"],
    );
    if !func.contents().is_empty() {
        p.text(" ").region(op, func.contents(), RegionStyle::UNLABELLED);
    }
}

fn verify_func(v: &Verifier, op: OpRef) -> Result {
    let func = Func(op);
    let Some(entry) = func.contents().entry() else {
        let is_public =
            func.sym_visibility().is_none_or(|word| word.as_str(v.cx) == Some("public"));
        ensure!(!is_public, op, "has no body, so it must be `private` or `nested`");
        return Ok(());
    };
    let declared = op.signature().map_or(0, |ty| ty.inputs.len());
    let found = entry.arguments().len();
    ensure!(declared == found, op, "takes {declared} arguments, but its entry block takes {found}");
    Ok(())
}

/// Checks the operands of a return against the function around it.
pub(crate) fn verify_return(v: &Verifier, op: OpRef) -> Result {
    let Some(signature) = v.parent(op).and_then(OpRef::signature) else { return Ok(()) };
    let wanted = signature.results.iter().copied();
    ensure!(
        op.operand_types().eq(wanted.clone()),
        op,
        "returns ({}), but its function gives ({})",
        v.cx.show_types(op.operand_types()),
        v.cx.show_types(wanted)
    );
    Ok(())
}

fn parse_call_indirect(p: &mut Parser, state: &mut OpState) -> Result {
    let callee = p.operand()?;
    let arguments = p.operands_in("(", ")")?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    state.add_group(p.resolve(callee, p.cx.function_type(&inputs, &results))?);
    state.add_group(&p.resolve_all(&arguments, &inputs, callee.loc)?[..]);
    state.results = results;
    Ok(())
}

fn print_call_indirect(p: &mut Printer, op: OpRef) {
    p.text(" ").value(op.operand(0)).text("(").values(CallIndirect(op).arguments()).text(")");
    p.attr_dict(op, &[]).text(" : ").ty(op.operand_type(0));
}

/// The type of the function that `op` refers to as `name`.
fn function_type(v: &Verifier, op: OpRef, name: Attr) -> Result<Type> {
    let function = v.lookup(&[name]).and_then(OpRef::cast::<Func>);
    function.map(Func::function_type).ok_or_else(|| {
        op.error(format!("refers to `{}`, which is no `func.func` here", v.cx.show_symbol(name)))
    })
}

fn check_signature(op: OpRef, arguments: &[Value], callee: Type) -> Result {
    let Some(callee) = callee.as_function(op.cx()) else { return Ok(()) };
    check_types(op, "its arguments", op.types_of(arguments), callee.inputs.iter().copied())?;
    check_types(op, "its results", op.result_types(), callee.results.iter().copied())
}

fn verify_call(v: &Verifier, op: OpRef) -> Result {
    check_signature(op, op.operands(), function_type(v, op, Call(op).callee())?)
}

fn verify_constant(v: &Verifier, op: OpRef) -> Result {
    check_type(op, "its type", op.result_type(), function_type(v, op, Constant(op).value())?)
}
