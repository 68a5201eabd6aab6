//! Modules and functions that run on a device, and the memory that is attributed to them.

use spirel_ir::prelude::*;
use spirel_ir::{BlockRef, prop_types};

use super::binary::{is_handler, is_target};
use super::{AddressSpace, KERNEL_ATTR, Sizes};
use crate::func::verify_return;
use crate::memref::{BYTES, memref_of};
use crate::syntax::Arguments;

/// Says how many of the attributions of a function or a launch are in workgroup memory.
pub const WORKGROUP_ATTRIBUTIONS_ATTR: &str = "workgroup_attributions";

prop_types! {
    /// The devices that a module is to be compiled for.
    Targets<'a>: &'a [Attr] = "an array of one or more targets", Full,
        targets, |cx, targets| cx.array(targets.iter().copied());
}

const PRINTABLE: Constraint =
    Constraint::new("an integer, index or a float", |cx, ty| ty.is_scalar(cx));

ops! {
    family FUNCTIONS;

    shape {
        props { sym_name: prop::SymbolName }
        options {
            targets: Option<Targets>,
            offloading_handler = "offloadingHandler": Option<prop::Any>,
        }
        regions { contents: ONE_BLOCK }
    }
    /// Holds the functions and globals that are compiled together for a device.
    op Module = "gpu.module" {
        traits: [
            Isolated, NoTerminator, NoRegionArguments, GraphRegions, HoldsSymbols, DefinesSymbol,
        ],
        syntax: "$sym_name (`<` $offloading_handler^ `>`)? ($targets^)? attr-dict-with-keyword \
                 $contents",
        verify: verify_module,
    }

    shape {
        props { function_type: prop::Signature }
        options {
            arg_attrs: Option<prop::Dicts>,
            res_attrs: Option<prop::Dicts>,
            workgroup_attrib_attrs: Option<prop::Dicts>,
            private_attrib_attrs: Option<prop::Dicts>,
            known_block_size: Option<Sizes>,
            known_grid_size: Option<Sizes>,
            known_cluster_size: Option<Sizes>,
        }
        regions { contents: ANY_BLOCKS }
    }
    /// A kernel, or a function that kernels call. Its name is the attribute `sym_name`.
    op Func = "gpu.func" {
        traits: [Isolated, FunctionLike, DefinesSymbol, AffineScope, AllocationScope],
        parents: &["gpu.module"],
        parse: parse_func,
        print: print_func,
        verify: verify_func,
    }

    shape { operands { values: [ANY] } }
    /// Leaves a function with these results.
    op Return = "gpu.return" {
        traits: [Pure, Terminator, ReturnLike],
        function_exit: crate::func::RETURN,
        parents: &["gpu.func"],
        syntax: "attr-dict ($values^ `:` type($values))?",
        verify: verify_return,
    }

    shape { results { result_memref: BYTES } }
    /// The workgroup memory whose size the launch chooses.
    op DynamicSharedMemory = "gpu.dynamic_shared_memory" {
        traits: [Pure, KernelOnly],
        syntax: "attr-dict `:` type($result_memref)",
        verify: verify_shared_memory,
    }

    shape { operands { args: [PRINTABLE] } props { format: prop::Str } }
    /// Prints from a kernel, as C's `printf` does.
    op Printf = "gpu.printf" {
        traits: [SideEffects],
        syntax: "$format attr-dict (`,` $args^ `:` type($args))?",
    }
}

impl<'a> Func<'a> {
    pub fn sym_name(self) -> Attr {
        self.symbol_name().expect("the function is verified")
    }

    pub fn is_kernel(self) -> bool {
        self.attr(KERNEL_ATTR).is_some()
    }

    /// The arguments that its type lists: values of its own body.
    pub fn arguments(self) -> &'a [Value] {
        &self.contents().arguments()[..self.signature().map_or(0, |ty| ty.inputs.len())]
    }

    /// The buffers that the threads of a block share.
    pub fn workgroup_attributions(self) -> &'a [Value] {
        attributions(self.0, self.arguments().len())[0]
    }

    /// The buffers that each thread has to itself.
    pub fn private_attributions(self) -> &'a [Value] {
        attributions(self.0, self.arguments().len())[1]
    }
}

fn targets(cx: &Context, attr: Attr) -> Option<&[Attr]> {
    attr.as_array(cx).filter(|all| !all.is_empty() && all.iter().all(|&one| is_target(cx, one)))
}

const ATTRIBUTION_KINDS: [(&str, &str, AddressSpace); 2] = [
    ("workgroup", "workgroup_attrib_attrs", AddressSpace::Workgroup),
    ("private", "private_attrib_attrs", AddressSpace::Private),
];

fn workgroup_count(op: OpRef) -> usize {
    op.attr(WORKGROUP_ATTRIBUTIONS_ATTR).and_then(|count| count.as_int(op.cx())).unwrap_or(0)
        as usize
}

/// The workgroup and private buffers, which follow `first` other arguments of the entry block.
pub(super) fn attributions(op: OpRef<'_>, first: usize) -> [&[Value]; 2] {
    op.region(0).arguments()[first..].split_at(workgroup_count(op)).into()
}

/// `workgroup(%a : type, ...) private(...)`; each may be missing.
pub(super) fn parse_attributions<'s>(
    p: &mut Parser<'s>,
    state: &mut OpState,
    arguments: &mut Arguments<'s>,
) -> Result {
    let cx = p.cx;
    for (keyword, attrs_name, space) in ATTRIBUTION_KINDS {
        let first = arguments.len();
        let with_attrs = state.def.prop_index(attrs_name).is_some();
        if p.eat(keyword) {
            p.list("(", ")", |p| p.argument(with_attrs).map(|argument| arguments.push(argument)))?;
        }
        let dicts = arguments[first..].iter().map(|argument| argument.attrs);
        if space == AddressSpace::Workgroup {
            state.set_named(cx, WORKGROUP_ATTRIBUTIONS_ATTR, cx.int(Type::I64, dicts.len() as i64));
        }
        if dicts.clone().any(|dict| dict != Attr::EMPTY_DICT) {
            state.set_named(cx, attrs_name, cx.array(dicts));
        }
    }
    Ok(())
}

pub(super) fn print_attributions(p: &mut Printer, op: OpRef, first: usize) {
    let entry: BlockRef = op.region(0).block();
    for ((keyword, attrs_name, _), buffers) in
        ATTRIBUTION_KINDS.into_iter().zip(attributions(op, first))
    {
        if buffers.is_empty() {
            continue;
        }
        let dicts = op.attr(attrs_name).and_then(|dicts| dicts.as_array(p.cx)).unwrap_or_default();
        write!(p, " {keyword}(").separated(buffers.iter().enumerate(), |p, (at, &buffer)| {
            p.value(buffer).text(" : ").ty(entry.body.ty(buffer));
            p.optional_dict(dicts.get(at).copied().unwrap_or(Attr::EMPTY_DICT))
        });
        p.text(")");
    }
}

pub(super) fn check_attributions(op: OpRef, first: usize) -> Result {
    let entry = op.region(0).entry().ok_or_else(|| op.error("needs a body"))?;
    let cx = op.cx();
    let found = entry.arguments().len();
    let wanted = first.saturating_add(workgroup_count(op));
    ensure!(found >= wanted, op, "needs at least {wanted} arguments in its body, but has {found}");
    for ((keyword, _, space), buffers) in ATTRIBUTION_KINDS.into_iter().zip(attributions(op, first))
    {
        for ty in buffers.iter().map(|&buffer| entry.body.ty(buffer)) {
            let stated =
                ty.as_memref(cx).map(|memref| memref.space.and_then(|space| space.as_enum(cx)));
            let fits = stated
                .is_some_and(|stated| stated.is_none_or(|stated: AddressSpace| stated == space));
            ensure!(
                fits,
                op,
                "needs a memref in {keyword} memory as an attribution, not {}",
                cx.show(ty)
            );
        }
    }
    Ok(())
}

fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_named(p.cx, "sym_name", p.symbol_name()?);
    let loc = p.loc();
    let signature = p.signature(state)?;
    let are_named = signature.has_names() || signature.arguments.is_empty();
    ensure!(are_named, loc, "the arguments of a `gpu.func` need names");
    let mut arguments = Arguments::from_vec(signature.arguments);
    parse_attributions(p, state, &mut arguments)?;
    if p.eat("kernel") {
        state.set_named(p.cx, KERNEL_ATTR, Attr::UNIT);
    }
    p.attr_dict_with_keyword(state)?;
    p.region(state, &arguments).map(drop)
}

fn print_func(p: &mut Printer, op: OpRef) {
    let func = Func(op);
    p.text(" ").symbol(func.sym_name()).signature(op);
    p.inside(op, |p| print_attributions(p, op, func.arguments().len()));
    if func.is_kernel() {
        p.text(" kernel");
    }
    let elided = [
        "sym_name",
        "function_type",
        "arg_attrs",
        "res_attrs",
        "workgroup_attrib_attrs",
        "private_attrib_attrs",
        WORKGROUP_ATTRIBUTIONS_ATTR,
        KERNEL_ATTR,
    ];
    p.attr_dict_with_keyword(op, &elided).text(" ").region(
        op,
        func.contents(),
        RegionStyle::UNLABELLED,
    );
}

fn verify_module(v: &Verifier, op: OpRef) -> Result {
    let fits = Module(op).offloading_handler().is_none_or(|attr| is_handler(v.cx, attr));
    ensure!(fits, op, "needs an offloading handler such as `#gpu.select_object`");
    Ok(())
}

fn verify_func(_: &Verifier, op: OpRef) -> Result {
    let Some(signature) = op.signature() else { return Ok(()) };
    ensure!(
        !Func(op).is_kernel() || signature.results.is_empty(),
        op,
        "is a kernel, so it cannot have results"
    );
    check_attributions(op, signature.inputs.len())
}

fn verify_shared_memory(v: &Verifier, op: OpRef) -> Result {
    let memref = memref_of(op, op.result(0));
    let is_shared = memref.space == Some(v.cx.enum_attr(AddressSpace::Workgroup));
    ensure!(is_shared, op, "must give a memref in `#gpu.address_space<workgroup>`");
    ensure!(!memref.has_static_shape(), op, "must give a memref of dynamic size");
    Ok(())
}
