//! The `func` dialect: functions and calls.

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

pub static DIALECT: Dialect = Dialect { families: &[FUNC], ..Dialect::named("func") };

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
        parents: &["func.func"],
        syntax: "attr-dict ($values^ `:` type($values))?",
        verify: verify_return,
    }

    shape {
        operands { arguments: [ANY] }
        props { callee: prop::FlatSymbol }
        options { arg_attrs: Option<prop::Dicts>, res_attrs: Option<prop::Dicts>, no_inline: prop::Flag }
        results { outputs: [ANY] }
    }
    /// Calls a function by its name.
    op Call = "func.call" {
        syntax: "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)",
        verify: verify_call,
    }
}

fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    if let Some(word) = ["public", "private", "nested"].into_iter().find(|word| p.eat(word)) {
        state.set(p.cx, Func::PROPS.sym_visibility, Some(p.cx.string(word)));
    }
    p.prop(state, Func::PROPS.sym_name)?;
    let signature = p.signature(state)?;
    p.attr_dict_with_keyword(state)?;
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
    let (declared, found) =
        (op.signature().map_or(0, |ty| ty.inputs.len()), entry.arguments().len());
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

fn verify_call(v: &Verifier, op: OpRef) -> Result {
    let (cx, name) = (v.cx, Call(op).callee());
    let Some(callee) = v.lookup(&[name]).and_then(OpRef::cast::<Func>) else {
        return Err(
            op.error(format!("calls `{}`, which is no `func.func` here", cx.show_symbol(name)))
        );
    };
    let matches = callee.signature().is_some_and(|ty| {
        op.operand_types().eq(ty.inputs.iter().copied())
            && op.result_types().eq(ty.results.iter().copied())
    });
    ensure!(
        matches,
        op,
        "does not fit `{}`, whose type is {}",
        cx.show_symbol(name),
        cx.show(callee.function_type())
    );
    Ok(())
}
