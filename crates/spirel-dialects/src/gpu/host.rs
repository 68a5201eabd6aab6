//! What the host asks of a device, other than launches.

use spirel_ir::prelude::*;
use spirel_ir::text::{Arg, Directive};

use crate::memref::check_allocation;
use crate::rules::{check_compatible_shapes, check_same_element};
use crate::syntax::name_as_declared;

records! {
    /// Stands for work that may still be running.
    ty AsyncToken = "gpu.async.token" {};
}

pub(super) const TOKEN: Constraint =
    Constraint::new("!gpu.async.token", |cx, ty| AsyncToken::get(cx, ty).is_some())
        .exactly(AsyncToken::make);
const UNRANKED: Constraint =
    Constraint::new("an unranked memref", |cx, ty| ty.is_memref(cx) && ty.rank(cx).is_none());

/// `async [%token, ...]`; each part may be missing.
pub(super) const ASYNC: Directive =
    Directive { name: "Async", parse: parse_async, print: print_async };

ops! {
    family HOST;

    shape { operands { async_dependencies: [TOKEN] } results { async_token: (TOKEN?) } }
    /// Waits for other work, or joins it into one token.
    op Wait = "gpu.wait" {
        traits: [SideEffects],
        syntax: "custom<Async>(type($async_token), $async_dependencies) attr-dict",
        directives: &[ASYNC],
    }

    shape {
        operands { async_dependencies: [TOKEN], dynamic_sizes: [INDEX], symbol_operands: [INDEX] }
        options { host_shared = "hostShared": prop::Flag }
        results { memref: MEMREF, async_token: (TOKEN?) }
    }
    /// A new buffer on the device.
    op Alloc = "gpu.alloc" {
        traits: [SideEffects],
        allocates: "memref",
        syntax: "custom<Async>(type($async_token), $async_dependencies) \
                 (` ` `host_shared` $host_shared^)? ` ` `(` $dynamic_sizes `)` \
                 (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)",
        directives: &[ASYNC],
        names: name_as_declared,
        verify: |_, op| {
            check_allocation(op, Alloc(op).dynamic_sizes(), Alloc(op).symbol_operands())
        },

    }

    shape {
        operands { async_dependencies: [TOKEN], memref: MEMREF }
        results { async_token: (TOKEN?) }
    }
    /// Frees a buffer on the device.
    op Dealloc = "gpu.dealloc" {
        traits: [SideEffects],
        frees: "memref",
        syntax: "custom<Async>(type($async_token), $async_dependencies) $memref attr-dict \
                 `:` type($memref)",
        directives: &[ASYNC],
    }

    shape {
        operands { async_dependencies: [TOKEN], dst: MEMREF, src: MEMREF }
        results { async_token: (TOKEN?) }
    }
    /// Copies a buffer to, from or on the device.
    op Memcpy = "gpu.memcpy" {
        traits: [SideEffects],
        reads: "src",
        writes: "dst",
        syntax: "custom<Async>(type($async_token), $async_dependencies) $dst `,` $src \
                 `:` type($dst) `,` type($src) attr-dict",
        directives: &[ASYNC],
        verify: verify_memcpy,
    }

    shape {
        operands { async_dependencies: [TOKEN], dst: MEMREF, value: ANY }
        results { async_token: (TOKEN?) }
    }
    /// Fills a buffer on the device.
    op Memset = "gpu.memset" {
        traits: [SideEffects],
        writes: "dst",
        syntax: "custom<Async>(type($async_token), $async_dependencies) $dst `,` $value \
                 `:` type($dst) `,` type($value) attr-dict",
        directives: &[ASYNC],
        verify: |_, op| check_same_element(op, Memset(op).dst(), Memset(op).value()),
    }

    shape { operands { value: UNRANKED } with { syntax: "$value attr-dict `:` type($value)" } }
    /// Lets the device reach a buffer of the host.
    op HostRegister = "gpu.host_register";
    /// Ends what `gpu.host_register` allowed.
    op HostUnregister = "gpu.host_unregister";

    shape { operands { dev_index: I32 } }
    /// Chooses the device for the ops that follow.
    op SetDefaultDevice = "gpu.set_default_device" {
        traits: [SideEffects],
        syntax: "attr-dict $dev_index",
    }
}

/// Reads `async`, if it comes next, and gives the type of the token.
pub(super) fn parse_async_keyword(p: &mut Parser) -> Result<Option<Type>> {
    let loc = p.loc();
    let is_async = p.eat("async");
    ensure!(!is_async || p.named_results > 0, loc, "an `async` op needs a name for its token");
    Ok(is_async.then(|| AsyncToken::make(p.cx)))
}

fn parse_async<'s>(p: &mut Parser<'s>, draft: &mut Draft<'s, '_>, args: &[Arg]) -> Result {
    draft.set_types(args[0], parse_async_keyword(p)?.as_slice())?;
    if p.at("[") { draft.set_operands(args[1], &p.operands_in("[", "]")?) } else { Ok(()) }
}

fn print_async(p: &mut Printer, op: OpRef, args: &[Arg]) {
    let is_async = args[0].values(op).next().is_some();
    let dependencies = op.operand_group(0);
    if is_async {
        p.text("async");
    }
    if !dependencies.is_empty() {
        p.text(if is_async { " [" } else { "[" }).values(dependencies).text("]");
    }
}

fn verify_memcpy(_: &Verifier, op: OpRef) -> Result {
    check_same_element(op, Memcpy(op).dst(), Memcpy(op).src())?;
    check_compatible_shapes(op, Memcpy(op).dst(), Memcpy(op).src())
}
