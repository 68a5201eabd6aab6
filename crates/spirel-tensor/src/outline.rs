//! Moving the region of each `gpu.launch` into a kernel of its own.

use rustc_hash::FxHashSet;
use spirel_dialects::{arith, gpu, memref};
use spirel_ir::builtin::ModuleOp;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::prelude::*;
use spirel_ir::text::{Parser, parse_fragment};
use spirel_ir::{LazyDef, Mapping, Module, Position, SymbolTable};

use spirel_ir::for_each_reference;

pub static OUTLINE_KERNELS: Pass = Pass {
    anchor: Some("builtin.module"),
    options: &[PassOption::new(
        "data-layout-str",
        OptionKind::Text,
        "",
        "The `dlti.dl_spec` of each new `gpu.module`.",
    )],
    ..Pass::new(
        "gpu-kernel-outlining",
        "Replaces each `gpu.launch` by a `gpu.launch_func` of a new kernel in a `gpu.module`.",
        |run| {
            let module = run.op();
            let text = run.options.text("data-layout-str");
            let layout =
                (!text.is_empty()).then(|| parse_fragment(run.cx, text, Parser::attr)).transpose();
            let layout = layout.map_err(|error| {
                module.error(format!("cannot have this data layout: {}", error.message()))
            })?;
            let module = module.id;
            outline_in(run.cx, &mut run.module.body, module, layout);
            Ok(())
        },
    )
};

pub static SINK_INTO_LAUNCHES: Pass = Pass::new(
    "gpu-launch-sink-index-computations",
    "Repeats in each `gpu.launch` the constants that it uses, and what follows from its other \
     inputs \
     by `memref.dim`, `arith.cmpi` and `arith.select`, so that they need not be passed to it.",
    |run| {
        run.body().for_each_body(&|_, body| {
            sink_into_launches(body, &|op| {
                op.has(ConstantLike)
                    || matches!(
                        op.kind(),
                        memref::Dim::KIND | arith::CmpI::KIND | arith::Select::KIND
                    )
            });
            Ok(())
        })
    },
);

/// The ops that give the arguments of a launch's region, three each.
const ID_OPS: [&LazyDef; 6] = [
    gpu::BlockId::DEF,
    gpu::ThreadId::DEF,
    gpu::GridDim::DEF,
    gpu::BlockDim::DEF,
    gpu::ClusterId::DEF,
    gpu::ClusterDim::DEF,
];

/// Replaces each `gpu.launch` by a `gpu.launch_func`. Constants become part of the kernel.
pub fn outline_kernels(module: &mut Module) -> Result {
    let cx = module.cx().clone();
    let op = module.op().id;
    module.body.for_each_body(&|_, body| {
        sink_into_launches(body, &|op| op.has(ConstantLike));
        Ok(())
    })?;
    if module.op().kind() == ModuleOp::KIND {
        outline_in(&cx, &mut module.body, op, None);
    }
    Ok(())
}

fn launches(body: &Body) -> Vec<Op> {
    let mut found = Vec::new();
    body.walk(&mut |op| found.extend(op.cast::<gpu::Launch>().map(|launch| launch.id)));
    found
}

/// The values from outside a launch that its region uses, in the order of their first uses.
fn captured(launch: OpRef) -> Vec<Value> {
    let mut seen = FxHashSet::default();
    let mut used = Vec::new();
    launch.walk_deep(&mut |op| {
        if std::ptr::eq(op.body, launch.body) {
            let blocks =
                op.regions().filter(|_| op.nested().is_none()).flat_map(|region| region.blocks());
            seen.extend(blocks.flat_map(|block| block.arguments()).copied());
            if op.id != launch.id {
                seen.extend(op.results());
                used.extend_from_slice(op.operands());
            }
        }
    });
    used.retain(|&value| seen.insert(value));
    used
}

fn sink_into_launches(body: &mut Body, is_cheap: &dyn Fn(OpRef) -> bool) {
    for launch in launches(body) {
        let region = body.op(launch).region(0);
        let mut map = Mapping::default();
        let mut users = Vec::new();
        region.walk(&mut |op| users.push(op.id));
        let start = Position::start(body, region.block().id);
        for op in worth_sinking(body.op(launch), is_cheap) {
            body.copy_op(None, op, start, &mut map);
        }
        for user in users {
            for index in 0..body.op(user).operands().len() {
                body.set_operand(user, index, map.value(body.op(user).operand(index)));
            }
        }
    }
}

/// The cheap ops that give inputs of a launch from constants and its other inputs, with those
/// constants.
fn worth_sinking(launch: OpRef, is_cheap: &dyn Fn(OpRef) -> bool) -> Vec<Op> {
    let body = launch.body;
    let inputs = captured(launch);
    let available: FxHashSet<_> = inputs.iter().collect();
    let mut seen = FxHashSet::default();
    let constant = |value: &Value| body.defining_op(*value).filter(|op| op.has(ConstantLike));
    let is_at_hand = |value| available.contains(value) || constant(value).is_some();
    let sources = inputs.iter().filter_map(|&input| body.defining_op(input));
    let cheap = sources.filter(|&op| is_cheap(op) && op.operands().iter().all(is_at_hand));
    let all = cheap.flat_map(|op| op.operands().iter().filter_map(constant).chain([op]));
    all.map(|op| op.id).filter(|&op| seen.insert(op)).collect()
}

fn outline_in(cx: &Context, outer: &mut Body, module: Op, layout: Option<Attr>) {
    let body = outer.nested_mut(module);
    let mut outliner = Outliner::new(cx, body, layout);
    let members: Vec<_> =
        outliner.body.entry().into_iter().flat_map(|block| block.ops()).map(|op| op.id).collect();
    let mut has_launches = false;
    for member in members {
        let op = outliner.body.op(member);
        if op.kind() == ModuleOp::KIND {
            outline_in(cx, outliner.body, member, layout);
        } else if let Some(host) = op.nested().filter(|_| op.has(FunctionLike)) {
            let position = Position::after(op);
            for launch in launches(host) {
                has_launches |= outliner.outline(member, launch, position).is_some();
            }
        }
    }
    if has_launches {
        outer.set_attr(module, gpu::CONTAINER_ATTR, Some(Attr::UNIT));
    }
}

pub(crate) struct Outliner<'a> {
    pub cx: &'a Context,
    /// That of the module.
    pub body: &'a mut Body,
    symbols: SymbolTable,
    /// The number that the next name to clash gets.
    suffix: usize,
    /// The `dlti.dl_spec` of each new module.
    layout: Option<Attr>,
}

impl<'a> Outliner<'a> {
    pub fn new(cx: &'a Context, body: &'a mut Body, layout: Option<Attr>) -> Self {
        Self { cx, symbols: SymbolTable::of(body), suffix: 0, layout, body }
    }

    /// Puts `kernel` in the `gpu.module` that is stated, or else in a new one at `position`, with
    /// all that it calls. Returns the path to it.
    pub fn add_kernel(
        &mut self,
        mut kernel: OpState,
        stated_module: Option<Attr>,
        name: Attr,
        position: Position,
    ) -> [Attr; 2] {
        let cx = self.cx;
        let module = self.module_named(stated_module, name, position, kernel.loc);
        let module_name = gpu::Module(self.body.op(module)).sym_name();
        let target = self.body.nested_mut(module);
        let name = SymbolTable::of(target).unused_name(cx, name.as_str(cx).unwrap_or("kernel"));
        kernel.set_named(cx, "sym_name", name);
        let block = target.entry().expect("a module has its block").id;
        let kernel = Builder::at_end(cx, target, block).insert(&mut kernel);
        self.copy_dependencies(module, kernel);
        [module_name, name]
    }

    /// Outlines a launch of the function `host`. A new `gpu.module` goes to `position`.
    fn outline(&mut self, host: Op, launch: Op, position: Position) -> Option<()> {
        let cx = self.cx;
        let function = self.body.op(host);
        let this = Some(gpu::Launch(function.nested()?.op(launch)))
            .filter(|launch| launch.is_attached())?;
        let default_name =
            || Some(cx.string(&format!("{}_kernel", function.symbol_name()?.as_str(cx)?)));
        let name = this.function().or_else(default_name)?;
        let stated_module = this.module();
        let inputs = captured(this.0);
        let kernel = kernel_of(cx, this, &inputs);
        let path = self.add_kernel(kernel, stated_module, name, position);
        replace_launch(
            &mut Builder::before(cx, self.body.nested_mut(host), launch),
            launch,
            &path,
            &inputs,
        );
        Some(())
    }

    /// The `gpu.module` that a launch states, or a new one that is named after it or its kernel.
    fn module_named(
        &mut self,
        stated: Option<Attr>,
        kernel: Attr,
        position: Position,
        loc: Loc,
    ) -> Op {
        let existing =
            stated.and_then(|name| self.symbols.lookup(self.body, name)?.cast::<gpu::Module>());
        if let Some(module) = existing {
            return module.id;
        }
        let cx = self.cx;
        let stem = stated.unwrap_or(kernel);
        let mut name = stem;
        while self.symbols.get(name).is_some() {
            name = cx.string(&format!("{}_{}", stem.as_str(cx).unwrap_or_default(), self.suffix));
            self.suffix += 1;
        }
        let mut contents = Body::new(cx);
        let root = contents.add_root();
        contents.add_block(root);
        let mut state =
            OpState { nested: Some(Box::new(contents)), ..OpState::new(gpu::Module::DEF, loc) };
        state.set(cx, gpu::Module::PROPS.sym_name, name);
        let module = Builder { cx, body: self.body, position, loc }.insert(&mut state);
        self.body.set_attr(module, "dlti.dl_spec", self.layout);
        self.symbols.insert(name, module);
        module
    }

    /// Copies into `module` the functions and globals that `kernel` leads to.
    fn copy_dependencies(&mut self, module: Op, kernel: Op) {
        let Some(mut target) = self.body.replace_nested(module, None) else { return };
        let mut present = SymbolTable::of(&target);
        let mut unvisited = vec![kernel];
        while let Some(user) = unvisited.pop() {
            let mut names = Vec::new();
            target.op(user).walk_deep(&mut |op| {
                for &attr in op.props().iter().flatten().chain([&op.attrs()]) {
                    for_each_reference(self.cx, attr, &mut |path| {
                        names.extend(path.first().filter(|_| path.len() == 1))
                    });
                }
            });
            let end = Position { before: None, ..Position::before(target.op(kernel)) };
            for name in names {
                let wanted = self
                    .symbols
                    .get(name)
                    .filter(|&op| op != module && present.get(name).is_none());
                if let Some(original) = wanted {
                    let copy =
                        target.copy_op(Some(self.body), original, end, &mut Mapping::default());
                    present.insert(name, copy);
                    unvisited.push(copy);
                }
            }
        }
        self.body.replace_nested(module, Some(target));
    }
}

/// A `gpu.func`, as yet without a name, that takes `inputs` and does what the region of `launch`
/// does.
fn kernel_of(cx: &Context, launch: gpu::Launch, inputs: &[Value]) -> OpState {
    let mut state = OpState::new(gpu::Func::DEF, launch.loc());
    let types: Vec<_> = launch.types_of(inputs).collect();
    state.set(cx, gpu::Func::PROPS.function_type, cx.function_type(&types, &[]));
    state.set_named(cx, gpu::KERNEL_ATTR, Attr::UNIT);
    let shared = launch.workgroup_attributions().len() as i64;
    state.set_named(cx, gpu::WORKGROUP_ATTRIBUTIONS_ATTR, cx.int(Type::I64, shared));
    let known = [
        (gpu::Func::PROPS.known_block_size, Some(launch.block_size())),
        (gpu::Func::PROPS.known_grid_size, Some(launch.grid_size())),
        (gpu::Func::PROPS.known_cluster_size, launch.cluster_size()),
    ];
    let constant = |size| {
        launch
            .body
            .constant_int(size)
            .filter(|&size| i32::try_from(size).is_ok_and(|size| size >= 0))
    };
    for (prop, sizes) in known {
        let sizes: Option<Vec<_>> =
            sizes.and_then(|sizes| sizes.into_iter().map(constant).collect());
        state.set(cx, prop, sizes.as_deref());
    }
    state.nested = Some(Box::new(kernel_body(cx, launch, inputs)));
    state
}

fn kernel_body(cx: &Context, launch: gpu::Launch, inputs: &[Value]) -> Body {
    let mut body = Body::new(cx);
    let mut map = Mapping::default();
    let root = body.add_root();
    let entry = body.add_block(root);
    let b = &mut Builder { cx, body: &mut body, position: Position::end(entry), loc: launch.loc() };
    for &value in
        inputs.iter().chain(launch.workgroup_attributions()).chain(launch.private_attributions())
    {
        map.values
            .insert(value, b.add_argument(entry, launch.ty(value), launch.body.value_loc(value)));
    }
    for (def, triple) in ID_OPS.into_iter().zip(launch.ids_and_sizes().chunks(3)) {
        for (axis, &value) in
            [gpu::Dimension::X, gpu::Dimension::Y, gpu::Dimension::Z].into_iter().zip(triple)
        {
            let id = b.simple(def, Type::INDEX, &[]);
            b.set(id, gpu::ThreadId::PROPS.dimension, axis);
            map.values.insert(value, id);
        }
    }
    b.copy_region(Some(launch.body), launch.contents().id, root, &mut map);
    b.inline_block(map.blocks[&launch.contents().block().id], Position::end(entry), &[]);
    let ends =
        b.region(root).blocks().filter_map(|block| block.last()?.cast::<gpu::TerminatorOp>());
    for end in ends.map(|end| end.id).collect::<Vec<_>>() {
        b.go_before(end);
        gpu::Return::build(b, &[]);
        b.erase(end);
    }
    body
}

fn replace_launch(b: &mut Builder, launch: Op, kernel: &[Attr], inputs: &[Value]) {
    // Both ops begin with the same groups of operands.
    let old = b.op(launch);
    let mut state = OpState::new(gpu::LaunchFunc::DEF, b.loc);
    (0..old.def().operands.len()).for_each(|group| state.add_group(old.operand_group(group)));
    state.add_group(inputs);
    state.add_group(None);
    state.results = old.result_types().collect();
    state.set(b.cx, gpu::LaunchFunc::PROPS.kernel, kernel);
    let new = b.insert(&mut state);
    let token = b.op(new).results().next();
    b.replace_op(launch, token.as_slice());
}
