//! Running a kernel on a grid of threads.

use spirel_ir::builtin::ModuleOp;
use spirel_ir::prelude::*;
use spirel_ir::text::{Arg, Directive, OperandNames};
use spirel_ir::types::TypeList;

use super::function::{attributions, check_attributions, parse_attributions, print_attributions};
use super::host::{ASYNC, TOKEN, parse_async_keyword};
use super::{AsyncToken, CONTAINER_ATTR, Func, KERNEL_ATTR, Module, WORKGROUP_ATTRIBUTIONS_ATTR};
use crate::rules::check_types;
use crate::syntax::{
    Arguments, Assignments, Values, parse_induction_vars, parse_value, print_assignments,
};

const SIZE: Constraint =
    Constraint::new("index, i32 or i64", |_, ty| matches!(ty, Type::INDEX | Type::I32 | Type::I64));

ops! {
    family LAUNCH;

    shape {
        operands {
            async_dependencies: [TOKEN],
            grid_size_x: INDEX, grid_size_y: INDEX, grid_size_z: INDEX,
            block_size_x: INDEX, block_size_y: INDEX, block_size_z: INDEX,
            cluster_size_x: (INDEX?), cluster_size_y: (INDEX?), cluster_size_z: (INDEX?),
            dynamic_shared_memory_size: (I32?),
        }
        options { module: Option<prop::FlatSymbol>, function: Option<prop::FlatSymbol> }
        results { async_token: (TOKEN?) }
        regions { contents: ANY_BLOCKS }
    }
    /// Runs its region as a kernel.
    op Launch = "gpu.launch" {
        traits: [RecursiveEffects, AffineScope, AllocationScope, KeepsConstants],
        parse: parse_launch,
        print: print_launch,
        verify: verify_launch,
        verify_regions: verify_exits,
    }

    shape {}
    /// Ends the region of `gpu.launch`.
    op TerminatorOp = "gpu.terminator" {
        traits: [Pure, Terminator],
        parents: &["gpu.launch"],
        syntax: "attr-dict",
    }

    shape {
        operands {
            async_dependencies: [TOKEN],
            grid_size_x: SIZE, grid_size_y: SIZE, grid_size_z: SIZE,
            block_size_x: SIZE, block_size_y: SIZE, block_size_z: SIZE,
            cluster_size_x: (SIZE?), cluster_size_y: (SIZE?), cluster_size_z: (SIZE?),
            dynamic_shared_memory_size: (I32?),
            kernel_operands: [ANY],
            async_object: (ANY?),
        }
        props { kernel: prop::SymbolPath }
        results { async_token: (TOKEN?) }
    }
    /// Runs the kernel `@module::@function`.
    op LaunchFunc = "gpu.launch_func" {
        types: &[
            Same("grid_size_x grid_size_y grid_size_z block_size_x block_size_y block_size_z"),
            Same("cluster_size_x cluster_size_y cluster_size_z"),
        ],
        syntax: "custom<Async>(type($async_token), $async_dependencies) \
            (`<` $async_object^ `:` type($async_object) `>`)? $kernel \
            (`clusters` `in` ` ` `(` $cluster_size_x^ `,` $cluster_size_y `,` $cluster_size_z \
            `)`)? \
            `blocks` `in` ` ` `(` $grid_size_x `,` $grid_size_y `,` $grid_size_z `)` \
            `threads` `in` ` ` `(` $block_size_x `,` $block_size_y `,` $block_size_z `)` \
            custom<SizeType>(type($grid_size_x), type($cluster_size_x)) \
            (`dynamic_shared_memory_size` $dynamic_shared_memory_size^)? \
            custom<Args>($kernel_operands, type($kernel_operands)) attr-dict",
        directives: &[
            ASYNC,
            Directive { name: "SizeType", parse: parse_size_type, print: print_size_type },
            Directive { name: "Args", parse: parse_args, print: print_args },
        ],
        verify: verify_launch_func,
    }
}

/// Gives both ops, whose operands begin alike, the same methods.
macro_rules! launch_sizes {
    ($($view:ident)*) => {$(
        impl<'a> $view<'a> {
            pub fn grid_size(self) -> [Value; 3] {
                [self.grid_size_x(), self.grid_size_y(), self.grid_size_z()]
            }

            pub fn block_size(self) -> [Value; 3] {
                [self.block_size_x(), self.block_size_y(), self.block_size_z()]
            }

            pub fn cluster_size(self) -> Option<[Value; 3]> {
                Some([self.cluster_size_x()?, self.cluster_size_y()?, self.cluster_size_z()?])
            }

            fn check_cluster(self) -> Result {
                let any = self.cluster_size_x().or(self.cluster_size_y()).or(self.cluster_size_z());
                let is_whole = any.is_some() == self.cluster_size().is_some();
                ensure!(is_whole, self, "needs all three sizes of a cluster");
                Ok(())
            }
        }
    )*};
}

launch_sizes!(Launch LaunchFunc);

impl<'a> Launch<'a> {
    /// The arguments that come before the attributions, in threes: block ids, thread ids, grid size
    /// and block size; then, if there are clusters, their ids and their size.
    pub fn ids_and_sizes(self) -> &'a [Value] {
        &self.contents().arguments()[..self.id_and_size_count()]
    }

    /// The buffers that the threads of a block share.
    pub fn workgroup_attributions(self) -> &'a [Value] {
        attributions(self.0, self.id_and_size_count())[0]
    }

    /// The buffers that each thread has to itself.
    pub fn private_attributions(self) -> &'a [Value] {
        attributions(self.0, self.id_and_size_count())[1]
    }

    fn id_and_size_count(self) -> usize {
        if self.cluster_size().is_some() { 18 } else { 12 }
    }
}

/// `keyword(%x, %y, %z) in (%width = %a, %height = %b, %depth = %c)`.
#[derive(Default)]
struct Level<'s> {
    ids: Arguments<'s>,
    sizes: Arguments<'s>,
    operands: Values,
}

impl<'s> Level<'s> {
    fn parse(p: &mut Parser<'s>, keyword: &str) -> Result<Self> {
        p.expect(keyword)?;
        let loc = p.loc();
        let ids = parse_induction_vars(p)?;
        let mut sizes = Arguments::new();
        ensure!(ids.len() == 3, loc, "expected 3 names, but found {}", ids.len());
        p.expect("in")?;
        let operands = Assignments::parse(p)?.resolve(p, &[Type::INDEX; 3], &mut sizes, loc)?;
        Ok(Self { ids, sizes, operands })
    }
}

fn parse_launch(p: &mut Parser, state: &mut OpState) -> Result {
    state.results.extend(parse_async_keyword(p)?);
    let dependencies = if p.at("[") { p.operands_in("[", "]")? } else { OperandNames::new() };
    state.add_group(&p.resolve_as(&dependencies, AsyncToken::make(p.cx))?[..]);
    let clusters = if p.at("clusters") { Level::parse(p, "clusters")? } else { Level::default() };
    let blocks = Level::parse(p, "blocks")?;
    let threads = Level::parse(p, "threads")?;
    for level in [&blocks, &threads, &clusters] {
        (0..3).for_each(|axis| state.add_group(level.operands.get(axis).copied()));
    }
    let has_shared = p.eat("dynamic_shared_memory_size");
    state.add_group(has_shared.then(|| parse_value(p, Type::I32)).transpose()?);
    for (keyword, prop) in [("module", Launch::PROPS.module), ("function", Launch::PROPS.function)]
    {
        if p.eat(keyword) {
            p.between("(", ")", |p| p.prop(state, prop))?;
        }
    }
    let triples =
        [blocks.ids, threads.ids, blocks.sizes, threads.sizes, clusters.ids, clusters.sizes];
    let mut arguments = triples.into_iter().flatten().collect();
    parse_attributions(p, state, &mut arguments)?;
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

fn print_launch(p: &mut Printer, op: OpRef) {
    let this = Launch(op);
    let arguments = Launch(op).ids_and_sizes();
    if this.async_token().is_some() {
        p.text(" async");
    }
    if !this.async_dependencies().is_empty() {
        p.text(" [").values(this.async_dependencies()).text("]");
    }
    let levels = [
        ("clusters", 12, 15, this.cluster_size()),
        ("blocks", 0, 6, Some(this.grid_size())),
        ("threads", 3, 9, Some(this.block_size())),
    ];
    for (keyword, ids, sizes, operands) in levels {
        if let Some(operands) = operands {
            write!(p, " {keyword}(").values(&arguments[ids..ids + 3]).text(") in ");
            print_assignments(p, &arguments[sizes..], &operands);
        }
    }
    if let Some(size) = this.dynamic_shared_memory_size() {
        p.text(" dynamic_shared_memory_size ").value(size);
    }
    for (keyword, name) in [("module", this.module()), ("function", this.function())] {
        if let Some(name) = name {
            write!(p, " {keyword}(").symbol(name).text(")");
        }
    }
    print_attributions(p, op, arguments.len());
    p.text(" ").region(op, this.contents(), RegionStyle::UNLABELLED);
    p.attr_dict(op, &["module", "function", WORKGROUP_ATTRIBUTIONS_ATTR]);
}

fn verify_launch(_: &Verifier, op: OpRef) -> Result {
    let this = Launch(op);
    this.check_cluster()?;
    check_attributions(op, this.id_and_size_count())?;
    let all_index = op.types_of(this.ids_and_sizes()).all(|ty| ty == Type::INDEX);
    ensure!(all_index, op, "needs `index` as the type of its ids and sizes");
    Ok(())
}

fn verify_exits(_: &Verifier, op: OpRef) -> Result {
    let mut ends = op.region(0).blocks().filter_map(|block| block.last());
    match ends.find(|end| {
        end.has(Terminator) && end.successors().is_empty() && end.kind() != TerminatorOp::KIND
    }) {
        Some(end) => Err(end.error("cannot end a `gpu.launch`; `gpu.terminator` does")),
        None => Ok(()),
    }
}

fn parse_size_type(p: &mut Parser, draft: &mut Draft, args: &[Arg]) -> Result {
    let ty = if p.at(":") { p.colon_type()? } else { Type::INDEX };
    let clusters = draft.operands(args[1]).len();
    draft.set_types(args[0], &[ty])?;
    draft.set_types(args[1], &[ty][..clusters])
}

fn print_size_type(p: &mut Printer, op: OpRef, args: &[Arg]) {
    for ty in args[0].types(op).filter(|&ty| ty != Type::INDEX) {
        p.text(": ").ty(ty);
    }
}

fn parse_args<'s>(p: &mut Parser<'s>, draft: &mut Draft<'s, '_>, args: &[Arg]) -> Result {
    let mut names = OperandNames::new();
    let mut types = TypeList::new();
    if p.eat("args") {
        p.list("(", ")", |p| {
            names.push(p.operand()?);
            p.colon_type().map(|ty| types.push(ty))
        })?;
    }
    draft.set_operands(args[0], &names)?;
    draft.set_types(args[1], &types)
}

fn print_args(p: &mut Printer, op: OpRef, _: &[Arg]) {
    if let operands @ [_, ..] = LaunchFunc(op).kernel_operands() {
        p.text("args(")
            .separated(operands, |p, &value| p.value(value).text(" : ").ty(op.ty(value)));
        p.text(")");
    }
}

fn verify_launch_func(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let this = LaunchFunc(op);
    let is_module = |op: OpRef| op.kind() == ModuleOp::KIND;
    let container = v.ancestors(op).find(|&outer| is_module(outer));
    let is_allowed = container.is_some_and(|module| module.attr(CONTAINER_ATTR).is_some());
    ensure!(is_allowed, op, "must be in a module that has the attribute `{CONTAINER_ATTR}`");
    this.check_cluster()?;
    let path = this.kernel();
    let name = || path.iter().map(|&name| cx.show_symbol(name)).collect::<Vec<_>>().join("::");
    let holder = v.lookup_from(&path[..1], is_module).map(OpRef::kind);
    if holder == Some(super::Binary::KIND) {
        // Its kernels are bytes, which only a driver reads.
        return Ok(());
    }
    ensure!(
        holder == Some(Module::KIND),
        op,
        "launches `{}`, which is in no `gpu.module` or `gpu.binary` here",
        name()
    );
    let kernel = v.lookup_from(path, is_module).filter(|kernel| kernel.has(FunctionLike));
    let kernel =
        kernel.ok_or_else(|| op.error(format!("launches `{}`, which is no function", name())))?;
    ensure!(
        kernel.attr(KERNEL_ATTR).is_some(),
        op,
        "launches `{}`, which is not marked as a kernel",
        name()
    );
    // A kernel that is lowered already takes converted types.
    let Some(signature) = kernel.signature().filter(|_| kernel.kind() == Func::KIND) else {
        return Ok(());
    };
    check_types(
        op,
        "its arguments",
        op.types_of(this.kernel_operands()),
        signature.inputs.iter().copied(),
    )
}
